#include "reports/model/accepted.h"

#include "isa/x86/aliases.h"
#include "schema/query.h"
#include "support/csv_table.h"
#include "support/file.h"

#include <string.h>
#include <strings.h>

enum {
    LARGEST_FILE = 32 << 20,
};

enum column {
    FORM,
    METRIC,
    MODELLED,
    CPU,
    COLUMN_COUNT,
};

struct reading {
    struct database *database;
    const char *path;
    size_t columns[COLUMN_COUNT]; /* SIZE_MAX for one that is not there */
    bool has_header, has_failed;
    struct error *error;
};

static void read_header(struct reading *reading, const text_list *cells)
{
    static const char *const names[] = {"form", "metric", "modelled", "cpu"};
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        reading->columns[column] = SIZE_MAX;
        for (size_t i = cells->count; i-- > 0;)
            if (strcasecmp(cells->items[i], names[column]) == 0)
                reading->columns[column] = i;
    }
    reading->has_header =
        reading->columns[FORM] != SIZE_MAX && reading->columns[METRIC] != SIZE_MAX;
}

static const char *cell(const struct reading *reading, const text_list *cells, enum column column)
{
    return reading->columns[column] < cells->count ? cells->items[reading->columns[column]] : "";
}

static void read_row(void *context, const text_list *cells)
{
    struct reading *reading = context;
    if (!reading->has_header) {
        read_header(reading, cells);
        return;
    }
    const char *form = cell(reading, cells, FORM);
    const char *metric = cell(reading, cells, METRIC);
    if (reading->has_failed || *cells->items[0] == '#' || (!*form && !*metric) ||
        strcasecmp(metric, "metric") == 0)
        return;
    struct buffer name = {0};
    aliases_normalise(&name, form);
    reading->has_failed =
        !database_execute(reading->database, "compare/accept",
                          VALUES(buffer_text(&name), metric, cell(reading, cells, MODELLED),
                                 cell(reading, cells, CPU)));
    if (reading->has_failed && database_check(reading->database, reading->error))
        error_set(reading->error,
                  "%s: the row for `%s` has the metric `%s`, which is not one of compare's; a "
                  "form's name needs quotes if it holds the separator",
                  reading->path, form, metric);
    buffer_free(&name);
}

static bool read_text(struct reading *reading, struct bytes text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (text.size == 0)
        return true;
    if (memchr(text.data, 0, text.size))
        return error_set(reading->error, "%s is not UTF-8 text; save it as CSV in UTF-8",
                         reading->path);
    if (text_starts_with((const char *)text.data, byte_order_mark))
        text = (struct bytes){text.data + 3, text.size - 3};
    /* The separator is the one that yields the header. */
    for (const char *separator = ",;\t|"; *separator; separator++) {
        bool is_sound = csv_table_read(text, *separator, read_row, reading);
        if (reading->has_header)
            return !reading->has_failed &&
                   (is_sound ||
                    error_set(reading->error, "%s has a misplaced quotation mark", reading->path));
    }
    return error_set(reading->error,
                     "%s has no header with the columns `form` and `metric`; `opsweep compare "
                     "--differences --format csv` writes such a file",
                     reading->path);
}

bool accepted_load(struct database *database, const char *path, struct error *error)
{
    struct buffer text = {0};
    struct reading reading = {.database = database, .path = path, .error = error};
    database_execute(database, "compare/create_accepted", NO_VALUES);
    bool ok =
        file_read(path, LARGEST_FILE, &text, error) && read_text(&reading, buffer_bytes(&text));
    buffer_free(&text);
    return ok;
}
