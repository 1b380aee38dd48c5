/* A thread, pinned to one core, that measures a run's jobs until none is left. */
#pragma once

#include "collector/meter_choice.h"
#include "collector/noise.h"

#include <stdatomic.h>

/* What the workers of one collection share. */
struct crew {
    int64_t run_id;
    const struct meter_choice *meter;
    unsigned width; /* of the CPU, or 0 */
    const atomic_bool *is_interrupted;
    atomic_bool must_stop; /* one of them failed or lost its core */
    atomic_llong finished_jobs;
    uint32_t traits; /* that this CPU adds to every job */
};

struct worker {
    struct crew *crew;
    struct database *database; /* for this worker alone while it runs */
    int cpu;
    struct patience patience; /* at the start, and then what is left of it */
    bool lost_its_cpu;
    bool has_failed;
    struct error error;
};

/* A thread's start routine. `argument` is the worker. */
void *worker_run(void *argument);
