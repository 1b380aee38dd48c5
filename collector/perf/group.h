/* Counters that the kernel schedules and reads as one. Functions return 0 or an errno. */
#pragma once

#include "collector/perf/request.h"

#include <linux/perf_event.h>
#include <stddef.h>

struct counter_group {
    counter_set members;
    counter_set switches;          /* the member that counts context switches, if any */
    int descriptors[MAX_COUNTERS]; /* the leader first */
    size_t descriptor_count;
};

struct group_reading {
    uint64_t time_enabled, time_running;
    uint64_t values[MAX_COUNTERS]; /* by counter; those of other groups are left alone */
};

/* The attributes of a stopped event that counts the calling thread. */
struct perf_event_attr counter_attributes(const struct counter *counter);
/* A breakpoint traps on every hit, which spoils any time or count that is taken beside it. */
bool counter_is_intrusive(const struct counter *counter);

/* Opens it stopped, or leaves nothing open. */
int counter_group_open(struct counter_group *group, const struct counter *counters,
                       counter_set members);
int counter_group_start(const struct counter_group *group);
int counter_group_stop(const struct counter_group *group);
/* EBUSY if the kernel could not put the group on the PMU. */
int counter_group_read(const struct counter_group *group, struct group_reading *reading);
void counter_group_close(struct counter_group *group);
/* Whether the group counted all the time between two readings. A scaled count is only a guess. */
enum rejection counter_group_coverage(const struct group_reading *before,
                                      const struct group_reading *after);
/* Opens, starts and reads the group, because one that opens may still never run: that is EBUSY. */
int counter_group_try(const struct counter *counters, counter_set members);
