#include "reports/analysis/x86/passes.h"

#include <string.h>

static size_t start_of(const struct trace *trace, size_t pass)
{
    return pass == 0 ? 0 : trace->pass_ends.items[pass - 1];
}

static size_t length_of(const struct trace *trace, size_t pass)
{
    return trace->pass_ends.items[pass] - start_of(trace, pass);
}

/* The last branch may leave the loop, or the pass be in another copy of the code. */
static bool take_one_path(const struct trace *trace, size_t left, size_t right)
{
    if (length_of(trace, left) != length_of(trace, right))
        return false;
    const struct trace_step *lefts = trace->steps.items + start_of(trace, left);
    const struct trace_step *rights = trace->steps.items + start_of(trace, right);
    for (size_t i = 0; i < length_of(trace, left); i++)
        if (lefts[i].is_taken != rights[i].is_taken || lefts[i].size != rights[i].size)
            return false;
    return true;
}

void passes_choose(const struct trace *trace, struct steady_passes *passes)
{
    *passes =
        (struct steady_passes){{trace->steps.items}, .count = 1, .length = trace->steps.count};
    size_t most = 0;
    for (size_t last = trace->pass_ends.count; last-- > most;) {
        struct steady_passes found = {.length = length_of(trace, last)};
        size_t alike = 0;
        for (size_t pass = last + 1; pass-- > 0;) {
            if (!take_one_path(trace, pass, last) || alike++ >= PASSES_COMPARED)
                continue;
            found.steps[found.count] = trace->steps.items + start_of(trace, pass);
            found.numbers[found.count++] = pass;
        }
        if (alike > most) {
            most = alike;
            *passes = found;
        }
    }
}

static void place(const struct steady_passes *passes, size_t position, bool is_store,
                  struct access *access)
{
    for (size_t i = 0; i < passes->count && access->size > 0; i++) {
        const struct trace_step *step = &passes->steps[i][position];
        uint64_t address = is_store ? step->store : step->load;
        if (i == 0) {
            access->address = address;
            continue;
        }
        int64_t moved = (int64_t)(access->address - address);
        int64_t apart = (int64_t)(passes->numbers[0] - passes->numbers[i]);
        access->stride = i == 1 ? moved / apart : access->stride;
        access->is_erratic |= (uint64_t)access->stride * (uint64_t)apart != (uint64_t)moved;
    }
}

void passes_place_accesses(const struct steady_passes *passes, size_t position,
                           struct loop_instruction *instruction)
{
    place(passes, position, false, &instruction->load);
    place(passes, position, true, &instruction->store);
}

void passes_mark_loop_ends(const struct steady_passes *passes,
                           struct loop_instruction *instructions)
{
    enum {
        PLACES = 251,
        SHORTEST_LOOP = 8
    };
    struct run {
        uint64_t address;
        uint32_t length, start; /* its own executions; the taken branches before the first */
        bool is_taken;
    } runs[PLACES];
    if (passes->length < (size_t)SHORTEST_LOOP * 2)
        return;
    memset(runs, 0, sizeof runs);
    uint32_t taken = 0;
    for (size_t i = 0; i < passes->length; i++) {
        const struct trace_step *step = &passes->steps[0][i];
        struct run *run = &runs[step->address % PLACES];
        bool is_known = run->address == step->address;
        if (is_known && run->is_taken != step->is_taken && run->length >= SHORTEST_LOOP)
            instructions[i].ended_run = taken - run->start;
        if (!is_known || run->is_taken != step->is_taken)
            *run = (struct run){step->address, 0, taken, step->is_taken};
        run->length++;
        taken += step->is_taken;
    }
}
