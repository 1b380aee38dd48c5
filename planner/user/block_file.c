#include "planner/user/block_file.h"

#include "planner/user/hex.h"
#include "planner/user/limits.h"
#include "support/csv_table.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    LONGEST_LINE = 3 * USER_MAX_CODE + 256,
    MOST_LINES_AHEAD = 1 << 16,
    MOST_BYTES_AHEAD = 16 << 20,
    MOST_LINES_IN_ROW = 1024,
};

static const char hex_digits[] = "0123456789abcdefABCDEF";

/* Keeps the start of a line that is too long. */
static bool read_line(struct block_file *file)
{
    int next = file->has_failed ? EOF : getc_unlocked(file->stream);
    if (file->has_failed || (next == EOF && !ferror(file->stream)))
        return false;
    struct buffer line = {0};
    for (; next > 0 && next != '\n' && next != '\r'; next = getc_unlocked(file->stream))
        if (line.size <= LONGEST_LINE)
            buffer_append_byte(&line, (uint8_t)next);
    file->has_failed = next == 0 || ferror(file->stream);
    if (next == 0)
        error_set(&file->failure, "it is binary or UTF-16; save it as UTF-8 text");
    else if (file->has_failed)
        error_set_errno(&file->failure, "cannot read it");
    else
        text_list_add(&file->lines, buffer_text(&line));
    file->bytes_held += line.size;
    buffer_free(&line);
    int after = next == '\r' ? getc_unlocked(file->stream) : '\n';
    if (after != '\n')
        ungetc(after, file->stream);
    return !file->has_failed;
}

/* The line that many after the next, or NULL if it is beyond the end or too far ahead. */
static const char *peek(struct block_file *file, size_t ahead)
{
    while (file->lines_taken + ahead >= file->lines.count)
        if (file->lines.count > MOST_LINES_AHEAD || file->bytes_held > MOST_BYTES_AHEAD ||
            !read_line(file))
            return NULL;
    return file->lines.items[file->lines_taken + ahead];
}

static void take(struct block_file *file, size_t count)
{
    file->line_number += count;
    file->lines_taken += count;
    if (file->lines_taken == file->lines.count) {
        text_list_free(&file->lines);
        file->lines_taken = file->bytes_held = 0;
    }
}

static void add_cells(void *fields, const text_list *cells)
{
    ARRAY_EACH(cell, cells)
        text_list_add(fields, *cell);
}

/* Hexadecimal digits and column names hold no separator, so the first one in the line is it. */
static char separator_of(const struct block_file *file, const char *line)
{
    const char *separator = strpbrk(line, ",;\t|");
    return (char)(file->code_column > 0 ? file->separator : separator ? *separator : ',');
}

static bool split(const struct block_file *file, const char *text, text_list *fields)
{
    text_list_free(fields);
    return csv_table_read((struct bytes){(const uint8_t *)text, strlen(text)},
                          separator_of(file, text), add_cells, fields);
}

/* A quoted field may go on over lines. Returns how many the row has, or 0 if its quotes never
 * come right. */
static size_t split_row(struct block_file *file, const char *line, text_list *fields)
{
    if (split(file, line, fields))
        return 1;
    struct buffer text = {0};
    buffer_append_text(&text, line);
    size_t count = 1;
    while (count < MOST_LINES_IN_ROW && (line = peek(file, count++))) {
        buffer_printf(&text, "\n%s", line);
        if (strchr(line, '"'))
            break;
    }
    count = split(file, buffer_text(&text), fields) ? count : 0;
    buffer_free(&text);
    return count;
}

static size_t find_column(const text_list *fields, const char *names)
{
    text_list patterns = {0};
    text_list_split(&patterns, names, ",");
    size_t column = 0;
    while (column < fields->count && !text_list_matches(&patterns, fields->items[column]))
        column++;
    text_list_free(&patterns);
    return column;
}

static bool read_header(struct block_file *file, const text_list *fields)
{
    size_t code = find_column(fields, "hex,hex?code,hex?bytes,block,code,bytes,encoding");
    size_t frequency = find_column(fields, "freq*,count,weight,number");
    if (code == fields->count)
        return false;
    file->code_column = code;
    file->frequency_column = frequency < fields->count ? frequency : code + 1;
    file->named_columns = fields->count;
    file->has_begun = true;
    return true;
}

static const char *field_at(const text_list *fields, size_t column)
{
    return column < fields->count ? fields->items[column] : "";
}

/* By the first of the coming rows that shows it. Failing that, 1.200 has a decimal point. */
static void find_mark_ahead(struct block_file *file, const char *ambiguous)
{
    text_list fields = {0};
    const char *line = NULL;
    for (size_t i = 0; !file->mark && !file->has_looked_ahead && (line = peek(file, i)); i++)
        if (split(file, line, &fields))
            file->mark = frequency_mark(field_at(&fields, file->frequency_column));
    text_list_free(&fields);
    file->has_looked_ahead = true;
    file->mark = !file->mark && strchr(ambiguous, '.') ? MARK_POINT : file->mark;
}

static bool read_frequency(struct block_file *file, const char *text, struct block_row *row)
{
    file->mark = file->mark ? file->mark : frequency_mark(text);
    if (!file->mark && frequency_is_ambiguous(text))
        find_mark_ahead(file, text);
    if (!file->mark && frequency_is_ambiguous(text))
        return error_set(&row->error,
                         "the comma in `%.40s` may mark thousands or decimals, and no other row "
                         "tells which; write a number such as 1200 or 1.2",
                         text);
    if (frequency_read(text, file->mark, &row->frequency))
        return true;
    row->frequency = NAN;
    if (frequency_mark(text))
        return error_set(&row->error, "`%.40s` does not go with the decimal %s of the other rows",
                         text, file->mark == MARK_COMMA ? "comma" : "point");
    return error_set(&row->error, "`%.40s` is no frequency; write a number such as 12 or 0.25",
                     text);
}

static bool is_made_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

/* `4801d8,0,25` and `4801d8 90` are rows whose separators went wrong. */
static bool check_fields(const struct block_file *file, const text_list *fields,
                         struct error *error)
{
    const char *hex = field_at(fields, file->code_column);
    const char *frequency = field_at(fields, file->frequency_column);
    const char *extra = field_at(fields, file->frequency_column + 1);
    if (fields->count > file->named_columns && is_made_of(frequency, hex_digits) &&
        is_made_of(extra, hex_digits))
        return error_set(error,
                         "`%.20s` and `%.20s` may be one number or two fields; write a decimal "
                         "point, or name the columns in a header",
                         frequency, extra);
    const char *last = strrchr(hex, ' ');
    bool is_bytewise = strspn(hex, hex_digits) <= 2;
    if (!*frequency && last && !is_bytewise && is_made_of(last + 1, "0123456789."))
        return error_set(error,
                         "`%.20s` may be more code or a frequency; take out the blank before it, "
                         "or write a comma there",
                         last + 1);
    return true;
}

static void read_row(struct block_file *file, const text_list *fields, struct block_row *row)
{
    const char *hex = field_at(fields, file->code_column);
    const char *frequency = field_at(fields, file->frequency_column);
    if (!check_fields(file, fields, &row->error)) {
        row->is_bad = file->has_begun = true;
        return;
    }
    bool is_number = !*frequency || read_frequency(file, frequency, row);
    bool is_hex = hex_read_bytes(hex, &row->code, &row->error);
    bool is_meant_as_code =
        is_made_of(hex, hex_digits) || (isdigit((unsigned char)*hex) && !strpbrk(hex, " -/:"));
    row->is_bad = !is_hex || !is_number;
    row->is_title = !file->has_begun && !is_hex && !is_meant_as_code && isnan(row->frequency);
    file->has_begun |= !row->is_title;
}

/* False for the header. */
static bool take_row(struct block_file *file, const char *line, struct block_row *row)
{
    bool is_too_long = strlen(line) > LONGEST_LINE;
    text_list fields = {0};
    size_t lines = is_too_long ? 0 : split_row(file, line, &fields);
    file->separator = separator_of(file, line);
    row->line = file->line_number + 1;
    take(file, lines > 0 ? lines : 1);
    bool is_header = lines > 0 && !file->has_begun && read_header(file, &fields);
    row->is_bad = lines == 0;
    if (is_too_long)
        error_set(&row->error, "the block is larger than the limit of %d MiB", USER_MAX_CODE >> 20);
    else if (row->is_bad)
        error_set(&row->error, "its quotes do not match; put them around whole fields");
    else if (!is_header)
        read_row(file, &fields, row);
    text_list_free(&fields);
    return !is_header;
}

bool block_file_next(struct block_file *file, struct block_row *row)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    buffer_clear(&row->code);
    row->frequency = NAN;
    row->is_title = false;
    file->frequency_column = file->has_begun ? file->frequency_column : 1;
    for (const char *line = NULL; (line = peek(file, 0));) {
        line += text_starts_with(line, byte_order_mark) ? strlen(byte_order_mark) : 0;
        char first = line[strspn(line, " \t,;|\"")];
        if (first == 0 || first == '#')
            take(file, 1);
        else if (take_row(file, line, row))
            return true;
    }
    row->is_bad = file->has_failed;
    row->error = file->failure;
    return false;
}

void block_file_free(struct block_file *file, struct block_row *row)
{
    text_list_free(&file->lines);
    buffer_free(&row->code);
}
