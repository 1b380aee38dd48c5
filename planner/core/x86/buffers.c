/* The sizes of the core's buffers. Each iteration has a slow chain, and then instructions that each
 * hold an entry until the chain retires. While these fit, the next iteration's chain runs beside
 * this one. Once they do not, it must wait, and an iteration takes nearly twice as long.
 *
 * The chain is of square roots: unlike a cache miss, they always take the same time. */
#include "planner/core/x86/code.h"

enum {
    /* Long enough to outlast the dispatch of a whole buffer, and short enough for a scheduler. */
    CHAIN_LENGTH = 20,
    /* The chain frees its own entries one by one, which turns the step into a ramp. At the ramp's
     * middle, it holds this many. */
    CHAIN_ENTRIES = CHAIN_LENGTH / 4,
    /* Vector registers: */
    RESULT = 0,
    EARLIER_RESULT = 1,
    CHAIN = 2,
    LARGE = 3,
};

/* Each chain waits for the one before the last, so that at most two overlap. */
static void add_chain(struct snippet *snippet)
{
    struct pattern large = pattern_of_float(1e300L, ELEMENT_DOUBLE);
    snippet_set(snippet, (struct place){.file = FILE_VECTOR, .number = LARGE}, &large);
    EMIT(snippet, "vaddsd xmm, xmm, xmm", .registers = {CHAIN, EARLIER_RESULT, LARGE});
    EMIT(snippet, "vmovaps xmm, xmm", .registers = {EARLIER_RESULT, RESULT});
    for (unsigned i = 1; i <= CHAIN_LENGTH; i++)
        EMIT(snippet, "vsqrtsd xmm, xmm, xmm",
             .registers = {i < CHAIN_LENGTH ? CHAIN : RESULT, CHAIN, CHAIN});
}

static void fill(struct core_point *point, sequence *step, unsigned period, unsigned other_entries)
{
    code_add_memory(point->snippet);
    code_repeat(point, step, period, point->x - other_entries);
    add_chain(point->snippet);
}

/* The loop's branch and the chain's first two instructions take entries too. */
static void build_reorder_buffer(struct core_point *point)
{
    fill(point, code_mix, MIX_PERIOD, CHAIN_ENTRIES + 3);
}

static void write_integer(struct core_point *point, unsigned position)
{
    (void)position;
    EMIT(point->snippet, "lea r32, m [base+index]", .registers = {RCX},
         .address = {.shape = SHAPE_BASE | SHAPE_INDEX, .base = BASE, .index = OTHER_BASE});
}

/* The loop's count takes a register too. */
static void build_integer_registers(struct core_point *point)
{
    fill(point, write_integer, 1, 1);
}

static void write_vector(struct core_point *point, unsigned position)
{
    (void)position;
    EMIT(point->snippet, "vpaddd xmm, xmm, xmm", .registers = {4, 5, 6});
}

static void build_vector_registers(struct core_point *point)
{
    fill(point, write_vector, 1, CHAIN_ENTRIES + 1);
}

/* Into both register files, either of which may be smaller than the queue. */
static void load(struct core_point *point, unsigned position)
{
    if (position == 0)
        EMIT(point->snippet, "mov r32, m32", .registers = {RCX}, AT(BASE, 0));
    else
        EMIT(point->snippet, "vmovaps xmm, m128", .registers = {4}, AT(BASE, 16));
}

static void build_load_queue(struct core_point *point)
{
    fill(point, load, 3, 0);
}

static void store(struct core_point *point, unsigned position)
{
    code_store(point->snippet, 8, BASE, 8 * position);
}

static void build_store_queue(struct core_point *point)
{
    fill(point, store, LINE / 8, 0);
}

static void await_integer(struct core_point *point, unsigned position)
{
    (void)position;
    EMIT(point->snippet, "cmp r32, r32", .registers = {RAX, RCX});
}

static void build_integer_scheduler(struct core_point *point)
{
    fill(point, await_integer, 1, 0);
    EMIT(point->snippet, "vmovq r64, xmm", .registers = {RAX, RESULT});
}

static void await_vector(struct core_point *point, unsigned position)
{
    (void)position;
    EMIT(point->snippet, "vpaddd xmm, xmm, xmm", .registers = {4, RESULT, RESULT});
}

static void build_vector_scheduler(struct core_point *point)
{
    fill(point, await_vector, 1, 0);
}

static void await_address(struct core_point *point, unsigned position)
{
    (void)position;
    EMIT(point->snippet, "mov r32, m32", .registers = {RDX},
         AT(RAX, point->snippet->state.gprs[BASE]));
}

/* The register that masks the result holds 0. */
static void build_load_scheduler(struct core_point *point)
{
    fill(point, await_address, 1, 0);
    EMIT(point->snippet, "vmovq r64, xmm", .registers = {RAX, RESULT});
    EMIT(point->snippet, "and r32, r32", .registers = {RAX, RCX});
}

/* The slow chain is of integer multiplications here, so the vector side need only take the waiting
 * instructions off the front end's hands, and need not schedule them. */
static void build_vector_backlog(struct core_point *point)
{
    enum {
        MULTIPLICATIONS = 2 * CHAIN_LENGTH
    };
    struct snippet *snippet = point->snippet;
    code_repeat(point, await_vector, 1, point->x);
    EMIT(snippet, "mov r64, r64", .registers = {RCX, RDX});
    EMIT(snippet, "mov r64, r64", .registers = {RDX, RAX});
    for (unsigned i = 0; i < MULTIPLICATIONS; i++)
        EMIT(snippet, "imul r64, r64", .registers = {RCX, RCX});
    EMIT(snippet, "mov r64, r64", .registers = {RAX, RCX});
    EMIT(snippet, "vmovq xmm, r64", .registers = {RESULT, RAX});
}

#define KNEE(name, build, limit, ...)                                                              \
    {                                                                                              \
        name, "entries", METHOD_KNEE, build, AXIS("entries", 1, __VA_ARGS__), .parameter = 1.5,    \
                                                                              .ceiling = (limit),  \
    }
#define BUFFER(name, build, ...) KNEE(name, build, "reorder_buffer", __VA_ARGS__)

const struct core_fact buffer_facts[] = {
    KNEE("reorder_buffer", build_reorder_buffer, NULL, 32, 96, 144, 208, 288, 400, 560, 784, 1100),
    BUFFER("integer_registers", build_integer_registers, 16, 64, 96, 144, 208, 288, 400, 560),
    BUFFER("vector_registers", build_vector_registers, 16, 64, 96, 144, 208, 288, 400, 560),
    BUFFER("load_queue", build_load_queue, 16, 48, 64, 96, 144, 208, 288, 400, 560),
    BUFFER("store_queue", build_store_queue, 8, 32, 48, 68, 96, 144, 208),
    BUFFER("integer_scheduler", build_integer_scheduler, 8, 32, 48, 68, 96, 144, 208),
    BUFFER("vector_scheduler", build_vector_scheduler, 8, 32, 48, 68, 96, 144, 208),
    BUFFER("vector_backlog", build_vector_backlog, 8, 32, 48, 68, 96, 144, 208, 288),
    BUFFER("load_scheduler", build_load_scheduler, 8, 20, 32, 48, 68, 96, 144, 208),
    {0},
};
