/* Which measured form speaks for an instruction. */
#pragma once

#include "isa/x86/decoded_instruction.h"
#include "machine/machine.h"

/* Mostly its own, and NULL if that was not measured. But a sweep measures a form with some
 * operands, and where a core treats these differently, another form is nearer. */
const struct machine_form *stand_in_for(struct machine *machine,
                                        const struct decoded_instruction *decoded);
