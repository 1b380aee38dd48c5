/* Tells which tool wrote a text, or which assembler it was written for. */
#pragma once

#include "planner/user/snippet.h"
#include "planner/user/x86/text/statements.h"

enum dialect {
    DIALECT_GNU, /* for ELF; Compiler Explorer's text too */
    DIALECT_LISTING,
    DIALECT_NASM,
    DIALECT_MASM,
    DIALECT_MACH_O,
    DIALECT_COFF,
};

enum dialect dialect_detect(const struct source *source, enum assembly_syntax asked);
/* AT&T if there is a %register or a $number, unless `asked` says which. */
enum assembly_syntax dialect_syntax(const statements *code, enum assembly_syntax asked);
/* Whether only GNU as could have been meant. */
bool dialect_has_gnu_directive(const struct source *source);
/* Fails on what reads files, and on what would be measured as other code than its author meant. */
bool dialect_check(const struct source *source, enum dialect dialect, struct error *error);
/* Fails if a comment after a semicolon could as well be the next instruction. */
bool dialect_check_semicolons(const struct source *source, struct error *error);
