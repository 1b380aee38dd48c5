#include "reports/export/formats.h"
#include "schema/query.h"
#include "support/csv_field.h"

static void write_line(FILE *output, const struct query *rows, bool is_header, struct buffer *line)
{
    buffer_clear(line);
    for (int i = 0; i < query_column_count(rows); i++) {
        buffer_append_text(line, i > 0 ? "," : "");
        if (is_header)
            csv_field_append(line, query_column_name(rows, i));
        else if (query_value(rows, i).type == VALUE_TEXT)
            csv_field_append(line, query_text(rows, i));
        else
            buffer_append_text(line, query_text_or(rows, i, ""));
    }
    fprintf(output, "%s\n", buffer_text(line));
}

bool export_csv(const struct export_request *request, struct error *error)
{
    struct buffer line = {0};
    struct query *rows =
        database_query(request->database, "export/csv", VALUES(request->shows_host));
    for (bool is_first = true; query_next(rows); is_first = false) {
        if (is_first)
            write_line(request->output, rows, true, &line);
        write_line(request->output, rows, false, &line);
    }
    buffer_free(&line);
    return database_check(request->database, error);
}
