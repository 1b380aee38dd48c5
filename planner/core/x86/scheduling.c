/* What a real scheduler loses when the integer ports are busy and uops wait for each other. */
#include "planner/core/x86/code.h"

enum {
    CONSTANT = 1000, /* makes the code long enough for the front end */
};

static void add_constant(struct snippet *snippet, uint8_t to)
{
    EMIT(snippet, "mov r32, imm32", .registers = {to}, .immediate = CONSTANT);
}

static void add_comparison(struct snippet *snippet, uint8_t from)
{
    EMIT(snippet, "cmp r32, imm32", .registers = {from}, .immediate = CONSTANT);
}

/* x results, and then a comparison of each. At 0 it is of another register. */
static void build_pairs(struct core_point *point)
{
    static const uint8_t results[] = {RAX, RCX, RDX, RBX, RBP, RSI, RDI, R8, R9, R10, R11};
    unsigned pairs = point->snippet->copies = point->x > 0 ? point->x : 1;
    for (unsigned i = 0; i < pairs; i++)
        add_constant(point->snippet, results[i]);
    for (unsigned i = 0; i < pairs; i++)
        add_comparison(point->snippet, point->x > 0 ? results[i] : RCX);
}

/* A further uop makes the ports the limit. */
static void build_loaded_pair(struct core_point *point)
{
    struct snippet *snippet = point->snippet;
    code_add_memory(snippet);
    EMIT(snippet, "mov r32, m32", .registers = {RAX}, AT(BASE, CONSTANT));
    EMIT(snippet, "xor r32, imm32", .registers = {RAX}, .immediate = CONSTANT);
    add_comparison(snippet, point->x == 0 ? RCX : RAX);
    add_constant(snippet, RDX);
}

/* A pair, and a third uop that waits for its second. */
static void build_later_link(struct core_point *point)
{
    add_constant(point->snippet, RAX);
    EMIT(point->snippet, "xor r32, imm32", .registers = {RAX}, .immediate = CONSTANT);
    add_comparison(point->snippet, point->x == 0 ? RCX : RAX);
}

/* Enough quick uops that no core's multiplier is the limit. */
static void build_mixed_latencies(struct core_point *point)
{
    enum {
        QUICK_UOPS = 5
    };
    if (point->x == 0)
        add_constant(point->snippet, RAX);
    else
        EMIT(point->snippet, "imul r32, r32, imm32", .registers = {RAX, RCX},
             .immediate = CONSTANT);
    for (int i = 0; i < QUICK_UOPS; i++)
        add_constant(point->snippet, RDX);
}

static void build_vector_zeroing(struct core_point *point)
{
    EMIT(point->snippet, "xorps xmm, xmm", .registers = {0, 0});
    snippet_lengthen(point->snippet, 0, FULL_RATE_LENGTH);
}

static void build_constants(struct core_point *point)
{
    EMIT(point->snippet, point->x <= INT8_MAX ? "add r64, imm8" : "add r64, imm32",
         .registers = {RAX}, .immediate = point->x);
}

const struct core_fact scheduling_facts[] = {
    {"dependent_pair_cycles", "cycles", METHOD_CURVE, build_pairs,
     AXIS("instructions apart", 0, 0, 1, 2, 4, 6, 8, 11)},
    {"loaded_pair_cycles", "cycles", METHOD_CURVE, build_loaded_pair, WITHOUT_AND_WITH},
    {"later_link_cycles", "cycles", METHOD_CURVE, build_later_link, WITHOUT_AND_WITH},
    {"mixed_latency_cycles", "cycles", METHOD_CURVE, build_mixed_latencies, WITHOUT_AND_WITH},
    {"constant_chain_cycles", "cycles", METHOD_CURVE, build_constants,
     AXIS("constant", 0, 1, 16, 64, 256, 512, 1024, 4096)},
    {"vector_dispatch_width", "per cycle", METHOD_RATE, build_vector_zeroing, ONE_POINT},
    {0},
};
