/* Empties a run's queue with a worker on each core of this process's share. */
#pragma once

#include "collector/core_share.h"
#include "collector/meter_choice.h"
#include "collector/noise.h"

#include <stdatomic.h>

struct collection {
    int64_t run_id;
    const struct meter_choice *meter;
    const cpu_set_t *cpus;    /* NULL for all that this process may use */
    size_t worker_limit;      /* 0 for no limit */
    struct core_share *share; /* outlasts the collection, so that the cores stay ours meanwhile */
    /* Carries the budget for waiting from one collection of a run to the next. May be NULL. */
    struct patience *patience;
    /* When this becomes true the workers store what they have and stop. */
    const atomic_bool *is_interrupted;
    /* Called a few times a second, unless NULL. `total` counts the jobs left at the start. */
    void (*report_progress)(void *context, int64_t finished, int64_t total);
    void *context;
};

/* Returns when no job of the run is pending or running, or on an interrupt. Refuses a run that was
 * planned for another kind of core. A database in memory gets one worker. */
bool collector_run(struct database *database, const struct collection *collection,
                   struct error *error);
