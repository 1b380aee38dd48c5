/* What a meter's events need outside the measuring child. */
#pragma once

#include "collector/meter_choice.h"

/* Stores them as the run's `events`. Fails if the run has others, because its stored counts would
 * then mean two things. */
bool meter_record_events(const struct meter_choice *meter, struct database *database,
                         int64_t run_id, struct error *error);

struct meter_hold {
    int descriptors[MAX_COUNTERS + 1];
    size_t count;
};

/* Keeps each event open and stopped. For the first and the last user of an event the kernel
 * patches its own code and allocates buffers on every CPU, and no job should pay for that. */
void meter_hold_events(const struct meter_choice *meter, struct meter_hold *hold);
void meter_release_events(struct meter_hold *hold);
