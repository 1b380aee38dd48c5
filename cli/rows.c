#include "cli/rows.h"

#include "schema/json.h"
#include "support/csv_field.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    ROWS_THAT_SET_WIDTHS = 2000,
    WIDEST_PADDED_COLUMN = 100,
};

void rows_begin(struct rows *rows, enum format format)
{
    *rows = (struct rows){.format = format, .indent = ""};
}

void rows_add_column(struct rows *rows, const char *name)
{
    text_list_add(&rows->columns, name);
}

static void append_plain(struct buffer *line, struct value value, enum format format)
{
    if (value.type == VALUE_INTEGER)
        buffer_printf(line, "%lld", (long long)value.integer);
    else if (value.type == VALUE_REAL && format == FORMAT_CSV)
        buffer_printf(line, "%.15g", value.real);
    else if (value.type == VALUE_REAL)
        buffer_printf(line, value.real == 0 || fabs(value.real) >= 0.005 ? "%.3f" : "%.2g",
                      value.real);
    else if (value.type == VALUE_BLOB)
        buffer_append_hex(line, value.blob);
    else if (value.type == VALUE_TEXT && format == FORMAT_CSV)
        csv_field_append(line, value.text);
    else if (value.type == VALUE_TEXT)
        buffer_append_printable(line, value.text);
}

static void print_table_line(struct rows *rows, char *const *cells)
{
    struct buffer *line = &rows->line;
    buffer_clear(line);
    buffer_append_text(line, rows->indent);
    for (size_t i = 0; i < rows->columns.count; i++) {
        int width = (int)rows->widths[i];
        buffer_printf(line, "%*s  ", rows->is_numeric[i] ? width : -width, cells[i]);
    }
    while (line->size > 0 && line->data[line->size - 1] == ' ')
        line->size--;
    printf("%.*s\n", (int)line->size, buffer_text(line));
}

static void flush_table(struct rows *rows)
{
    if (!rows->has_started && rows->held.count > 0) {
        for (size_t i = 0; i < rows->columns.count; i++)
            rows->widths[i] = MAX(rows->widths[i], strlen(rows->columns.items[i]));
        print_table_line(rows, rows->columns.items);
        rows->has_started = true;
    }
    for (size_t i = 0; i < rows->held.count; i += rows->columns.count)
        print_table_line(rows, rows->held.items + i);
    text_list_free(&rows->held);
}

static void add_table_row(struct rows *rows, struct values values)
{
    if (!rows->widths) {
        rows->widths = memory_allocate(values.count, sizeof *rows->widths);
        rows->is_numeric = memory_allocate(values.count, sizeof *rows->is_numeric);
    }
    for (size_t i = 0; i < values.count; i++) {
        buffer_clear(&rows->line);
        append_plain(&rows->line, values.items[i], FORMAT_TABLE);
        text_list_add(&rows->held, buffer_text(&rows->line));
        if (rows->has_started)
            continue;
        rows->widths[i] = MAX(rows->widths[i], MIN(rows->line.size, WIDEST_PADDED_COLUMN));
        rows->is_numeric[i] |=
            values.items[i].type == VALUE_INTEGER || values.items[i].type == VALUE_REAL;
    }
    if (rows->count >= ROWS_THAT_SET_WIDTHS)
        flush_table(rows);
}

/* Prints CSV's header. JSON's keys are quoted here, once. */
static void start(struct rows *rows)
{
    ARRAY_EACH(column, &rows->columns) {
        buffer_clear(&rows->line);
        if (rows->format == FORMAT_CSV) {
            csv_field_append(&rows->line, *column);
            printf("%s%s", column == rows->columns.items ? "" : ",", buffer_text(&rows->line));
        } else {
            json_append_value(&rows->line, value_text(*column));
            free(*column);
            *column = text_duplicate(buffer_text(&rows->line));
        }
    }
    fputs(rows->format == FORMAT_CSV ? "\n" : "[", stdout);
    rows->has_started = true;
}

void rows_add(struct rows *rows, struct values values)
{
    rows->count++;
    if (rows->format == FORMAT_TABLE) {
        add_table_row(rows, values);
        return;
    }
    if (!rows->has_started)
        start(rows);
    struct buffer *line = &rows->line;
    bool is_json = rows->format == FORMAT_JSON;
    buffer_clear(line);
    buffer_append_text(line, !is_json ? "" : rows->count > 1 ? ",\n{" : "\n{");
    for (size_t i = 0; i < values.count; i++) {
        buffer_append_text(line, i > 0 ? "," : "");
        if (is_json) {
            buffer_append_text(line, rows->columns.items[i]);
            buffer_append_byte(line, ':');
            json_append_value(line, values.items[i]);
        } else {
            append_plain(line, values.items[i], FORMAT_CSV);
        }
    }
    buffer_append_byte(line, is_json ? '}' : '\n');
    fwrite(line->data, 1, line->size, stdout);
}

void rows_end(struct rows *rows)
{
    if (rows->format == FORMAT_TABLE)
        flush_table(rows);
    else if (!rows->has_started)
        start(rows);
    if (rows->format == FORMAT_JSON)
        puts(rows->count > 0 ? "\n]" : "]");
    text_list_free(&rows->columns);
    buffer_free(&rows->line);
    free(rows->widths);
    free(rows->is_numeric);
}

size_t rows_print_query(struct query *query, enum format format, const char *indent)
{
    bool has_row = query_next(query);
    if (query_has_failed(query))
        return 0;
    struct rows rows;
    rows_begin(&rows, format);
    rows.indent = indent;
    int count = query_column_count(query);
    for (int i = 0; i < count; i++)
        rows_add_column(&rows, query_column_name(query, i));
    struct value *values = memory_allocate((size_t)count, sizeof *values);
    for (; has_row; has_row = query_next(query)) {
        for (int i = 0; i < count; i++)
            values[i] = query_value(query, i);
        rows_add(&rows, (struct values){values, (size_t)count});
    }
    free(values);
    rows_end(&rows);
    return rows.count;
}
