/* Packs counters into passes by trying groups on the calling thread's core. No table can say what
 * fits: that depends on the events, on hyperthreading, the watchdog and the hypervisor. */
#pragma once

#include "collector/perf/request.h"
#include "support/error.h"

/* Every sample will read `measured` and the cycles, with the instructions in each pass. The other
 * validation counters take turns in the room that is left. */
bool packing_schedule(const struct counter_request *request, counter_set measured,
                      struct counter_schedule *schedule, struct error *error);
