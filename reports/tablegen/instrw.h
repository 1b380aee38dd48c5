/* What it takes to give an opcode a timing of its own, in a whole model and in a patch alike. */
#pragma once

#include "reports/llvm/schedule.h"
#include "reports/tablegen/cost.h"

/* Whether the same writes give the opcode both timings, whatever its reads. */
bool instrw_shares_writes(const struct sched_opcode *opcode, const struct timing *left,
                          const struct timing *right);
/* How many defs, from the first, need a write. An implicit def without one takes as long as the
 * slowest that has one. */
size_t instrw_count_writes(const struct sched_opcode *opcode, const struct timing *timing);
/* Appends the statement. `names` are those of the writes and the reads. */
void instrw_append(struct buffer *text, const text_list *names, const text_list *opcodes);
