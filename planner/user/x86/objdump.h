/* Disassemblers' listings, as objdump, llvm-objdump and gdb print them. */
#pragma once

#include "planner/user/source.h"

bool objdump_is_listing(const struct source *source);
/* Appends a listing's line as assembly. Where it shows the bytes, those are taken as they are. */
void objdump_translate(const char *line, struct buffer *assembly);
