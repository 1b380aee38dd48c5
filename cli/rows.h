/* Prints rows to standard output as a table, CSV or JSON. */
#pragma once

#include "schema/query.h"
#include "support/text.h"

enum format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON,
};

struct rows {
    enum format format;
    const char *indent; /* of a table's lines; may be set after rows_begin */
    text_list columns;
    size_t count;
    text_list held; /* a table's first cells, until they have set its column widths */
    size_t *widths;
    bool *is_numeric;
    bool has_started;
    struct buffer line;
};

/* Name the columns, add the rows, and end. A table without rows prints nothing. */
void rows_begin(struct rows *rows, enum format format);
void rows_add_column(struct rows *rows, const char *name);
/* One value for each column. */
void rows_add(struct rows *rows, struct values values);
void rows_end(struct rows *rows);
/* All of the above for a query. Returns how many rows it had. */
size_t rows_print_query(struct query *query, enum format format, const char *indent);
