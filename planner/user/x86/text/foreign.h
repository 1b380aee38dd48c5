/* Text for Mach-O and COFF, once llvm-mc has checked it and printed it in its own regular way. */
#pragma once

#include "planner/user/x86/text/dialect.h"

/* Appends the same code for ELF: its instructions, labels and data, in .text, .rodata and .data. */
void foreign_translate(const char *printed, enum dialect dialect, statements *code);
