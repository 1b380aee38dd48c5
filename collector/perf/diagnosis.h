/* Explains, with a remedy, why the kernel would not count. Both functions return false. */
#pragma once

#include "collector/perf/event.h"

/* For the errno of a group that every core PMU should count. */
bool diagnose_counters(int failure, struct error *error);
/* For the errno of one event, tried alone. */
bool diagnose_event(const struct event *event, int failure, struct error *error);
