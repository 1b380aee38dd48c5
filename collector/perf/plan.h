/* The events of a run, what each is read for, and the request that follows from them. */
#pragma once

#include "collector/perf/event.h"
#include "collector/perf/table.h"

enum {
    MAX_PLANNED_EVENTS = 64,
};

struct planned_event {
    struct event event;
    struct event_use use;
    uint32_t counter; /* in the request; events of one identity share it */
};

/* Starts zeroed. */
struct counter_plan {
    struct planned_event events[MAX_PLANNED_EVENTS];
    size_t count;
    struct counter_request request;
};

bool counter_plan_add(struct counter_plan *plan, const struct event *event,
                      const struct event_use *use, struct error *error);
/* Fills in the request's schedules, for the calling thread's core. */
bool counter_plan_pack(struct counter_plan *plan, struct error *error);
/* The counters that events of this role read. */
counter_set counter_plan_select(const struct counter_plan *plan, enum event_role role);
