/* Which of a form's operands each of an opcode's is. Both name the same registers. */
#pragma once

#include "reports/tablegen/cost.h"
#include "reports/tablegen/profile.h"

/* Completes a sample that has its form, opcode and operands. */
void sample_read_form(struct sample *sample);
/* What `latencies` calls each of the opcode's uses and defs; empty for one that the form lacks. */
void sample_name_ends(const struct sample *sample, struct end_name uses[TIMING_MOST_USES],
                      struct end_name defs[TIMING_MOST_DEFS]);
/* Whether its form is locked or repeated. */
bool sample_has_prefix(const struct sample *sample);
/* The def through which it moves the stack pointer as a push or a pop does, or -1. */
int opcode_stack_def(const struct sched_opcode *opcode);
/* Whether it is what compilers mean by its class, which also holds many that they seldom use. */
bool opcode_is_typical(const struct sched_opcode *opcode);
/* Whether it gives zero when both of its sources are one register. */
bool opcode_can_zero(const struct sched_opcode *opcode);
