#include "reports/page/tables.h"

#include "isa/x86/form.h"
#include "isa/x86/listing.h"
#include "schema/json.h"

#include <string.h>

enum {
    MOST_LINES = 8,
};

/* "</script" would end the element, and "<!--" change how its end is found. */
static void append_quoted(struct buffer *json, const char *text)
{
    struct buffer quoted = {0};
    json_append_value(&quoted, value_text(text));
    for (const char *at = buffer_text(&quoted); *at; at += *at == '<') {
        size_t length = strcspn(at, "<");
        buffer_append(json, at, length);
        at += length;
        buffer_append_text(json, *at ? "\\u003c" : "");
    }
    buffer_free(&quoted);
}

static uint32_t intern(struct page_tables *tables, const char *text)
{
    struct bytes key = {(const uint8_t *)text, strlen(text)};
    const uint32_t *known = lookup_find(&tables->texts, key);
    if (known)
        return *known;
    uint32_t index = (uint32_t)tables->texts.count;
    lookup_add(&tables->texts, key, index);
    buffer_append_text(&tables->quoted_texts, index > 0 ? ",\n" : "");
    append_quoted(&tables->quoted_texts, text);
    return index;
}

/* printf would take a third of the page's time. */
static void append_integer(struct buffer *line, int64_t number)
{
    char digits[24];
    char *at = digits + sizeof digits;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        *--at = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--at = '-';
    buffer_append(line, at, (size_t)(digits + sizeof digits - at));
}

static void append_index(struct buffer *line, uint32_t index)
{
    buffer_append_byte(line, '"');
    append_integer(line, index);
    buffer_append_byte(line, '"');
}

static void append_value(struct page_tables *tables, struct value value)
{
    if (value.type == VALUE_TEXT) {
        append_index(&tables->line, intern(tables, value.text));
    } else if (value.type == VALUE_INTEGER) {
        append_integer(&tables->line, value.integer);
    } else if (value.type == VALUE_REAL && fabs(value.real) < 1e15) {
        int64_t thousandths = llround(value.real * 1000);
        append_integer(&tables->line, thousandths % 1000 ? thousandths : thousandths / 1000);
        buffer_append_text(&tables->line, thousandths % 1000 ? "e-3" : "");
    } else {
        buffer_append_text(&tables->line, "null");
    }
}

/* No instruction's bytes begin another's, so a known one is found without decoding. Returns its
 * length. */
static size_t append_instruction(struct page_tables *tables, struct bytes code)
{
    for (size_t length = 1; length <= code.size && length <= INSTRUCTION_MAX_SIZE; length++) {
        const uint32_t *known =
            lookup_find(&tables->instructions, (struct bytes){code.data, length});
        if (known) {
            append_index(&tables->line, *known);
            return length;
        }
    }
    struct buffer text = {0};
    size_t length = listing_append_instruction(&text, code, 0);
    uint32_t index = intern(tables, buffer_text(&text));
    if (!text_starts_with(buffer_text(&text), ".byte"))
        lookup_add(&tables->instructions, (struct bytes){code.data, length}, index);
    append_index(&tables->line, index);
    buffer_free(&text);
    return length;
}

/* A number at the end is how many bytes were left out. */
static void append_code(struct page_tables *tables, struct bytes code)
{
    size_t offset = 0;
    buffer_append_byte(&tables->line, '[');
    for (size_t lines = 0; offset < code.size && lines < MOST_LINES; lines++) {
        offset +=
            append_instruction(tables, (struct bytes){code.data + offset, code.size - offset});
        buffer_append_text(&tables->line, offset < code.size ? "," : "");
    }
    if (offset < code.size)
        append_integer(&tables->line, (int64_t)(code.size - offset));
    buffer_append_byte(&tables->line, ']');
}

static void append_numbers(struct page_tables *tables, const char *list)
{
    buffer_append_byte(&tables->line, '[');
    buffer_append(&tables->line, list, strspn(list, "-0123456789,"));
    buffer_append_byte(&tables->line, ']');
}

static void begin_cell(struct page_tables *tables, size_t column)
{
    buffer_append_text(&tables->line, column == 0 ? ",\n[" : ",");
}

static void end_row(struct page_tables *tables)
{
    buffer_append_byte(&tables->line, ']');
    fwrite(tables->line.data, 1, tables->line.size, tables->output);
    buffer_clear(&tables->line);
}

void page_tables_add_row(struct page_tables *tables, struct values cells)
{
    for (size_t i = 0; i < cells.count; i++) {
        begin_cell(tables, i);
        append_value(tables, cells.items[i]);
    }
    end_row(tables);
}

void page_tables_begin(struct page_tables *tables, const char *name, struct values columns)
{
    fprintf(tables->output, "\"%s\":[[", name);
    for (size_t i = 0; i < columns.count; i++)
        fprintf(tables->output, "%s\"%s\"", i > 0 ? "," : "", columns.items[i].text);
    fputc(']', tables->output);
}

void page_tables_end(struct page_tables *tables)
{
    fputs("],\n", tables->output);
}

void page_tables_add_query(struct page_tables *tables, const char *name, struct query *rows)
{
    size_t count = (size_t)query_column_count(rows);
    struct value *columns = memory_allocate(count + 1, sizeof *columns);
    size_t code = SIZE_MAX;
    size_t samples = SIZE_MAX;
    bool has_row = query_next(rows);
    for (size_t i = 0; i < count; i++) {
        columns[i] = value_text(query_column_name(rows, (int)i));
        code = text_equal(columns[i].text, "code") ? i : code;
        samples = text_equal(columns[i].text, "samples") ? i : samples;
    }
    page_tables_begin(tables, name, (struct values){columns, count});
    for (; has_row; has_row = query_next(rows)) {
        for (size_t i = 0; i < count; i++) {
            begin_cell(tables, i);
            if (i == code)
                append_code(tables, query_bytes(rows, (int)i));
            else if (i == samples)
                append_numbers(tables, query_text_or(rows, (int)i, ""));
            else
                append_value(tables, query_value(rows, (int)i));
        }
        end_row(tables);
    }
    page_tables_end(tables);
    free(columns);
}

void page_tables_finish(struct page_tables *tables)
{
    fprintf(tables->output, "\"texts\":[%s]", buffer_text(&tables->quoted_texts));
    lookup_free(&tables->texts);
    lookup_free(&tables->instructions);
    buffer_free(&tables->quoted_texts);
    buffer_free(&tables->line);
}
