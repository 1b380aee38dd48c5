/* Takes a job's samples with any meter: paces the loop, warms up, and validates each sample. */
#pragma once

#include "collector/harness.h"

/* Stops when the accepted samples agree, when the reply is full, or when the core is too busy for
 * more to be of use. */
void sampler_run(struct harness *harness, const struct meter *meter, double quiet_probe,
                 struct runner_reply *reply);
