#include "reports/patch/td.h"

#include "support/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* A word, a string or one other character; empty at the end of the text. */
static struct span next_token(const struct td *file, size_t from)
{
    const char *text = buffer_text(&file->text);
    const char *at = text + from;
    for (;; at++) {
        if (text_starts_with(at, "//"))
            at += strcspn(at, "\n");
        else if (text_starts_with(at, "/*") && strstr(at + 2, "*/"))
            at = strstr(at + 2, "*/") + 1;
        else if (!isspace((unsigned char)*at))
            break;
        if (!*at)
            break;
    }
    const char *end = at + (*at != 0);
    if (*at == '"') {
        while (*end && *end != '"')
            end += 1 + (*end == '\\' && end[1]);
        end += *end != 0;
    }
    while (is_in_word(*at) && is_in_word(*end))
        end++;
    return (struct span){(size_t)(at - text), (size_t)(end - text)};
}

#define TOKEN_EACH(token, file, within)                                                            \
    for (struct span token = next_token(file, (within).start);                                     \
         (token).start < (within).end && (token).end > (token).start;                              \
         (token) = next_token(file, (token).end))

static char first_of(const struct td *file, struct span span)
{
    return buffer_text(&file->text)[span.start];
}

static int nesting_of(char letter)
{
    return letter && strchr("<[({", letter) ? 1 : letter && strchr(">])}", letter) ? -1 : 0;
}

struct span td_whole(const struct td *file)
{
    return (struct span){0, file->text.size};
}

bool td_span_is(const struct td *file, struct span span, const char *text)
{
    return span.end - span.start == strlen(text) &&
           text_starts_with(buffer_text(&file->text) + span.start, text);
}

void td_append_span(struct buffer *text, const struct td *file, struct span span)
{
    buffer_append(text, buffer_text(&file->text) + span.start, span.end - span.start);
}

struct span td_next_statement(const struct td *file, size_t from)
{
    size_t start = SIZE_MAX;
    int depth = 0;
    TOKEN_EACH(token, file, ((struct span){from, file->text.size})) {
        if (start == SIZE_MAX &&
            (td_span_is(file, token, "def") || td_span_is(file, token, "defm")))
            start = token.start;
        char letter = first_of(file, token);
        depth += start == SIZE_MAX ? 0 : nesting_of(letter);
        if (start != SIZE_MAX && depth == 0 && (letter == ';' || letter == '}'))
            return (struct span){start, token.end};
    }
    return (struct span){0};
}

struct span td_statement(const struct td *file, int line)
{
    const char *text = buffer_text(&file->text);
    const char *at = text;
    for (int i = 1; i < line && at; i++)
        at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL;
    struct span statement = at ? td_next_statement(file, (size_t)(at - text)) : (struct span){0};
    return at && statement.end && text + statement.start < at + strcspn(at, "\n")
               ? statement
               : (struct span){0};
}

struct span td_statement_name(const struct td *file, struct span statement)
{
    struct span name = next_token(file, next_token(file, statement.start).end);
    return statement.end && is_in_word(first_of(file, name)) ? name : (struct span){0};
}

struct span td_argument(const struct td *file, struct span statement, size_t index)
{
    struct span argument = {0};
    size_t commas = 0;
    int depth = 0;
    TOKEN_EACH(token, file, statement) {
        char letter = first_of(file, token);
        bool is_inside = depth > 0;
        depth += nesting_of(letter);
        if ((is_inside && depth == 0) || (!is_inside && letter == '{'))
            break;
        if (depth == 1 && letter == ',')
            commas++;
        else if (is_inside && commas == index)
            argument = (struct span){argument.end ? argument.start : token.start, token.end};
    }
    return argument;
}

struct span td_find_word(const struct td *file, struct span within, const char *word)
{
    TOKEN_EACH(token, file, within)
        if (td_span_is(file, token, word))
            return token;
    return (struct span){0};
}

struct span td_field(const struct td *file, struct span statement, const char *name)
{
    for (struct span word; (word = td_find_word(file, statement, name)).end;
         statement.start = word.end) {
        struct span sign = next_token(file, word.end);
        if (first_of(file, sign) != '=')
            continue;
        struct span value = next_token(file, sign.end);
        TOKEN_EACH(token, file, ((struct span){value.start, statement.end})) {
            if (first_of(file, token) == ';')
                break;
            value.end = token.end;
        }
        return value;
    }
    return (struct span){0};
}

void td_replace(struct td *file, struct span span, const char *format, ...)
{
    struct td_edit edit = {span, .order = file->edits.count};
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&edit.text, format, arguments) < 0)
        abort(); /* only a lack of memory can do this */
    va_end(arguments);
    *ARRAY_PUSH(&file->edits) = edit;
}

void td_change_number(struct td *file, struct span value, int change, int result)
{
    const char *text = buffer_text(&file->text);
    struct span first = td_argument(file, value, 0);
    struct span second = td_argument(file, value, 1);
    bool is_sum = text_starts_with(text + value.start, "!add(") && second.end + 1 == value.end &&
                  second.start + strspn(text + second.start, "0123456789") == second.end;
    long number = is_sum ? strtol(text + second.start, NULL, 10) + change : 0;
    if (!is_sum || number < 0)
        td_replace(file, value, "%d", result);
    else if (number == 0)
        td_replace(file, value, "%.*s", (int)(first.end - first.start), text + first.start);
    else
        td_replace(file, second, "%ld", number);
}

static size_t start_of_next_line(const struct td *file, size_t from)
{
    size_t end = from + strcspn(buffer_text(&file->text) + from, "\n");
    return end + (end < file->text.size);
}

void td_add_lines(struct td *file, struct span after, const char *lines)
{
    size_t at = start_of_next_line(file, after.end);
    td_replace(file, (struct span){at, at}, "%s", lines);
}

void td_remove_statement(struct td *file, struct span statement)
{
    statement.end = start_of_next_line(file, statement.end);
    td_replace(file, statement, "%s", "");
}

/* TableGen allows a comma after a list's last item. */
void td_remove_item(struct td *file, struct span item)
{
    struct span comma = next_token(file, item.end);
    if (first_of(file, comma) == ',')
        item.end = comma.end + strspn(buffer_text(&file->text) + comma.end, " ");
    td_replace(file, item, "%s", "");
}

static int by_place(const void *left, const void *right)
{
    const struct td_edit *one = left;
    const struct td_edit *other = right;
    if (one->span.start != other->span.start)
        return one->span.start < other->span.start ? -1 : 1;
    if (one->span.end != other->span.end)
        return one->span.end < other->span.end ? -1 : 1;
    return one->order < other->order ? -1 : 1;
}

void td_apply(struct td *file)
{
    struct buffer text = {0};
    size_t done = 0;
    if (file->edits.count > 0)
        qsort(file->edits.items, file->edits.count, sizeof *file->edits.items, by_place);
    ARRAY_EACH(edit, &file->edits) {
        if (edit->span.start >= done) {
            td_append_span(&text, file, (struct span){done, edit->span.start});
            buffer_append_text(&text, edit->text);
            done = edit->span.end;
        }
        free(edit->text);
    }
    td_append_span(&text, file, (struct span){done, file->text.size});
    buffer_free(&file->text);
    file->text = text;
    file->edits.count = 0;
}

void td_free(struct td *file)
{
    ARRAY_EACH(edit, &file->edits)
        free(edit->text);
    free(file->edits.items);
    buffer_free(&file->text);
}
