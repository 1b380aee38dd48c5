/* How the front end's rate depends on the shape of the code: curves for the predictor. */
#include "planner/core/x86/code.h"

#include <assert.h>

enum {
    LOOP_SLOTS = 480,
};

/* Short, and needs no port on any core. */
static void add_zeroing(struct snippet *snippet, unsigned position, size_t length)
{
    static const uint8_t registers[] = {RAX, RCX, RDX, RBX};
    uint8_t number = registers[position % COUNT_OF(registers)];
    size_t start = snippet->current->code.size;
    EMIT(snippet, "xor r32, r32", .registers = {number, number});
    snippet_lengthen(snippet, start, length);
}

static void build_line(struct core_point *point)
{
    assert(point->x > 0);
    for (unsigned i = 0; i < point->x; i++)
        add_zeroing(point->snippet, i, (i + 1) * LINE / point->x - i * LINE / point->x);
    point->snippet->unroll = LOOP_SLOTS / point->x;
    point->snippet->traits |= JOB_KEEPS_UNROLL;
}

/* The job's own count and branch are the last slot, and all fits in one line. */
static void build_loop(struct core_point *point)
{
    code_move(point->snippet, FIRST_PLACE_OF_LOOPS + point->x);
    for (unsigned i = 0; i + 1 < point->x; i++)
        add_zeroing(point->snippet, i, 0);
    point->snippet->unroll = 1;
    point->snippet->traits |= JOB_KEEPS_UNROLL;
}

/* The same, where x slots end one line and the branch begins the next. */
static void build_split_loop(struct core_point *point)
{
    struct snippet *snippet = point->snippet;
    code_move(snippet, FIRST_PLACE_OF_SPLIT_LOOPS + point->x);
    for (unsigned i = 0; i < point->x; i++)
        add_zeroing(snippet, i, 0);
    snippet->state.code_address += LINE - snippet->body.code.size;
    snippet->unroll = 1;
    snippet->traits |= JOB_KEEPS_UNROLL;
}

/* Four bytes each, where the baseline has a register for the immediate. */
static void build_two_constants(struct core_point *point)
{
    struct snippet *snippet = point->snippet;
    code_add_memory(snippet);
    EMIT(snippet, point->is_baseline ? "cmp m32, r32" : "cmp m32, imm8", .registers = {RBP},
         AT(BASE, 8));
    snippet_lengthen(snippet, 0, 4);
}

const struct core_fact loop_facts[] = {
    {"two_constants_take_entry", "boolean", METHOD_TEST, build_two_constants, ONE_POINT,
     .parameter = 1.25},
    {"line_cycles", "cycles", METHOD_CURVE, build_line,
     AXIS("instructions in 64 bytes", 0, 12, 13, 14, 15, 16, 17, 18, 19, 20, 22, 24, 25, 26, 28, 30,
          32)},
    {"loop_cycles", "cycles", METHOD_CURVE, build_loop,
     AXIS("slots", 0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,
          23, 24, 25, 26, 27, 28)},
    {"split_loop_cycles", "cycles", METHOD_CURVE, build_split_loop,
     AXIS("slots in the first line", 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 16, 18, 20,
          22, 24)},
    {0},
};
