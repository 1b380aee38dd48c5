/* What to count and in which groups: plain data, settled by the worker and sent with each job. */
#pragma once

#include "schema/sample.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    MAX_GROUPS = 40,
};

/* What a counter's reading decides, besides being stored. */
enum counter_duty {
    DUTY_NONE,
    DUTY_CYCLES,
    DUTY_INSTRUCTIONS,
    DUTY_CACHE_MISSES,
    DUTY_TLB_MISSES,
    DUTY_BRANCH_MISSES,
};

/* The fields of perf_event_attr that choose an event. */
struct counter {
    uint64_t config, config1, config2; /* the last two are a breakpoint's address and length */
    uint32_t type;
    uint8_t breakpoint_type;
    uint8_t duty;      /* enum counter_duty */
    bool needs_kernel; /* it happens only in kernel mode, and would read 0 in user mode */
};

/* Bit i stands for counters[i]. */
typedef uint64_t counter_set;

#define COUNTER_BIT(index) ((counter_set)1 << (index))

/* Advances `*index` to the first member that is not below it. False if there is none. */
static inline bool counter_set_next(counter_set set, size_t *index)
{
    counter_set rest = set >> *index;
    if (rest)
        *index += (size_t)__builtin_ctzll(rest);
    return rest != 0;
}

/* A sample runs the loop once for each pass. The groups of a pass are neighbours here, and take
 * turns from sample to sample: they differ only in their validation events. */
struct counter_schedule {
    counter_set groups[MAX_GROUPS];
    uint8_t passes[MAX_GROUPS];
    uint32_t group_count;
};

static inline size_t counter_schedule_passes(const struct counter_schedule *schedule)
{
    return schedule->group_count > 0 ? schedule->passes[schedule->group_count - 1] + 1U : 0;
}

struct counter_request {
    uint32_t count;
    struct counter counters[MAX_COUNTERS];
    struct counter_schedule plain, with_ports;
};
