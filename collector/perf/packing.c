#include "collector/perf/packing.h"

#include "collector/perf/diagnosis.h"
#include "collector/perf/group.h"

/* Sets of counters, each of which fits the PMU. */
struct bins {
    counter_set sets[MAX_COUNTERS + 1];
    size_t count;
};

static counter_set with_duty(const struct counter_request *request, enum counter_duty first,
                             enum counter_duty last)
{
    counter_set set = 0;
    for (size_t i = 0; i < request->count; i++)
        if (request->counters[i].duty >= first && request->counters[i].duty <= last)
            set |= COUNTER_BIT(i);
    return set;
}

static bool is_intrusive(const struct counter *counters, counter_set set)
{
    return counter_is_intrusive(&counters[__builtin_ctzll(set)]);
}

/* Puts a counter in the first bin that takes it, or else in a new one that starts as `base`.
 * Returns 0, or the errno of that last try. */
static int place(const struct counter *counters, size_t index, counter_set base, struct bins *bins)
{
    counter_set added = COUNTER_BIT(index);
    for (size_t i = 0; i < bins->count; i++) {
        if (is_intrusive(counters, bins->sets[i]) == is_intrusive(counters, added) &&
            counter_group_try(counters, bins->sets[i] | added) == 0) {
            bins->sets[i] |= added;
            return 0;
        }
    }
    int failure = counter_group_try(counters, base | added);
    if (!failure)
        bins->sets[bins->count++] = base | added;
    return failure;
}

/* Adds the groups of one pass. Returns the rotating counters that found room in them. */
static counter_set add_pass(const struct counter *counters, counter_set fixed, counter_set rotating,
                            size_t pass, struct counter_schedule *schedule)
{
    struct bins turns = {.sets = {fixed}, .count = 1};
    counter_set placed = 0;
    rotating = is_intrusive(counters, fixed) ? 0 : rotating;
    for (size_t i = 0; counter_set_next(rotating, &i); i++)
        if (place(counters, i, fixed, &turns) == 0)
            placed |= COUNTER_BIT(i);
    for (size_t i = 0; i < turns.count; i++, schedule->group_count++) {
        if (schedule->group_count < MAX_GROUPS) {
            schedule->groups[schedule->group_count] = turns.sets[i];
            schedule->passes[schedule->group_count] = (uint8_t)pass;
        }
    }
    return placed;
}

/* As a job will. Stopped groups hold no counters, but do hold descriptors and breakpoints. */
static int open_together(const struct counter *counters, const struct counter_schedule *schedule)
{
    struct counter_group groups[MAX_GROUPS];
    size_t count = 0;
    int failure = 0;
    for (; count < schedule->group_count && !failure; count++)
        failure = counter_group_open(&groups[count], counters, schedule->groups[count]);
    while (count > 0)
        counter_group_close(&groups[--count]);
    return failure;
}

bool packing_schedule(const struct counter_request *request, counter_set measured,
                      struct counter_schedule *schedule, struct error *error)
{
    const struct counter *counters = request->counters;
    counter_set instructions = with_duty(request, DUTY_INSTRUCTIONS, DUTY_INSTRUCTIONS);
    counter_set rotating = with_duty(request, DUTY_CACHE_MISSES, DUTY_BRANCH_MISSES) & ~measured;
    measured = (measured | with_duty(request, DUTY_CYCLES, DUTY_CYCLES)) & ~instructions;
    struct bins passes = {0};
    for (size_t i = 0; counter_set_next(measured, &i); i++) {
        counter_set base = counter_is_intrusive(&counters[i]) ? 0 : instructions;
        int failure = place(counters, i, base, &passes);
        if (failure)
            return diagnose_counters(failure, error);
    }
    *schedule = (struct counter_schedule){0};
    counter_set left_out = rotating;
    for (size_t i = 0; i < passes.count; i++)
        left_out &= ~add_pass(counters, passes.sets[i], rotating, i, schedule);
    if (left_out && instructions)
        add_pass(counters, instructions, left_out, passes.count, schedule);
    if (schedule->group_count > MAX_GROUPS)
        return error_set(error, "these events need more than %d counter groups; ask for fewer",
                         MAX_GROUPS);
    int failure = open_together(counters, schedule);
    return !failure || diagnose_counters(failure, error);
}
