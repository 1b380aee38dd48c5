/* What an opcode needs beyond the edits of its writes. */
#pragma once

#include "reports/patch/draft.h"
#include "reports/tablegen/behaviour.h"

/* Sets the timing and the cases that meet most of its forms' wishes. False if what it has does as
 * well. Counts the wishes that stay unmet in the draft. */
bool plan_opcode(struct behaviour *plan, struct draft *draft, const struct sched_opcode *opcode);
