/* Machine code as text, in Intel syntax. */
#pragma once

#include "support/buffer.h"

/* Appends the instruction that `code` starts with and returns its length. A byte that starts no
 * instruction is shown as data. */
size_t listing_append_instruction(struct buffer *text, struct bytes code, uint64_t address);
/* Capstone's second opinion of one instruction's length and registers: "agrees", "differs", or
 * "unknown" where it cannot decode it. */
const char *listing_cross_check(struct bytes instruction);
