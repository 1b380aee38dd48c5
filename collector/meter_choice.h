/* Which meter a run uses and which events it reads, settled before any job runs. */
#pragma once

#include "collector/cores.h"
#include "collector/meter.h"
#include "collector/perf/setup.h"
#include "schema/job.h"

struct meter_choice {
    const char *name; /* as `runs.meter` and --meter spell it */
    char reason[512];
    struct meter_request request;
    struct counter_plan plan;
};

/* `wanted` is a meter's name or "auto", and `events` are the user's, or NULL. Fails, naming the
 * cause and the remedy, if these cores do not have the meter or cannot count one of the events. */
bool meter_choose(struct meter_choice *choice, const char *wanted, const text_list *events,
                  const struct core_group *group, struct error *error);
/* The same for the calling thread's core, with a set-up that is already open. */
bool meter_choose_here(struct meter_choice *choice, const char *wanted, const text_list *events,
                       const struct counter_setup *setup, struct error *error);
/* Where to try what fits. The NMI watchdog holds a counter, but not on `nohz_full` cores, and what
 * fits beside it fits on all. */
int meter_trial_cpu(const struct core_group *group);
/* Opens the set-up of the group's cores, with the user's table if OPSWEEP_COUNTERS names one. */
bool meter_open_setup(struct counter_setup *setup, const struct core_group *group,
                      struct error *error);
