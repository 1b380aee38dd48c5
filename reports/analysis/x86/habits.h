/* What a core makes of x86 instructions beyond their forms: which it fuses, splits or renames, and
 * how it keeps track of the stack. Each habit is a core fact, so none is tied to a vendor. */
#pragma once

#include "isa/x86/decoded_instruction.h"
#include "machine/loop.h"
#include "machine/machine.h"

/* Sets up for one machine, and lasts as long as that. */
struct habits {
    struct machine *machine;
    bool has_stack_engine, stack_sync_takes_slot, addresses_sync, syncs_form_chain;
    bool renames, renames_stack, renames_relative, renames_moving;
    bool renames_any_spelling; /* it predicts which store a load meets, whatever their registers */
    bool splits_indexed, splits_relative_immediate;
    bool fuses_moves, fuses_no_operations;
    bool knows_fusion, knows_stack, knows_width;
    bool constants_take_entry; /* a displacement together with an immediate */
    double transfer_cycles;    /* for each move from a general register into a vector */
    double scaled_latency, indexed_latency; /* that such an address adds to a load */
};

void habits_learn(struct habits *habits, struct machine *machine);
/* Completes a pass whose operands have been translated. */
void habits_apply(const struct habits *habits, const struct decoded_instruction *decoded,
                  struct loop_instruction *instructions, size_t count);
/* Says which of the habits that the pass meets were not measured. */
void habits_note_gaps(const struct habits *habits, const struct decoded_instruction *decoded,
                      size_t count, assumption_list *assumptions);
