/* Takes a job's samples with any meter: paces the loop, warms up, and validates each sample. */
#pragma once

#include "collector/harness.h"
#include "collector/warmth.h"

/* What lasts from one job of a process to the next. All but the first three fields start zeroed. */
struct sampler {
    const struct meter *meter;
    struct patience *patience;
    struct warmth *bursts; /* of 256 and of 512 bits; they outlast the process */
    bool has_run;
    struct recent_clocks clocks;
    struct reference last_reference;
    uint64_t ended_at; /* in ticks */
};

/* Stops when the job has settled, when the reply is full, or when the core is too busy for more to
 * be of use. */
void sampler_run(struct sampler *sampler, struct harness *harness,
                 const struct runner_request *request, struct runner_reply *reply);
