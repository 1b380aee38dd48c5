/* What branches cost when they are taken, and when they are mispredicted. */
#include "planner/core/x86/code.h"

enum {
    /* In an iteration, so that the share that is mispredicted is a half to within 1%. */
    RANDOM_BRANCHES = 1 << 15,
    /* With fewer, the wait for the loop's own taken branch adds to the penalty. */
    BRANCHES_IN_LOOP = 16,
    /* Few enough for a predictor's fastest level, and enough to even out how it pairs them. */
    JUMPS = 96,
};

/* A branch on the top bit of a linear congruential generator, or in the baseline on no bit. The
 * clock seeds it, because a predictor would learn a sequence that came again in every sample. */
static void build_mispredict(struct core_point *point)
{
    enum {
        MULTIPLIER = R8,
        INCREMENT = R9,
        MASK = R10
    };
    struct snippet *snippet = point->snippet;
    code_move(snippet, 1 + point->is_baseline);
    snippet->state.gprs[MULTIPLIER] = 0x5851f42d4c957f2d;
    snippet->state.gprs[INCREMENT] = 0x14057b7ef767814f;
    snippet->state.gprs[MASK] = point->is_baseline ? 0 : 1ULL << 63;
    snippet->current = &snippet->setup;
    EMIT(snippet, "rdtsc", .immediate = 0);
    snippet->current = &snippet->body;

    size_t loop = code_begin_loop(snippet, RCX, RANDOM_BRANCHES / BRANCHES_IN_LOOP);
    for (unsigned i = 0; i < BRANCHES_IN_LOOP; i++) {
        /* Sixteen bytes, so that no branch touches a 32-byte boundary. */
        const int skipped_bytes = 4;
        EMIT(snippet, "imul r64, r64", .registers = {RAX, MULTIPLIER});
        EMIT(snippet, "add r64, r64", .registers = {RAX, INCREMENT});
        EMIT(snippet, "test r64, r64", .registers = {RAX, MASK});
        EMIT(snippet, "jnz rel8", .immediate = skipped_bytes);
        EMIT(snippet, "lea r64, m [base+disp8]", .registers = {RDX}, AT(MASK, 1));
    }
    code_end_loop(snippet, RCX, loop);
    snippet->copies = RANDOM_BRANCHES / 2;
    snippet->traits |= JOB_UNTIMED_SETUP;
}

static void jump(struct core_point *point, unsigned position)
{
    (void)position;
    code_branch(point->snippet, "jmp rel32", point->x);
    code_pad(point->snippet, point->x);
}

/* Jumps x bytes apart, of which the loop's own branch is the last. */
static void build_jumps(struct core_point *point)
{
    code_move(point->snippet, point->x);
    code_repeat(point, jump, 1, JUMPS - 1);
    point->scale /= JUMPS;
}

static void build_inner_loop(struct core_point *point)
{
    code_move(point->snippet, FIRST_PLACE_OF_INNER_LOOPS + point->x / 16);
    code_end_loop(point->snippet, RCX, code_begin_loop(point->snippet, RCX, point->x));
}

const struct core_fact branch_facts[] = {
    {"mispredict_penalty", "cycles", METHOD_EXCESS, build_mispredict, ONE_POINT},
    {"taken_branches_per_cycle", "per cycle", METHOD_RATE, build_jumps,
     AXIS("bytes apart", 0, 16, 32, 64)},
    {"inner_loop_cycles", "cycles", METHOD_CURVE, build_inner_loop,
     AXIS("passes", 0, 16, 32, 48, 64, 96, 128, 192, 256, 512, 1024)},
    {0},
};
