/* What a worker measures with: its runner, and its patience with the core. */
#pragma once

#include "collector/runner_link.h"

#include <stdatomic.h>

/* Starts zeroed but for the first three fields. */
struct station {
    struct patience patience;
    const atomic_bool *is_interrupted, *must_stop; /* either may be NULL */
    struct runner_link link;
    struct runner_reply *replies; /* of the latest order */
};

extern double station_pause_seconds; /* grows by this with each mishap; tests shorten it */

/* On an interrupt, or when its crew ends or regroups. */
bool station_must_stop(const struct station *station);
/* As runner_link_run, but gets past a lost runner, a failed fork and a signal from outside. Returns
 * 0 only if the station must stop or the machine cannot measure, and neither may be written down as
 * a job's failure. */
size_t station_run(struct station *station, const struct runner_request *requests, size_t count,
                   const struct meter_request *meter, struct error *error);
void station_close(struct station *station);
