/* MSVC's listings, which are in the syntax of MASM but which neither it nor llvm-ml assembles. */
#pragma once

#include "planner/user/x86/text/statements.h"

/* Appends the same code for GNU as. */
void masm_translate(const struct source *source, statements *code);
