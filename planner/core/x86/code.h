/* What the code of several facts shares. It names its registers itself, all below r12, and so
 * leaves the ones that snippet_take hands out first to the filler. */
#pragma once

#include "planner/core/fact.h"

enum {
    LINE = 64,
    /* Both point at the same zeroed memory, so that code can reach one place by two names. */
    BASE = RSI,
    OTHER_BASE = RDI,
    MIX_PERIOD = 8,
    GROUP_SLOTS = 8,
    /* For code_move. The places below are those of the facts about branches. */
    FIRST_PLACE_OF_LOOPS = 70,
    FIRST_PLACE_OF_SPLIT_LOOPS = 100,
    FIRST_PLACE_OF_INNER_LOOPS = 130,
};

#define AT(register, offset)                                                                       \
    .address = {.shape = SHAPE_BASE, .base = (register), .displacement = (int32_t)(offset)}

/* Adds the instruction that stands at `position` in a repeating sequence. */
typedef void sequence(struct core_point *point, unsigned position);

/* Maps two pages for BASE and OTHER_BASE, and a stack pointer in the middle of the second. */
void code_add_memory(struct snippet *snippet);
/* Makes each iteration exactly `count` steps of a sequence, and the curve's cycles those of an
 * iteration. Only one period is stored. What is emitted next follows the last step. */
void code_repeat(struct core_point *point, sequence *step, unsigned period, unsigned count);
/* The run's filler, which takes one slot and no port. It is a `problem` if none passed its trial.
 */
void code_fill(struct core_point *point, unsigned position);
/* Independent instructions of one slot each that no core fuses, spread over all its units and
 * register files so that none of those runs out first. Needs code_add_memory. */
void code_mix(struct core_point *point, unsigned position);
/* The same, in instructions long enough to reach the dispatch width. */
void code_long_mix(struct core_point *point, unsigned position);

/* Moves 1 to 64 bytes: through rax up to 8, and through the first vector register above. */
void code_load(struct snippet *snippet, unsigned size, uint8_t base, unsigned offset);
void code_store(struct snippet *snippet, unsigned size, uint8_t base, unsigned offset);
void code_use_vectors(struct snippet *snippet, unsigned bits);
/* Predictors remember an address from one job to the next, and what other code left there can slow
 * a loop for good. So each layout of branches has a place of its own, from 1. */
void code_move(struct snippet *snippet, unsigned place);
/* Adds a branch with a 32-bit displacement to an offset in the current section. */
void code_branch(struct snippet *snippet, const char *form, size_t target);
/* Fills the current section up to an offset with bytes that must not run. */
void code_pad(struct snippet *snippet, size_t offset);

/* A loop within the body, which is then not unrolled. It starts at a multiple of 16 bytes. The
 * first returns what the second needs. */
size_t code_begin_loop(struct snippet *snippet, uint8_t counter, unsigned count);
void code_end_loop(struct snippet *snippet, uint8_t counter, size_t start);
/* Follows one or two short instructions with fillers, up to a group of GROUP_SLOTS in 40 bytes. So
 * the pair at its start never touches a 32-byte boundary, where some cores would not fuse it. */
void code_complete_group(struct core_point *point);
