/* What a real scheduler loses when the integer ports are busy and uops wait for each other. */
#include "planner/core/x86/code.h"

enum {
    CONSTANT = 1000, /* so large that no core adds it while renaming, and makes the code long */
};

static const uint8_t chains[] = {RAX, RCX, RDX, RBX, RBP, R8, R9, R10};

static void add_sum(struct snippet *snippet, uint8_t to, uint8_t from)
{
    size_t start = snippet->current->code.size;
    EMIT(snippet, "add r32, r32", .registers = {to, from});
    snippet_lengthen(snippet, start, FULL_RATE_LENGTH);
}

static void build_chains(struct core_point *point)
{
    for (unsigned i = 0; i < point->x; i++)
        add_sum(point->snippet, chains[i], BASE);
}

/* In the baseline the comparison reads another register. */
static void build_pairs(struct core_point *point)
{
    EMIT(point->snippet, "mov r32, imm32", .registers = {RAX}, .immediate = CONSTANT);
    EMIT(point->snippet, "cmp r32, imm32", .registers = {point->is_baseline ? RCX : RAX},
         .immediate = CONSTANT);
}

static void build_constants(struct core_point *point)
{
    EMIT(point->snippet, point->x <= INT8_MAX ? "add r64, imm8" : "add r64, imm32",
         .registers = {RAX}, .immediate = point->x);
}

const struct core_fact scheduling_facts[] = {
    {"parallel_chain_cycles", "cycles", METHOD_CURVE, build_chains,
     AXIS("chains", 0, 1, 2, 3, 4, 5, 6, 7, 8)},
    {"dependent_pair_penalty", "cycles", METHOD_EXCESS, build_pairs, ONE_POINT},
    {"constant_chain_cycles", "cycles", METHOD_CURVE, build_constants,
     AXIS("constant", 0, 1, 16, 64, 256, 512, 1024, 4096)},
    {0},
};
