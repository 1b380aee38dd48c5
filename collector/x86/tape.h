/* The choices that a job with trips reads, one for each trip of a run. */
#pragma once

#include "collector/harness.h"

struct tape {
    uint64_t cursor;
    uint8_t choices[HARNESS_MOST_TRIPS];
};

/* Runs of as many trips have the same jitters, so they differ only in how many trips are long. The
 * order is new each time, so that no branch predictor knows when a trip will end. */
void tape_write(struct tape *tape, uint64_t trips, uint64_t long_trips);
