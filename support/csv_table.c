#include "support/csv_table.h"

#include <csv.h>

struct reading {
    text_list cells;
    csv_row_reader *read;
    void *context;
};

static void end_cell(void *text, size_t size, void *context)
{
    text_list_add(&((struct reading *)context)->cells, size > 0 ? text : "");
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    struct reading *reading = context;
    reading->read(reading->context, &reading->cells);
    text_list_free(&reading->cells);
}

bool csv_table_read(struct bytes text, char separator, csv_row_reader *read, void *context)
{
    struct reading reading = {.read = read, .context = context};
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL | CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)separator);
    bool ok = csv_parse(&parser, text.data, text.size, end_cell, end_row, &reading) == text.size &&
              csv_fini(&parser, end_cell, end_row, &reading) == 0;
    csv_free(&parser);
    text_list_free(&reading.cells);
    return ok;
}
