#include "reports/tablegen/patterns.h"

#include "support/lookup.h"

#include <string.h>

enum {
    MOST_LISTED = 6, /* so few read best by name */
    SHORTEST_STEM = 3,
    CLOSING_COLUMNS = 3,
};

/* VFMADD132PSZ128mk has them all. The stem stays plain, as TableGen searches by it. */
enum part {
    STEM,
    ORDER,
    TYPE,
    WIDTH,
    OPERANDS,
    PARTS,
};

struct pattern {
    char *parts[PARTS];
};

typedef ARRAY(struct pattern) pattern_list;

static size_t column_of(const struct buffer *text)
{
    const char *line = memrchr(buffer_text(text), '\n', text->size);
    return line ? text->size - (size_t)(line + 1 - buffer_text(text)) : text->size;
}

void tablegen_append_wrapped(struct buffer *text, const text_list *items, size_t indent)
{
    ARRAY_EACH(item, items) {
        bool is_first = item == items->items;
        buffer_append_text(text, is_first ? "" : ",");
        if (column_of(text) + 1 + strlen(*item) + CLOSING_COLUMNS > TABLEGEN_COLUMNS && !is_first)
            buffer_printf(text, "\n%*s%s", (int)indent, "", *item);
        else
            buffer_printf(text, "%s%s", is_first ? "" : " ", *item);
    }
}

void tablegen_append_or_break(struct buffer *text, const char *piece, size_t indent)
{
    if (column_of(text) + 1 + strlen(piece) > TABLEGEN_COLUMNS)
        buffer_printf(text, "\n%*s%s", (int)indent, "", piece);
    else
        buffer_printf(text, " %s", piece);
}

static struct pattern split(const char *opcode)
{
    static const char *const endings[PARTS][10] = {
        [ORDER] = {"132", "213", "231"},
        [TYPE] = {"PD", "PS", "PH", "SD", "SS", "SH", "B", "W", "D", "Q"},
        [WIDTH] = {"Z128", "Z256", "Z", "Y", "8", "16", "32", "64"}};
    struct pattern pattern;
    size_t end = strcspn(opcode, "abcdefghijklmnopqrstuvwxyz");
    pattern.parts[OPERANDS] = text_duplicate(opcode + end);
    for (int part = WIDTH; part > STEM; part--) {
        const char *found = "";
        TABLE_EACH(ending, endings[part])
            if (*ending && !*found && end >= SHORTEST_STEM + strlen(*ending) &&
                text_starts_with(opcode + end - strlen(*ending), *ending))
                found = *ending;
        pattern.parts[part] = text_duplicate(found);
        end -= strlen(found);
    }
    pattern.parts[STEM] = strndup(opcode, end);
    return pattern;
}

/* What all the choices start with goes before the brackets. */
static char *join_choices(text_list *choices)
{
    text_list_sort(choices);
    const char *first = choices->items[0];
    size_t shared = strlen(first);
    ARRAY_EACH(choice, choices)
        while (strncmp(*choice, first, shared) != 0)
            shared--;
    if (choices->count > 1 && first[shared] && *first < 'a')
        shared = 0;
    struct buffer text = {0};
    buffer_printf(&text, "%.*s", (int)shared, first);
    const char *before = "(";
    bool is_optional = false;
    for (size_t i = 0; choices->count > 1 && i < choices->count; i++) {
        const char *rest = choices->items[i] + shared;
        is_optional |= !*rest;
        buffer_printf(&text, "%s%s", *rest ? before : "", rest);
        before = *rest ? "|" : before;
    }
    buffer_append_text(&text, choices->count == 1 ? "" : is_optional ? ")?" : ")");
    char *result = text_duplicate(buffer_text(&text));
    buffer_free(&text);
    return result;
}

/* Joins the patterns that differ in this part alone. */
static void merge(pattern_list *patterns, enum part part)
{
    struct lookup others = {0};
    struct buffer key = {0};
    text_list *choices = memory_allocate(patterns->count + 1, sizeof *choices);
    size_t kept = 0;
    ARRAY_EACH(pattern, patterns) {
        buffer_clear(&key);
        for (enum part other = STEM; other < PARTS; other++)
            buffer_printf(&key, "%s ", other == part ? "" : pattern->parts[other]);
        const uint32_t *known = lookup_find(&others, buffer_bytes(&key));
        text_list_add(&choices[known ? *known : kept], pattern->parts[part]);
        if (known) {
            TABLE_EACH(text, pattern->parts)
                free(*text);
        } else {
            lookup_add(&others, buffer_bytes(&key), (uint32_t)kept);
            patterns->items[kept++] = *pattern;
        }
    }
    patterns->count = kept;
    for (size_t i = 0; i < kept; i++) {
        free(patterns->items[i].parts[part]);
        patterns->items[i].parts[part] = join_choices(&choices[i]);
        text_list_free(&choices[i]);
    }
    free(choices);
    buffer_free(&key);
    lookup_free(&others);
}

static void list_patterns(text_list *quoted, const text_list *opcodes)
{
    pattern_list patterns = {0};
    ARRAY_EACH(opcode, opcodes)
        *ARRAY_PUSH(&patterns) = split(*opcode);
    for (enum part part = OPERANDS; part > STEM; part--)
        merge(&patterns, part);
    ARRAY_EACH(pattern, &patterns) {
        struct buffer text = {0};
        buffer_append_byte(&text, '"');
        TABLE_EACH(part, pattern->parts) {
            buffer_append_text(&text, *part);
            free(*part);
        }
        buffer_append_text(&text, "$\"");
        *ARRAY_PUSH(quoted) = (char *)text.data;
    }
    free(patterns.items);
}

void tablegen_append_opcodes(struct buffer *text, const text_list *opcodes, size_t indent)
{
    text_list patterns = {0};
    if (opcodes->count > MOST_LISTED)
        list_patterns(&patterns, opcodes);
    bool is_shorter = patterns.count > 0 && 3 * patterns.count <= 2 * opcodes->count;
    const char *opening = is_shorter ? "(instregex " : "(instrs ";
    buffer_append_text(text, opening);
    tablegen_append_wrapped(text, is_shorter ? &patterns : opcodes, indent + strlen(opening));
    buffer_append_byte(text, ')');
    text_list_free(&patterns);
}
