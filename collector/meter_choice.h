/* Which meter a run uses, settled before any job runs. */
#pragma once

#include "collector/cores.h"
#include "collector/meter.h"
#include "schema/job.h"

struct meter_choice {
    const char *name; /* as `runs.meter` and --meter spell it */
    char reason[256];
    struct meter_request request;
};

/* `wanted` is a meter's name or "auto". Fails, naming the cause and the remedy, if these cores do
 * not have the meter. */
bool meter_choose(struct meter_choice *choice, const char *wanted, const struct core_group *group,
                  struct error *error);
