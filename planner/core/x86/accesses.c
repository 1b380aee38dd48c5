/* How many loads and stores the core does in a cycle, when all hit the first-level cache. */
#include "planner/core/x86/code.h"

enum {
    ACCESSES = 8,
    SCATTERED_STORES = 32, /* more lines than a core gathers writes for */
    WORD = 8,
};

/* x bytes apart. Which distances avoid bank conflicts differs from core to core. */
static void build_loads(struct core_point *point)
{
    code_add_memory(point->snippet);
    point->snippet->copies = ACCESSES;
    for (unsigned i = 0; i < ACCESSES; i++)
        code_load(point->snippet, point->fact->sizes[0], BASE, i * point->x);
}

static void build_stores(struct core_point *point)
{
    code_add_memory(point->snippet);
    point->snippet->copies = point->x > LINE ? SCATTERED_STORES : ACCESSES;
    for (unsigned i = 0; i < point->snippet->copies; i++)
        code_store(point->snippet, point->fact->sizes[0], BASE, i * point->x);
}

/* x of each 30 are stores, evenly spread. They have a line to themselves, and an address of
 * the fact's shape. */
static void build_both(struct core_point *point)
{
    struct snippet *snippet = point->snippet;
    code_add_memory(snippet);
    snippet->copies = 30;
    unsigned stores = 0;
    for (unsigned i = 0; i < snippet->copies; i++) {
        if (stores * snippet->copies < i * point->x + point->x)
            EMIT(snippet, "mov m64, r64",
                 .address = {(uint8_t)point->fact->sizes[0], BASE, RCX,
                             (int32_t)(LINE + stores++ * WORD % LINE)});
        else
            EMIT(snippet, "mov r64, m64", .registers = {RDX}, AT(BASE, (i - stores) * WORD % LINE));
    }
}

static void build_vector_copies(struct core_point *point)
{
    code_add_memory(point->snippet);
    point->snippet->copies = ACCESSES;
    for (unsigned i = 0; i < ACCESSES / 2; i++) {
        code_load(point->snippet, 16, BASE, 16 * i);
        code_store(point->snippet, 16, BASE, 4 * LINE + 16 * i);
    }
}

/* Two streams added into a third, four vectors at a time as compilers unroll it. At 0 nothing
 * is stored. */
static void build_streams(struct core_point *point)
{
    enum {
        VECTORS = 4,
        SIZE = 16,
        STEPS = 16,
        APART = 21 * LINE
    };
    struct snippet *snippet = point->snippet;
    code_add_memory(snippet);
    for (unsigned i = 0; i < 2 * VECTORS; i++)
        EMIT(snippet, "movups xmm, m128", .registers = {(uint8_t)i},
             AT(BASE, i / VECTORS * APART + i % VECTORS * SIZE));
    for (unsigned i = 0; i < VECTORS; i++)
        EMIT(snippet, "addps xmm, xmm", .registers = {(uint8_t)i, (uint8_t)(i + VECTORS)});
    for (unsigned i = 0; i < VECTORS && point->x > 0; i++)
        EMIT(snippet, "movups m128, xmm", .registers = {(uint8_t)i},
             AT(BASE, 2 * APART + i * SIZE));
    EMIT(snippet, "add r64, imm8", .registers = {BASE}, .immediate = (int64_t)VECTORS * SIZE);
    snippet->copies = VECTORS;
    snippet->unroll = STEPS;
    snippet->traits |= JOB_KEEPS_UNROLL;
    snippet->current = &snippet->rewind;
    EMIT(snippet, "mov r64, r64", .registers = {BASE, OTHER_BASE});
}

/* Pairs of stores to the two ends of a block of x bytes, each pair in another block. */
static void build_store_pairs(struct core_point *point)
{
    const unsigned block_distance = 4 * LINE;
    code_add_memory(point->snippet);
    point->snippet->copies = SCATTERED_STORES;
    for (unsigned i = 0; i < SCATTERED_STORES; i++)
        code_store(point->snippet, WORD, BASE, i / 2 * block_distance + i % 2 * (point->x - WORD));
}

static void build_lines_in_turn(struct core_point *point)
{
    code_add_memory(point->snippet);
    point->snippet->copies = SCATTERED_STORES;
    for (unsigned i = 0; i < SCATTERED_STORES; i++)
        code_store(point->snippet, WORD, BASE, i % point->x * (LINE + WORD));
}

#define ACCESS_RATE(name, build, size, ...)                                                        \
    {                                                                                              \
        name, "per cycle", METHOD_RATE, build, AXIS("bytes apart", 0, __VA_ARGS__),                \
            .sizes = {size},                                                                       \
    }

const struct core_fact access_facts[] = {
    ACCESS_RATE("loads_per_cycle", build_loads, WORD, WORD, LINE + WORD),
    ACCESS_RATE("stores_per_cycle", build_stores, WORD, 0, WORD),
    {"accesses_per_cycle", "per cycle", METHOD_RATE, build_both,
     AXIS("stores in 30", 0, 10, 12, 15), .sizes = {SHAPE_BASE}},
    {"indexed_accesses_per_cycle", "per cycle", METHOD_RATE, build_both,
     AXIS("stores in 30", 0, 10, 12, 15), .sizes = {SHAPE_BASE | SHAPE_INDEX | SHAPE_DISP8}},
    {"vector_accesses_per_cycle", "per cycle", METHOD_RATE, build_vector_copies, ONE_POINT},
    {"streaming_store_cycles", "cycles", METHOD_CURVE, build_streams, WITHOUT_AND_WITH},
    ACCESS_RATE("scattered_stores_per_cycle", build_stores, WORD, LINE + WORD),
    {"store_line_cycles", "cycles", METHOD_CURVE, build_lines_in_turn,
     AXIS("lines in turn", 0, 2, 4, 8, 16, 32)},
    {"store_commit_block", "bytes", METHOD_KNEE, build_store_pairs,
     AXIS("bytes", 0, 16, 32, 64, 128, 256), .parameter = 1.2,
     .if_flat = "stores commit as fast wherever they are"},
    ACCESS_RATE("vector_loads_per_cycle_128", build_loads, 16, 16),
    ACCESS_RATE("vector_loads_per_cycle_256", build_loads, 32, 32),
    ACCESS_RATE("vector_loads_per_cycle_512", build_loads, 64, 64),
    ACCESS_RATE("vector_stores_per_cycle_128", build_stores, 16, 16),
    ACCESS_RATE("vector_stores_per_cycle_256", build_stores, 32, 32),
    ACCESS_RATE("vector_stores_per_cycle_512", build_stores, 64, 64),
    {0},
};
