/* One attempt at each job of a claim. */
#pragma once

#include "collector/baseline.h"

/* Gives the jobs new samples, or fails them with a fault that repeats. Leaves the rest untried if
 * it takes long or must stop. Fails if nothing can run, and may fail when it must stop. */
bool attempt_jobs(struct station *station, const struct meter_request *meter,
                  const struct baseline *baseline, struct claim *claim, struct error *error);
