/* Which neighbours share a dispatch slot. */
#pragma once

#include "reports/analysis/x86/habits.h"

/* Marks the first of each pair, and takes the slot from a no-op that joins the instruction before.
 */
void fusion_apply(const struct habits *habits, const struct decoded_instruction *decoded,
                  struct loop_instruction *instructions, size_t count);
