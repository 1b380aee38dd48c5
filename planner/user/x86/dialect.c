#include "planner/user/x86/dialect.h"

#include "planner/user/x86/objdump.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* They make no bytes to measure, and are errors in a part of a file or in another assembler's. */
static const char *const ignored_lines[] = {
    ".cfi_*",
    ".file*",
    ".loc ?*",
    ".loc\t*",
    ".loc_mark_labels*",
    ".ident*",
    ".addrsig*",
    ".size*",
    ".type*",
    ".seh_*",
    ".build_version*",
    ".subsections_via_symbols",
    ".end",
    "bits 64",
    "[bits 64]",
    "default rel",
    "section .text",
    "global ?*",
};
static const char *const operand_sizes[] = {"byte",  "word",    "dword",   "qword",  "tbyte",
                                            "oword", "xmmword", "ymmword", "zmmword"};

static bool looks_like_att(const char *line)
{
    for (const char *at = line; *at && *at != '"'; at++) {
        bool starts_operand = at > line && strchr(" \t,(*{", at[-1]);
        unsigned char next = (unsigned char)at[1];
        if (starts_operand && ((*at == '%' && isalpha(next)) || (*at == '$' && isalnum(next))))
            return line[0] != '.' || strchr(line, ':');
    }
    return false;
}

enum assembly_syntax dialect_detect(const struct source *source, enum assembly_syntax asked)
{
    if (asked != SYNTAX_AUTO)
        return asked;
    ARRAY_EACH(line, &source->lines)
        if (looks_like_att(*line))
            return SYNTAX_ATT;
    return SYNTAX_INTEL;
}

bool dialect_declares_function(const struct source *source)
{
    ARRAY_EACH(line, &source->lines)
        if (text_matches(*line, ".cfi_startproc*") || text_matches(*line, ".type*function"))
            return true;
    return false;
}

static bool is_ignored(const char *line)
{
    TABLE_EACH(pattern, ignored_lines)
        if (text_matches(line, *pattern))
            return line[strlen(line) - 1] != ':';
    return false;
}

/* Debugging sections lean on the lines that are ignored, and can be far larger than the code. */
static bool is_debug_information(const char *line, bool was_before)
{
    static const char *const switches[] = {".section*", ".text*", ".data*", ".bss*", ".previous"};
    TABLE_EACH(pattern, switches)
        if (text_matches(line, *pattern))
            return text_matches(line, ".section*.debug_*");
    return was_before;
}

static bool is_operand_size(const char *word, size_t length)
{
    TABLE_EACH(size, operand_sizes)
        if (strlen(*size) == length && strncasecmp(word, *size, length) == 0)
            return true;
    return false;
}

/* GNU as has neither `st1` nor `0ffh`. */
static void append_word(struct buffer *assembly, const char *word, size_t length)
{
    if (length == 3 && strncasecmp(word, "st", 2) == 0 && word[2] >= '0' && word[2] <= '7')
        buffer_printf(assembly, "st(%c)", word[2]);
    else if (isdigit((unsigned char)word[0]) && tolower((unsigned char)word[length - 1]) == 'h' &&
             strspn(word, "0123456789abcdefABCDEF") == length - 1)
        buffer_printf(assembly, "0x%.*s", (int)length - 1, word);
    else
        buffer_append(assembly, word, length);
}

/* Without `ptr`, GNU as would silently read `qword [rdi]` as [rdi + 8]. */
static void append_statements(struct buffer *assembly, const char *line)
{
    while (*line && *line != '"') {
        size_t length = 0;
        while (source_is_word_character(line[length]))
            length++;
        const char *next = line + length + (length > 0 ? strspn(line + length, " \t") : 0);
        bool lacks_ptr = length > 0 && (*next == '[' || text_matches(next, "?s:*")) &&
                         is_operand_size(line, length);
        length = length > 0 ? length : 1;
        append_word(assembly, line, length);
        buffer_append_text(assembly, lacks_ptr ? " ptr " : "");
        line += length;
    }
    buffer_append_text(assembly, line);
}

static void append_region_labels(struct buffer *assembly, const struct source *source, size_t line)
{
    for (size_t i = 0; i < source->regions.count; i++) {
        if (source->regions.items[i].first_line == line)
            buffer_printf(assembly, "; " REGION_BEGIN_LABEL ":", i);
        if (source->regions.items[i].last_line == line)
            buffer_printf(assembly, "; " REGION_END_LABEL ":", i);
    }
}

static bool is_all_upper_case(const struct source *source)
{
    ARRAY_EACH(line, &source->lines)
        if (strpbrk(*line, "abcdefghijklmnopqrstuvwxyz"))
            return false;
    return true;
}

/* Section names, their flags and the `1b` of a local label mean something only in lower case. */
static void lower_case(uint8_t *text, const char *line)
{
    bool keeps_strings = !text_matches(line, ".section*");
    for (; *text && !(keeps_strings && (*text == '"' || *text == '\'')); text++)
        *text = (uint8_t)tolower(*text);
}

bool dialect_translate(const struct source *source, enum assembly_syntax asked,
                       struct buffer *assembly, struct error *error)
{
    static const char *const reading_directives[] = {".include", ".incbin"};
    TABLE_EACH(directive, reading_directives) {
        size_t line = source_find_word(source, *directive);
        if (line > 0)
            return error_set(error,
                             "%s:%zu: %s is refused, because a snippet may not read files; put "
                             "their contents in its place",
                             source->origin, line, *directive);
    }
    bool is_listing = objdump_is_listing(source);
    bool is_debug = false;
    bool is_upper_case = is_all_upper_case(source);
    buffer_append_text(assembly, dialect_detect(source, asked) == SYNTAX_ATT
                                     ? ".att_syntax prefix; "
                                     : ".intel_syntax noprefix; ");
    for (size_t i = 0; i < source->lines.count; i++) {
        const char *line = source->lines.items[i];
        size_t start = assembly->size;
        is_debug = is_debug_information(line, is_debug);
        if (is_listing)
            objdump_translate(line, assembly);
        else if (text_matches(line, ".intel_syntax"))
            buffer_append_text(assembly, ".intel_syntax noprefix");
        else if (!is_debug && !is_ignored(line))
            append_statements(assembly, line);
        if (is_upper_case)
            lower_case(assembly->data + start, line);
        append_region_labels(assembly, source, i + 1);
        buffer_append_byte(assembly, '\n');
    }
    return true;
}
