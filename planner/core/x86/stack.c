/* Whether the front end keeps track of the stack pointer, and what it costs to read it then. */
#include "planner/core/x86/code.h"

enum {
    POPS = 64,
    WORD = 8,
};

/* By a register, since some cores fold constants at rename. It keeps the chain through rsp. */
static void rewind_stack(struct snippet *snippet)
{
    snippet->state.gprs[RBP] = POPS * WORD;
    snippet->unroll = POPS;
    snippet->traits |= JOB_KEEPS_UNROLL;
    snippet->current = &snippet->rewind;
    EMIT(snippet, "sub r64, r64", .registers = {RSP, RBP});
}

/* Without an engine, pops are a chain through rsp, as their parts are in the baseline. */
static void build_pops(struct core_point *point)
{
    struct snippet *snippet = point->snippet;
    code_add_memory(snippet);
    snippet->state.gprs[RBX] = WORD;
    if (point->is_baseline) {
        code_load(snippet, WORD, RSP, 0);
        EMIT(snippet, "add r64, r64", .registers = {RSP, RBX});
    } else {
        EMIT(snippet, "pop r64", .registers = {RAX});
    }
    rewind_stack(snippet);
}

static void build_read_after_pop(struct core_point *point)
{
    struct snippet *snippet = point->snippet;
    code_add_memory(snippet);
    EMIT(snippet, "pop r64", .registers = {RAX});
    EMIT(snippet, "cmp r64, r64", .registers = {point->is_baseline ? BASE : RSP, BASE});
    code_complete_group(point);
    rewind_stack(snippet);
}

static void build_syncs(struct core_point *point)
{
    struct snippet *snippet = point->snippet;
    code_add_memory(snippet);
    EMIT(snippet, "pop r64", .registers = {RAX});
    EMIT(snippet, "cmp r64, r64", .registers = {RSP, BASE});
    rewind_stack(snippet);
}

static void build_load_after_pop(struct core_point *point)
{
    struct snippet *snippet = point->snippet;
    code_add_memory(snippet);
    EMIT(snippet, "pop r64", .registers = {RAX});
    EMIT(snippet, "mov r32, m32", .registers = {RDX}, AT(point->is_baseline ? BASE : RSP, 0));
    code_complete_group(point);
    rewind_stack(snippet);
}

const struct core_fact stack_facts[] = {
    {"stack_engine", "boolean", METHOD_TEST, build_pops, ONE_POINT, .parameter = 0.5},
    {"stack_sync_takes_slot", "boolean", METHOD_TEST, build_read_after_pop, ONE_POINT,
     .parameter = (GROUP_SLOTS + 1.0) / GROUP_SLOTS},
    {"stack_sync_for_addresses", "boolean", METHOD_TEST, build_load_after_pop, ONE_POINT,
     .parameter = (GROUP_SLOTS + 1.0) / GROUP_SLOTS},
    {"stack_sync_interval", "cycles", METHOD_LEAST, build_syncs, ONE_POINT},
    {0},
};
