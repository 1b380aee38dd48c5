/* How long a value takes from a store to a load that reads it back. */
#include "planner/core/x86/code.h"

#include <sys/param.h>

/* The load names the address by another register, which keeps most cores from renaming it. */
static void add_trip(struct core_point *point, unsigned stored_at, unsigned loaded_at)
{
    const unsigned *sizes = point->fact->sizes;
    code_add_memory(point->snippet);
    code_use_vectors(point->snippet, 8 * MAX(sizes[0], sizes[1]));
    code_store(point->snippet, sizes[0], BASE, stored_at);
    code_load(point->snippet, sizes[1], OTHER_BASE, loaded_at);
}

static void build_at_offset(struct core_point *point)
{
    add_trip(point, 0, point->x);
}

static void build_both_at(struct core_point *point)
{
    add_trip(point, point->x, point->x);
}

/* Renaming can take no time at all, which shows only as what it adds to a slower chain. */
static void add_slow_link(struct snippet *snippet)
{
    code_add_memory(snippet);
    EMIT(snippet, "imul r64, r64", .registers = {RAX, RAX});
}

static void build_same_address(struct core_point *point)
{
    add_slow_link(point->snippet);
    if (point->is_baseline)
        return;
    code_store(point->snippet, 8, BASE, 0);
    code_load(point->snippet, 8, BASE, 0);
}

static void build_push_and_pop(struct core_point *point)
{
    add_slow_link(point->snippet);
    if (point->is_baseline)
        return;
    EMIT(point->snippet, "push r64", .registers = {RAX});
    EMIT(point->snippet, "pop r64", .registers = {RAX});
}

/* The baseline is a plain load, which no trip through the store queue can beat by much. */
static void build_renaming(struct core_point *point)
{
    struct snippet *snippet = point->snippet;
    code_add_memory(snippet);
    if (point->is_baseline) {
        EMIT(snippet, "mov r64, m64", .registers = {RAX}, AT(RAX, snippet->state.gprs[BASE]));
        return;
    }
    code_store(snippet, 8, BASE, 0);
    code_load(snippet, 8, BASE, 0);
}

/* The same, where the pointer steps on between the store and the load. */
static void build_moving_renaming(struct core_point *point)
{
    enum {
        TRIPS = 8,
        WORD = 8
    };
    struct snippet *snippet = point->snippet;
    if (point->is_baseline) {
        build_renaming(point);
        return;
    }
    code_add_memory(snippet);
    code_store(snippet, WORD, BASE, WORD);
    EMIT(snippet, "add r64, imm8", .registers = {BASE}, .immediate = WORD);
    code_load(snippet, WORD, BASE, 0);
    snippet->unroll = TRIPS;
    snippet->traits |= JOB_KEEPS_UNROLL;
    snippet->current = &snippet->rewind;
    EMIT(snippet, "mov r64, r64", .registers = {BASE, OTHER_BASE});
}

/* The same, relative to the instruction pointer, so that each copy has its own displacement. */
static void build_relative_renaming(struct core_point *point)
{
    enum {
        TRIPS = 64,
        MOVE_SIZE = 7
    };
    struct snippet *snippet = point->snippet;
    if (point->is_baseline) {
        build_renaming(point);
        return;
    }
    code_add_memory(snippet);
    for (unsigned i = 0; i < 2 * TRIPS; i++) {
        uint64_t next = snippet->state.code_address + snippet->body.code.size + MOVE_SIZE;
        EMIT(snippet, i % 2 ? "mov r64, m64" : "mov m64, r64",
             .address = {SHAPE_RIP | SHAPE_DISP32,
                         .displacement = (int32_t)(snippet->state.gprs[BASE] - next)});
    }
    snippet->copies = TRIPS;
    snippet->unroll = 1;
}

/* The address register is written anew each time, so that no core renames the trip. */
static void build_update(struct core_point *point)
{
    code_add_memory(point->snippet);
    EMIT(point->snippet, "lea r64, m [base+index]", .registers = {OTHER_BASE},
         .address = {SHAPE_BASE | SHAPE_INDEX, BASE, RDX});
    EMIT(point->snippet, "add m32, r32", .registers = {RCX}, AT(OTHER_BASE, 0));
}

/* Nothing waits for the loads, and each has a line of its own. */
static void build_independent_failures(struct core_point *point)
{
    struct snippet *snippet = point->snippet;
    code_add_memory(snippet);
    snippet->copies = 4;
    for (unsigned i = 0; i < snippet->copies; i++) {
        code_store(snippet, 4, BASE, i * LINE);
        EMIT(snippet, "mov r64, m64", .registers = {RDX}, AT(BASE, i * LINE));
    }
}

/* A chain of loads, each after a store of the last one's result to the same place in another page.
 */
static void build_aliasing(struct core_point *point)
{
    struct snippet *snippet = point->snippet;
    code_add_memory(snippet);
    code_store(snippet, 8, BASE, STATE_PAGE + (point->is_baseline ? 4 * LINE : 0));
    EMIT(snippet, "mov r64, m64", .registers = {RAX}, AT(RAX, snippet->state.gprs[BASE]));
}

#define TRIP(name, method, build, stored, loaded, ...)                                             \
    {                                                                                              \
        name, "cycles", method, build, AXIS("bytes of offset", 0, __VA_ARGS__),                    \
            .sizes = {stored, loaded},                                                             \
    }
#define BY_SIZE(stored, loaded)                                                                    \
    TRIP("store_forwarding_" #stored "_to_" #loaded, METHOD_LEAST, build_at_offset, stored,        \
         loaded, 0)

const struct core_fact forwarding_facts[] = {
    /* No core renames a load from the middle of a store. */
    TRIP("store_forwarding", METHOD_LEAST, build_at_offset, 8, 4, 4),
    TRIP("store_forwarding_inside", METHOD_GREATEST, build_at_offset, 8, 2, 1, 2, 3, 4, 5, 6),
    TRIP("store_forwarding_failure", METHOD_LEAST, build_at_offset, 8, 8, 1, 4, 7),
    TRIP("store_forwarding_vector_inside", METHOD_GREATEST, build_at_offset, 32, 16, 1, 4, 8, 12,
         16),
    TRIP("store_forwarding_vector_failure", METHOD_LEAST, build_at_offset, 16, 16, 8),
    TRIP("store_forwarding_misaligned", METHOD_GREATEST, build_both_at, 8, 8, 1, 12, 28),
    TRIP("store_forwarding_across_line", METHOD_LEAST, build_both_at, 8, 8, LINE - 4),
    BY_SIZE(1, 1),
    BY_SIZE(2, 2),
    BY_SIZE(4, 4),
    BY_SIZE(8, 8),
    BY_SIZE(8, 1),
    BY_SIZE(8, 4),
    BY_SIZE(1, 4),
    BY_SIZE(4, 8),
    BY_SIZE(16, 16),
    BY_SIZE(32, 32),
    BY_SIZE(64, 64),
    BY_SIZE(32, 16),
    BY_SIZE(16, 32),
    {"memory_renaming", "boolean", METHOD_TEST, build_renaming, ONE_POINT, .parameter = 0.25},
    {"memory_renaming_relative", "boolean", METHOD_TEST, build_relative_renaming, ONE_POINT,
     .parameter = 0.25},
    {"memory_renaming_moving", "boolean", METHOD_TEST, build_moving_renaming, ONE_POINT,
     .parameter = 0.25},
    {"store_forwarding_failure_interval", "cycles", METHOD_LEAST, build_independent_failures,
     ONE_POINT},
    {"store_forwarding_update", "cycles", METHOD_LEAST, build_update, ONE_POINT},
    {"page_aliasing_penalty", "cycles", METHOD_EXCESS, build_aliasing, ONE_POINT},
    {"store_forwarding_same_address", "cycles", METHOD_EXCESS, build_same_address, ONE_POINT},
    {"store_forwarding_push_pop", "cycles", METHOD_EXCESS, build_push_and_pop, ONE_POINT},
    {0},
};
