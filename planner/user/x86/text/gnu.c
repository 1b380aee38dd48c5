#include "planner/user/x86/text/gnu.h"

#include "planner/user/x86/text/names.h"
#include "support/lookup.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* They make no bytes to measure, and are errors in a part of a file or in clang's. */
static const char *const ignored_lines[] = {
    ".cfi_*",  ".file*",    ".loc ?*", ".loc\t*", ".loc_mark_labels*",
    ".ident*", ".addrsig*", ".size*",  ".end",
};
static const char section_directives[] =
    ".section .text .data .bss .previous .pushsection .popsection";
static const char data_directives[] =
    ".byte .short .value .word .long .int .quad .octa .float .double .zero .ascii .asciz .string";

static bool is_ignored(const char *line)
{
    TABLE_EACH(pattern, ignored_lines)
        if (text_matches(line, *pattern))
            return line[strlen(line) - 1] != ':' && (!strchr(line, ';') || strchr(line, '"'));
    return false;
}

/* GNU as has neither `st1` nor `0ffh`. */
static void append_word(struct buffer *text, const char *word, size_t length)
{
    if (length == 3 && strncasecmp(word, "st", 2) == 0 && word[2] >= '0' && word[2] <= '7')
        buffer_printf(text, "st(%c)", word[2]);
    else if (isdigit((unsigned char)word[0]) && tolower((unsigned char)word[length - 1]) == 'h' &&
             strspn(word, "0123456789abcdefABCDEF") == length - 1)
        buffer_printf(text, "0x%.*s", (int)length - 1, word);
    else
        buffer_append(text, word, length);
}

/* Without `ptr`, GNU as would silently read `qword [rdi]` as [rdi + 8]. */
static void append_respelt(struct buffer *text, const char *line)
{
    static const char sizes[] = "byte word dword qword tbyte oword xmmword ymmword zmmword";
    while (*line && *line != '"') {
        size_t length = statement_word_length(line);
        const char *next = line + length + (length > 0 ? strspn(line + length, " \t") : 0);
        bool may_lack_ptr = length > 0 && (*next == '[' || text_matches(next, "?s:*"));
        size_t start = text->size;
        length = length > 0 ? length : 1;
        append_word(text, line, length);
        if (may_lack_ptr && statement_starts_with(buffer_text(text) + start, sizes))
            buffer_append_text(text, " ptr ");
        line += length;
    }
    buffer_append_text(text, line);
}

/* Section names, their flags and the `1b` of a local label mean something only in lower case. */
static void lower_case(char *text)
{
    bool keeps_strings = !text_matches(text, ".section*");
    for (; *text && !(keeps_strings && (*text == '"' || *text == '\'')); text++)
        *text = (char)tolower((unsigned char)*text);
}

static bool any_has_word(const statements *code, const char *word)
{
    ARRAY_EACH(statement, code)
        if (source_word_in(statement->text, word))
            return true;
    return false;
}

/* Several symbols may demangle alike, as a class's destructors do. The first keeps the name. */
static void tell_labels_apart(statements *code)
{
    struct lookup seen = {0};
    ARRAY_EACH(statement, code) {
        if (!text_matches(statement->text, DISGUISE "*:"))
            continue;
        struct bytes name = {(const uint8_t *)statement->text, strlen(statement->text) - 1};
        if (!lookup_find(&seen, name)) {
            lookup_add(&seen, name, 0);
            continue;
        }
        struct buffer other = {0};
        buffer_printf(&other, "%.*s_%td:", (int)name.size, statement->text,
                      statement - code->items);
        free(statement->text);
        statement->text = (char *)other.data;
    }
    lookup_free(&seen);
}

static void respell(statements *code, bool has_macros)
{
    bool is_upper_case = true;
    ARRAY_EACH(statement, code)
        is_upper_case &= !strpbrk(statement->text, "abcdefghijklmnopqrstuvwxyz");
    statements result = {0};
    struct buffer disguised = {0};
    struct buffer text = {0};
    bool is_debug = false;
    ARRAY_EACH(statement, code) {
        char *line = statement->text;
        /* Debugging sections lean on the lines that are ignored, and can be far larger than the
         * code. */
        if (statement_starts_with(line, section_directives))
            is_debug = text_matches(line, ".section*.debug_*");
        if (is_debug || is_ignored(line))
            continue;
        if (is_upper_case)
            lower_case(line);
        buffer_clear(&disguised);
        buffer_clear(&text);
        if (has_macros)
            buffer_append_text(&disguised, line);
        else
            names_disguise_line(&disguised, line);
        append_respelt(&text, buffer_text(&disguised));
        statements_add(&result, statement->line, "%s%s", buffer_text(&text),
                       text_matches(line, ".intel_syntax") ? " noprefix" : "");
    }
    buffer_free(&disguised);
    buffer_free(&text);
    statements_free(code);
    *code = result;
}

static bool is_data(const struct statement *statement)
{
    return statement_starts_with(statement_after_labels(statement->text), data_directives) &&
           (!strchr(statement->text, ';') || strchr(statement->text, '"'));
}

static bool is_label(const struct statement *statement)
{
    return statement_after_labels(statement->text) > statement->text &&
           !isdigit((unsigned char)*statement->text);
}

static bool is_only_label(const struct statement *statement)
{
    return is_label(statement) && !*statement_after_labels(statement->text);
}

/* How many statements from here on are labels and then the data that they name. */
static size_t data_length(const struct statement *first, const struct statement *end)
{
    const struct statement *at = first;
    while (at < end && is_only_label(at))
        at++;
    if (at == end || !is_label(first) || !is_data(at))
        return 0;
    for (at++; at < end && is_data(at) && !is_label(at);)
        at++;
    return (size_t)(at - first);
}

static bool is_read_as_data(const statements *code, const struct statement *label)
{
    char *name = strndup(label->text, statement_word_length(label->text));
    bool is_read = false;
    ARRAY_EACH(statement, code) {
        const char *text = statement_after_labels(statement->text);
        is_read |= *text != '.' && !statement_is_branch(text) && source_word_in(text, name);
    }
    free(name);
    return is_read;
}

/* Compiler Explorer leaves out the directives that put constants and variables in their sections,
 * and those that align them. Labelled bytes that code runs into are code, unless it reads them. */
static void move_data_out(statements *code)
{
    const size_t most_searches = 256;
    statements result = {0};
    const struct statement *end = code->items + code->count;
    size_t searches = 0;
    bool follows_data = false;
    bool is_run_into = false;
    for (const struct statement *at = code->items; at < end;) {
        size_t length = data_length(at, end);
        bool may_be_code = is_run_into || (at == code->items && length > 0 &&
                                           strstr(at[length - 1].text, ".byte"));
        if (length > 0 && may_be_code && (searches++ > most_searches || !is_read_as_data(code, at)))
            length = 0;
        if (length > 0) {
            bool is_apart = !follows_data || length > 1 || text_starts_with(at->text, ".L");
            statements_add(&result, at->line, is_apart ? ".data; .balign 64" : ".data");
        }
        for (size_t i = 0; i < length + (length == 0); i++)
            statements_add(&result, at[i].line, "%s", at[i].text);
        const char *text = statement_after_labels(at->text);
        if (length > 0)
            statements_add(&result, at[length - 1].line, ".text");
        if (length > 0 || (*text && (*text != '.' || is_data(at))))
            is_run_into =
                length == 0 && !statement_starts_with(text, "ret retq jmp jmpq ud2 call callq");
        follows_data = length > 0;
        at += length + (length == 0);
    }
    statements_free(code);
    *code = result;
}

/* Whether instructions after this directive would not run. Unknown counts as code. */
static bool opens_data(const char *directive)
{
    const char *name = statement_rest(directive);
    const char *flags = strchr(name, ',');
    if (!statement_starts_with(directive, ".section .pushsection"))
        return statement_starts_with(directive, ".data .bss");
    return !strstr(name, ".text") && !text_starts_with(name, ".init") &&
           !text_starts_with(name, ".fini") && !(flags && strchr(flags, 'x'));
}

static bool check_sections(const statements *code, const char *origin, struct error *error)
{
    bool ok = true;
    bool is_in_data = false;
    ARRAY_EACH(statement, code) {
        text_list parts = {0};
        text_list_split(&parts, statement->text, strchr(statement->text, '"') ? "" : ";");
        ARRAY_EACH(part, &parts) {
            const char *text = statement_after_labels(*part);
            if (statement_starts_with(text, section_directives))
                is_in_data = opens_data(text);
            else if (ok && is_in_data && *text != '.' && statement_is_instruction(text))
                ok = error_set(error,
                               "%s:%zu: `%.120s` is in a section of data, where it would not run; "
                               "put .text before it",
                               origin, statement->line, text);
        }
        is_in_data &= !strchr(statement->text, '"') || !strstr(statement->text, ".text");
        text_list_free(&parts);
    }
    return ok;
}

bool gnu_prepare(statements *code, const char *origin, enum assembly_syntax asked,
                 struct error *error)
{
    bool has_macros = any_has_word(code, ".macro") || any_has_word(code, ".irp");
    respell(code, has_macros);
    tell_labels_apart(code);
    bool has_sections = has_macros || any_has_word(code, ".rept") ||
                        any_has_word(code, ".section") || any_has_word(code, ".data") ||
                        any_has_word(code, ".pushsection") || any_has_word(code, ".bss");
    if (!has_sections && code->count > 0)
        move_data_out(code);
    const char *syntax =
        dialect_syntax(code, asked) == SYNTAX_ATT ? ".att_syntax prefix" : ".intel_syntax noprefix";
    statements_add(code, 0, "%s", syntax);
    struct statement first = code->items[code->count - 1];
    memmove(code->items + 1, code->items, (code->count - 1) * sizeof first);
    code->items[0] = first;
    return any_has_word(code, ".macro") || check_sections(code, origin, error);
}
