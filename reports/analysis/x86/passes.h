/* The steady state of a trace: one pass, and how its addresses move. */
#pragma once

#include "isa/x86/trace.h"
#include "machine/loop.h"

enum {
    PASSES_COMPARED = 3,
};

/* The last few passes of the path that the most take, the latest first. */
struct steady_passes {
    const struct trace_step *steps[PASSES_COMPARED];
    size_t numbers[PASSES_COMPARED];
    size_t count, length;
    bool has_values; /* of registers */
};

void passes_choose(const struct trace *trace, struct steady_passes *passes);
/* Sets `ended_run` for the branches that end loops within the pass. */
void passes_mark_loop_ends(const struct steady_passes *passes,
                           struct loop_instruction *instructions);
/* Sets the address and the stride of the accesses of the instruction at a position. */
void passes_place_accesses(const struct steady_passes *passes, size_t position,
                           struct loop_instruction *instruction);
