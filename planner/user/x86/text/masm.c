#include "planner/user/x86/text/masm.h"

#include "planner/user/x86/text/names.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char data_keywords[] = "db dw dd dq";

struct translating {
    statements *code;
    size_t line;
    size_t procedure;  /* a label that starts with $ is known only in its own */
    bool is_unwinding; /* in a segment that only exceptions use */
};

/* Where one of the keywords stands as a word, or NULL. A demangled name has blanks in it. */
static const char *find_keyword(const char *line, const char *keywords)
{
    for (const char *word = line; *word && *word != '\''; word = statement_rest(word))
        if (statement_starts_with(word, keywords))
            return word;
    return NULL;
}

static void append_names(struct buffer *text, const char *line, size_t procedure)
{
    struct buffer plain = {0};
    struct buffer demangled = {0};
    for (size_t length = 0; *line; line += length) {
        length = 1;
        if (text_matches(line, "$L*") &&
            (plain.size == 0 || !isalnum(plain.data[plain.size - 1]))) {
            length = strcspn(line, ": \t[,+-");
            names_append_disguised(&plain, line, length);
            buffer_printf(&plain, "_%zu", procedure);
        } else if (text_starts_with(line, "`string'")) {
            length = strlen("`string'");
            buffer_append_text(&plain, "string");
        } else {
            buffer_append(&plain, line, 1);
        }
    }
    names_disguise_line(&demangled, buffer_text(&plain));
    names_disguise_decorated(text, buffer_text(&demangled), "$");
    buffer_free(&plain);
    buffer_free(&demangled);
}

static void add(struct translating *translating, const char *line)
{
    struct buffer text = {0};
    append_names(&text, line, translating->procedure);
    statements_add(translating->code, translating->line, "%s", buffer_text(&text));
    buffer_free(&text);
}

/* Defines the name that stands before the keyword. */
static void add_label(struct translating *translating, const char *line, const char *keyword,
                      bool is_function)
{
    while (keyword > line && isblank((unsigned char)keyword[-1]))
        keyword--;
    struct buffer label = {0};
    struct buffer name = {0};
    buffer_printf(&label, "%.*s:", (int)(keyword - line), line);
    append_names(&name, buffer_text(&label), translating->procedure);
    int length = (int)name.size - 1;
    statements_add(translating->code, translating->line,
                   is_function ? ".text; .balign 16" : ".data; .balign 64");
    if (is_function)
        statements_add(translating->code, translating->line, ".type %.*s, @function", length,
                       buffer_text(&name));
    statements_add(translating->code, translating->line, "%s", buffer_text(&name));
    buffer_free(&label);
    buffer_free(&name);
}

static void add_values(struct translating *translating, const char *keyword)
{
    static const char *const directives[] = {".byte", ".short", ".long", ".quad"};
    static const char letters[] = "bwdq";
    int power = (int)(strchr(letters, tolower((unsigned char)keyword[1])) - letters);
    struct buffer text = {0};
    for (const char *value = statement_rest(keyword); *value; value += strspn(value, ", \t")) {
        bool is_string = *value == '\'';
        int length = (int)(is_string ? 1 + strcspn(value + 1, "'") : strcspn(value, ","));
        const char *repeated = is_string ? NULL : find_keyword(value, "dup");
        int digits = (int)strspn(value, "0123456789abcdefABCDEF");
        buffer_clear(&text);
        for (int i = 1; is_string && i < length; i++)
            buffer_printf(&text, "%s%d", i == 1 ? ".byte " : ",", value[i]);
        if (repeated && repeated < value + length)
            buffer_printf(&text, ".fill %.*s, %d, %.*s", (int)(repeated - value), value, 1 << power,
                          memchr(value, '?', (size_t)length)
                              ? 0
                              : (int)strcspn(statement_rest(repeated), ","),
                          statement_rest(repeated));
        else if (digits == length - 1 && value[digits] == 'r')
            buffer_printf(&text, "%s 0x%.*s", directives[power], digits, value);
        else if (length == 1 && *value == '?')
            buffer_printf(&text, "%s 0", directives[power]);
        else if (!is_string)
            buffer_printf(&text, "%s %.*s", directives[power],
                          length - (text_matches(value, "FLAT:*") ? 5 : 0),
                          value + (text_matches(value, "FLAT:*") ? 5 : 0));
        if (text_matches(buffer_text(&text), "*, "))
            buffer_append_byte(&text, '0');
        if (text.size > 0)
            add(translating, buffer_text(&text));
        value += length + (is_string && value[length]);
    }
    buffer_free(&text);
}

/* A bare symbol is relative to rip. One with an index is relative to __ImageBase, here 0. */
static void add_instruction(struct translating *translating, const char *line)
{
    struct buffer text = {0};
    const char *offset =
        statement_starts_with(line, "lea") ? strcasestr(line, "OFFSET FLAT:") : NULL;
    const char *size = strcasestr(line, " PTR ");
    const char *symbol = offset ? offset + strlen("OFFSET FLAT:")
                         : size ? size + strlen(" PTR ")
                                : "";
    size_t length = offset ? strlen(symbol) : strcspn(symbol, ",{");
    bool is_bare = *symbol && !memchr(symbol, '[', length) && !text_matches(symbol, "?s:*");
    if (offset && text_equal(symbol, "__ImageBase"))
        buffer_printf(&text, "%.*s[0]", (int)(offset - line), line);
    else if (is_bare)
        buffer_printf(&text, "%.*s%.*s[rip]%s", (int)((offset ? offset : symbol) - line), line,
                      (int)length, symbol, symbol + length);
    else if (statement_starts_with(line, "ret fatret") && text_equal(statement_rest(line), "0"))
        buffer_append_text(&text, "ret");
    else if (statement_starts_with(line, "npad"))
        buffer_printf(&text, ".nops %s", statement_rest(line));
    else if (statement_starts_with(line, "align"))
        buffer_printf(&text, ".balign %s", statement_rest(line));
    else if (statement_starts_with(line, "org") && text_starts_with(statement_rest(line), "$+"))
        buffer_printf(&text, ".skip %s", statement_rest(line) + strlen("$+"));
    else
        buffer_append_text(&text, line);
    add(translating, buffer_text(&text) + (text_starts_with(line, "rex_") ? strlen("rex_") : 0));
    buffer_free(&text);
}

/* A jump table follows its function, under a label like any other. */
static bool is_table(const struct source *source, size_t position)
{
    while (++position < source->lines.count && !*source->lines.items[position])
        continue;
    return position < source->lines.count &&
           statement_starts_with(source->lines.items[position], data_keywords);
}

void masm_translate(const struct source *source, statements *code)
{
    struct translating translating = {.code = code};
    for (size_t i = 0; i < source->lines.count; i++) {
        const char *line = source->lines.items[i];
        const char *procedure = find_keyword(line, "proc");
        const char *data = find_keyword(line, data_keywords);
        translating.line = i + 1;
        if (statement_starts_with(statement_rest(line), "segment ends")) {
            translating.is_unwinding = statement_starts_with(line, "pdata xdata voltbl") &&
                                       statement_starts_with(statement_rest(line), "segment");
        } else if (!*line || translating.is_unwinding || find_keyword(line, "endp imagerel") ||
                   statement_starts_with(
                       line, "include includelib public extrn extern comm title end .code")) {
            continue;
        } else if (procedure) {
            translating.procedure++;
            add_label(&translating, line, procedure, true);
        } else if (data) {
            if (data > line)
                add_label(&translating, line, data, false);
            add_values(&translating, data);
        } else if (text_matches(line, "*:") && is_table(source, i)) {
            add_label(&translating, line, line + strlen(line) - 1, false);
        } else {
            if (!statement_starts_with(line, "org align"))
                statements_add(code, i + 1, ".text");
            add_instruction(&translating, line);
        }
    }
}
