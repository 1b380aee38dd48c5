#include "planner/user/source.h"

#include "planner/user/limits.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

struct reading {
    struct source *source;
    struct buffer code, comment;
    bool is_in_block_comment, follows_semicolon;
};

bool source_is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '.' ||
           character == '$';
}

static const char *trimmed(struct buffer *text)
{
    while (text->size > 0 && isspace(text->data[text->size - 1]))
        text->data[--text->size] = 0;
    return buffer_text(text) + strspn(buffer_text(text), " \t");
}

/* The length of the string, the character constant or the single character at the start. */
static size_t token_length(const char *at, const char *end, enum comment_style style)
{
    if (*at == '\'' && end - at >= 3 && at[2] == '\'')
        return 3;
    /* A demangled lambda ends as in {lambda(int)#1}. */
    if (text_starts_with(at, ")#") || text_starts_with(at, "type#") ||
        text_starts_with(at, "arg#")) {
        size_t length = strcspn(at, "#") + 1;
        size_t digits = strspn(at + length, "0123456789");
        return digits > 0 && at[length + digits] == '}' ? length : 1;
    }
    bool is_gnu = style != COMMENTS_SEMICOLON;
    if (*at != '"' && (is_gnu || *at != '\'' || !memchr(at + 1, '\'', (size_t)(end - at - 1))))
        return 1;
    const char *next = at + 1;
    while (next < end && *next != *at)
        next += is_gnu && *next == '\\' && next + 1 < end ? 2 : 1;
    return (size_t)(next - at) + (next < end);
}

static bool starts_comment(const char *at, bool is_first, enum comment_style style)
{
    bool is_gnu = style == COMMENTS_GNU || style == COMMENTS_GNU_AND_SEMICOLON;
    if (*at == ';')
        return is_first || style == COMMENTS_GNU_AND_SEMICOLON || style == COMMENTS_SEMICOLON;
    if (*at == '#')
        return is_first || style != COMMENTS_SEMICOLON;
    return text_starts_with(at, "//") && (is_first || is_gnu);
}

static void split_line(struct reading *reading, const char *at, const char *end)
{
    struct source *source = reading->source;
    bool is_gnu = source->style == COMMENTS_GNU || source->style == COMMENTS_GNU_AND_SEMICOLON;
    buffer_clear(&reading->code);
    buffer_clear(&reading->comment);
    reading->follows_semicolon = false;
    for (const char *first = at + strspn(at, " \t"); at < end;) {
        if (reading->is_in_block_comment) {
            reading->is_in_block_comment = !text_starts_with(at, "*/");
            if (reading->is_in_block_comment)
                buffer_append(&reading->comment, at, 1);
            at += reading->is_in_block_comment ? 1 : 2;
        } else if (is_gnu && text_starts_with(at, "/*")) {
            reading->is_in_block_comment = true;
            buffer_append_byte(&reading->code, ' ');
            at += 2;
        } else if (starts_comment(at, at == first, source->style)) {
            if (at == first && !source->preprocessor_line &&
                (text_starts_with(at, "#define ") || text_starts_with(at, "#endif")))
                source->preprocessor_line = source->lines.count + 1;
            reading->follows_semicolon = *at == ';' && at > first;
            at += strspn(at, "#/;");
            buffer_append(&reading->comment, at, (size_t)(end - at));
            return;
        } else {
            size_t length = token_length(at, end, source->style);
            buffer_append(&reading->code, at, length);
            at += length;
        }
    }
}

/* What follows the prefix and any blanks, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncasecmp(text, prefix, length) == 0 ? text + length + strspn(text + length, " \t")
                                                  : NULL;
}

/* An end without a name is that of the newest open region. */
static bool end_region(struct source *source, const char *tool, const char *name,
                       struct error *error)
{
    for (size_t i = source->regions.count; i-- > 0;) {
        struct source_region *region = &source->regions.items[i];
        if (region->last_line == 0 && (!*name || text_equal(name, region->name))) {
            region->last_line = source->lines.count;
            return true;
        }
    }
    return error_set(error, "this %s-END has no %s-BEGIN%s before it", tool, tool,
                     *name ? " of the same name" : "");
}

static bool read_comment(struct source *source, const char *comment, struct error *error)
{
    const char *tool = after(comment, "OSACA") ? "OSACA" : "LLVM-MCA";
    const char *marker = after(comment, tool);
    const char *begun = marker ? after(marker, "-BEGIN") : NULL;
    const char *ended = marker ? after(marker, "-END") : NULL;
    const char *annotation = after(comment, "LLVM-EXEGESIS-");
    if (begun)
        *ARRAY_PUSH(&source->regions) =
            (struct source_region){text_duplicate(begun), source->lines.count};
    if (annotation)
        *ARRAY_PUSH(&source->annotations) =
            (struct source_comment){text_duplicate(annotation), source->lines.count};
    if (source->lines.count > USER_MAX_LINES)
        return error_set(error, "more lines than the limit of %d", USER_MAX_LINES);
    if (source->regions.count > USER_MAX_SNIPPETS)
        return error_set(error, "more regions than the limit of %d", USER_MAX_SNIPPETS);
    if (source->annotations.count > USER_MAX_ANNOTATIONS)
        return error_set(error, "more annotations than the limit of %d", USER_MAX_ANNOTATIONS);
    return !ended || end_region(source, tool, ended, error);
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\r\n");
    return line + (text_starts_with(line, "\r\n") ? 2 : *line != 0);
}

static bool read_lines(struct source *source, const char *text, struct error *error)
{
    for (const char *line = text; *line; line = next_line(line))
        if (source->style == COMMENTS_GNU && line[strspn(line, " \t")] == ';')
            source->style = COMMENTS_GNU_AND_SEMICOLON;
    struct reading reading = {.source = source};
    bool ok = true;
    for (const char *line = text; ok && *line; line = next_line(line)) {
        split_line(&reading, line, line + strcspn(line, "\r\n"));
        text_list_add(&source->lines, trimmed(&reading.code));
        if (reading.follows_semicolon)
            *ARRAY_PUSH(&source->after_semicolons) = (struct source_comment){
                text_duplicate(trimmed(&reading.comment)), source->lines.count};
        ok = read_comment(source, trimmed(&reading.comment), error) ||
             error_set(error, "%s:%zu: %s", source->origin, source->lines.count, error->message);
    }
    buffer_free(&reading.code);
    buffer_free(&reading.comment);
    return ok && (!reading.is_in_block_comment ||
                  error_set(error, "%s: a /* comment is never closed", source->origin));
}

/* Web pages put no-break spaces in code, and clang puts NULs in the comments of debugging data.
 * Other control characters would reach the terminal in error messages. */
static void copy_printable(struct buffer *copy, struct bytes text)
{
    buffer_append(copy, text.data, text.size);
    size_t size = 0;
    for (size_t i = 0; i < copy->size; i++) {
        uint8_t *at = copy->data + i;
        size_t colour =
            at[0] == '\033' && at[1] == '[' ? 2 + strspn((char *)at + 2, "0123456789;") : 0;
        if (colour > 0 && at[colour] == 'm') {
            i += colour;
            continue;
        }
        bool is_no_break = at[0] == 0xc2 && at[1] == 0xa0;
        copy->data[size++] = is_no_break || (iscntrl(at[0]) && !isspace(at[0])) ? ' ' : at[0];
        i += is_no_break;
    }
    if (copy->size > 0)
        copy->data[copy->size = size] = 0;
}

bool source_read(struct source *source, struct bytes text, const char *origin,
                 enum comment_style style, struct error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    source->origin = origin;
    source->style = style;
    const size_t signature_size = 16;
    if (text.size > 0 && memchr(text.data, 0, MIN(text.size, signature_size)))
        return error_set(
            error, "%s is UTF-16, or binary and not ELF; give assembly or a listing as UTF-8 text",
            origin);
    if (text.size > USER_MAX_SOURCE)
        return error_set(error, "%s is larger than the limit of %d MiB", origin,
                         USER_MAX_SOURCE >> 20);
    struct buffer copy = {0};
    copy_printable(&copy, text);
    const char *start = buffer_text(&copy);
    start += text_starts_with(start, byte_order_mark) ? strlen(byte_order_mark) : 0;
    bool ok = read_lines(source, start, error);
    buffer_free(&copy);
    ARRAY_EACH(region, &source->regions)
        region->last_line = region->last_line ? region->last_line : source->lines.count;
    return ok;
}

static bool holds(const struct source_region *region, size_t line)
{
    return line >= region->first_line && line <= region->last_line;
}

bool source_annotation_applies(const struct source *source, const struct source_comment *annotation,
                               const struct source_region *region)
{
    if (region && holds(region, annotation->line))
        return true;
    ARRAY_EACH(other, &source->regions)
        if (holds(other, annotation->line))
            return false;
    return true;
}

const char *source_word_in(const char *line, const char *word)
{
    size_t length = strlen(word);
    const char *end = length > 0 && strcasestr(line, word) ? line + strlen(line) : line;
    for (const char *at = line; at < end;
         at += *at == '"' ? token_length(at, end, COMMENTS_GNU) : 1)
        if (strncasecmp(at, word, length) == 0 && !source_is_word_character(at[length]) &&
            (at == line || at[-1] == '$' || !source_is_word_character(at[-1])))
            return at;
    return NULL;
}

size_t source_find_word(const struct source *source, const char *word)
{
    for (size_t i = 0; i < source->lines.count; i++)
        if (source_word_in(source->lines.items[i], word))
            return i + 1;
    return 0;
}

void source_free(struct source *source)
{
    text_list_free(&source->lines);
    ARRAY_EACH(region, &source->regions)
        free(region->name);
    ARRAY_EACH(annotation, &source->annotations)
        free(annotation->text);
    ARRAY_EACH(comment, &source->after_semicolons)
        free(comment->text);
    free(source->after_semicolons.items);
    free(source->regions.items);
    free(source->annotations.items);
    *source = (struct source){0};
}
