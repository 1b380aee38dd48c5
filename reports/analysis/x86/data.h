/* Which of a form's classes of data an instruction's values are of. */
#pragma once

#include "isa/x86/decoded_instruction.h"
#include "reports/analysis/x86/passes.h"

/* Sets `data` and `largeness` of the instruction at a position in the passes. `pass` is all of one.
 */
void data_classify(const struct decoded_instruction *pass, const struct steady_passes *passes,
                   size_t position, struct loop_instruction *instruction);
