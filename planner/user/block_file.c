#include "planner/user/block_file.h"

#include "planner/user/hex.h"
#include "planner/user/limits.h"
#include "support/text.h"

#include <csv.h>
#include <math.h>
#include <string.h>

enum {
    LONGEST_LINE = 3 * USER_MAX_CODE + 256,
};

/* Keeps the start of a line that is too long. */
static bool read_line(struct block_file *file, struct block_row *row)
{
    buffer_clear(&file->line);
    int next = getc_unlocked(file->stream);
    if (next == EOF && !ferror(file->stream))
        return false;
    file->line_number++;
    for (; next > 0 && next != '\n' && next != '\r'; next = getc_unlocked(file->stream))
        if (file->line.size <= LONGEST_LINE)
            buffer_append_byte(&file->line, (uint8_t)next);
    row->is_bad = next == 0 || ferror(file->stream);
    if (row->is_bad)
        return next == 0 ? error_set(&row->error, "it is binary or UTF-16; save it as UTF-8 text")
                         : error_set_errno(&row->error, "cannot read it");
    int after = next == '\r' ? getc_unlocked(file->stream) : '\n';
    if (after != '\n')
        ungetc(after, file->stream);
    return true;
}

static void add_field(void *text, size_t size, void *fields)
{
    text_list_add(fields, size > 0 ? text : "");
}

/* Hexadecimal digits and column names hold no separator, so the first one in the line is it. */
static char find_separator(const char *line)
{
    const char *separator = strpbrk(line, ",;\t|");
    return (char)(separator ? *separator : ',');
}

static void split(const char *line, char separator, text_list *fields)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_parse(&parser, line, strlen(line), add_field, NULL, fields);
    csv_fini(&parser, add_field, NULL, fields);
    csv_free(&parser);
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
    file->has_begun = true;
    return true;
}

/* After "0," a comma can only be a decimal one. Any other could also separate thousands. */
static bool read_frequency(char *text, struct block_row *row)
{
    if (text_starts_with(text, "0,"))
        text[1] = '.';
    char *end = text;
    row->frequency = *text ? strtod(text, &end) : NAN;
    if (!*text || (!*end && isfinite(row->frequency) && row->frequency >= 0))
        return true;
    row->frequency = NAN;
    return error_set(&row->error, "`%.40s` is no frequency; write a number such as 12 or 0.25",
                     text);
}

static void read_row(struct block_file *file, const text_list *fields, struct block_row *row)
{
    size_t frequency_column = file->has_begun ? file->frequency_column : 1;
    const char *hex = file->code_column < fields->count ? fields->items[file->code_column] : "";
    bool has_frequency = frequency_column < fields->count;
    bool is_number = !has_frequency || read_frequency(fields->items[frequency_column], row);
    bool is_hex = hex_read_bytes(hex, &row->code, &row->error);
    row->is_bad = !is_hex || !is_number;
    row->is_title = !file->has_begun && !is_hex && isnan(row->frequency);
    if (file->line.size > LONGEST_LINE)
        row->is_bad = !error_set(&row->error, "the block is larger than the limit of %d MiB",
                                 USER_MAX_CODE >> 20);
    file->frequency_column = frequency_column;
    file->has_begun |= !row->is_title;
}

bool block_file_next(struct block_file *file, struct block_row *row)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    row->is_bad = false;
    while (read_line(file, row)) {
        const char *line = buffer_text(&file->line);
        line += text_starts_with(line, byte_order_mark) ? strlen(byte_order_mark) : 0;
        char first = line[strspn(line, " \t,;|\"")];
        if (first == 0 || first == '#')
            continue;
        text_list fields = {0};
        if (file->code_column == 0)
            file->separator = find_separator(line);
        split(line, file->separator, &fields);
        bool is_header = !file->has_begun && read_header(file, &fields);
        buffer_clear(&row->code);
        row->line = file->line_number;
        row->frequency = NAN;
        if (!is_header)
            read_row(file, &fields, row);
        text_list_free(&fields);
        if (!is_header)
            return true;
    }
    return false;
}

void block_file_free(struct block_file *file, struct block_row *row)
{
    buffer_free(&file->line);
    buffer_free(&row->code);
}
