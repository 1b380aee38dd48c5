/* Disassemblers' listings, as objdump, llvm-objdump, gdb, lldb and perf annotate print them. */
#pragma once

#include "planner/user/x86/text/statements.h"

bool objdump_is_listing(const struct source *source);
/* Appends the listing as assembly, without the source text that it may show. Where it shows the
 * bytes, those are taken as they are. */
bool objdump_translate(const struct source *source, statements *code, struct error *error);
