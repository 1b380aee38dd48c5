#include "planner/user/x86/text/dialect.h"

#include "planner/user/x86/text/objdump.h"
#include "planner/user/x86/text/strangers.h"

#include <ctype.h>
#include <string.h>

static bool is_mach_o(const char *line)
{
    return statement_starts_with(line, ".subsections_via_symbols .build_version .zerofill "
                                       ".macosx_version_min .private_extern .cstring .literal4 "
                                       ".literal8 .literal16 .const .data_region") ||
           (statement_starts_with(line, ".section") &&
            text_matches(statement_rest(line), "__*,*__*"));
}

static bool is_coff(const char *line)
{
    return statement_starts_with(line, ".def .scl .linkonce") || text_starts_with(line, ".seh_") ||
           (statement_starts_with(line, ".section") &&
            text_matches(statement_rest(line), ".rdata*,*\"dr\"*"));
}

static bool is_masm(const char *line)
{
    const char *last = line + strcspn(line, ";");
    while (last > line && isblank((unsigned char)last[-1]))
        last--;
    while (last > line && !isblank((unsigned char)last[-1]))
        last--;
    return statement_starts_with(line, "public extrn includelib npad") ||
           statement_starts_with(statement_rest(line), "proc segment") ||
           (last > line && statement_starts_with(last, "proc")) || text_matches(line, "$L*@*:*") ||
           text_matches(line, "j* $L*@*") || text_matches(line, "j*\t$L*@*") ||
           strstr(line, "__real@") || strstr(line, "__xmm@") || strstr(line, "$[r");
}

static bool is_nasm(const char *line)
{
    static const char data[] = "db dw dd dq dt do dy dz resb resw resd resq times equ incbin";
    line = statement_after_labels(line);
    return statement_starts_with(line, "bits [bits use16 use32 use64 default [default section "
                                       "[section segment global extern align alignb struc") ||
           statement_starts_with(line, data) ||
           (statement_starts_with(statement_rest(line), data) &&
            *statement_rest(statement_rest(line))) ||
           (*line == '%' && isalpha((unsigned char)line[1])) || strcasestr(line, "[rel ");
}

static bool any_line(const struct source *source, bool (*test)(const char *line))
{
    ARRAY_EACH(line, &source->lines)
        if (**line && test(*line))
            return true;
    return false;
}

/* NASM's local labels start with a dot too. */
static bool is_gnu_directive(const char *line)
{
    return statement_starts_with(
        statement_after_labels(line),
        ".intel_syntax .att_syntax .macro .rept .irp .section .text .globl "
        ".p2align .balign .byte .long .quad .set .equ .cfi_startproc");
}

bool dialect_has_gnu_directive(const struct source *source)
{
    return any_line(source, is_gnu_directive);
}

enum dialect dialect_detect(const struct source *source, enum assembly_syntax asked)
{
    if (objdump_is_listing(source))
        return DIALECT_LISTING;
    if (any_line(source, is_mach_o))
        return DIALECT_MACH_O;
    if (any_line(source, is_coff))
        return DIALECT_COFF;
    if (asked == SYNTAX_ATT || dialect_has_gnu_directive(source))
        return DIALECT_GNU;
    return any_line(source, is_masm) && !source_find_word(source, "rip") ? DIALECT_MASM
           : any_line(source, is_nasm)                                   ? DIALECT_NASM
                                                                         : DIALECT_GNU;
}

enum assembly_syntax dialect_syntax(const statements *code, enum assembly_syntax asked)
{
    if (asked != SYNTAX_AUTO)
        return asked;
    ARRAY_EACH(statement, code)
        if (statement_is_att(statement->text))
            return SYNTAX_ATT;
    return SYNTAX_INTEL;
}

static bool is_narrow_mode(const char *line)
{
    static const char *const directives[] = {".code16", ".code16gcc", ".code32", "use16", "use32"};
    TABLE_EACH(directive, directives)
        if (source_word_in(line, *directive))
            return true;
    return statement_starts_with(line, ".386 .386p .686 .686p .model") ||
           (statement_starts_with(line, "bits [bits") &&
            !text_starts_with(statement_rest(line), "64"));
}

static const char *fault_of(const char *line, bool has_ended)
{
    if (is_narrow_mode(line))
        return "only 64-bit code can be measured, and these bytes would mean other instructions "
               "there; take this line out, or build the code for x86-64";
    if (has_ended && *line)
        return "this comes after `.end`, so it may or may not be meant; take out either";
    return NULL;
}

bool dialect_check(const struct source *source, enum dialect dialect, struct error *error)
{
    if (dialect == DIALECT_LISTING)
        return true;
    static const char *const reading_directives[] = {".include", ".incbin", "%include", "incbin"};
    for (size_t i = 0; i < COUNT_OF(reading_directives); i++) {
        size_t line = source_find_word(source, reading_directives[i]);
        if (line > 0 && (*reading_directives[i] == '.' || dialect == DIALECT_NASM))
            return error_set(error,
                             "%s:%zu: %s is refused, because a snippet may not read files; put "
                             "their contents in its place",
                             source->origin, line, reading_directives[i]);
    }
    if (source->preprocessor_line > 0)
        return error_set(error,
                         "%s:%zu: this is a comment to the assembler, but not to the C "
                         "preprocessor; give the output of `cc -E`, or take the line out",
                         source->origin, source->preprocessor_line);
    if (strangers_is_32_bit(source))
        return error_set(
            error, "%s is 32-bit code, and only 64-bit code can be measured; build it for x86-64",
            source->origin);
    bool has_ended = false;
    for (size_t i = 0; i < source->lines.count; i++) {
        const char *line = source->lines.items[i];
        const char *fault = fault_of(line, has_ended);
        if (fault)
            return error_set(error, "%s:%zu: %s\n    %.120s", source->origin, i + 1, fault, line);
        has_ended |= dialect != DIALECT_NASM && text_matches(line, ".end");
    }
    return true;
}

bool dialect_check_semicolons(const struct source *source, struct error *error)
{
    const struct source_comment *found = NULL;
    ARRAY_EACH(comment, &source->after_semicolons) {
        text_list parts = {0};
        text_list_split(&parts, comment->text, ";#");
        ARRAY_EACH(part, &parts)
            found = !found && statement_is_instruction(*part) ? comment : found;
        text_list_free(&parts);
    }
    return !found ||
           error_set(error,
                     "%s:%zu: the semicolon is ambiguous: `%.120s` may be a comment or an "
                     "instruction, since other lines read only with semicolons as comments. Put "
                     "each instruction on a line of its own, and start such a comment with #",
                     source->origin, found->line, found->text);
}
