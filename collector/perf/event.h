/* Turns an event's name into what to open on one kind of core, and into what the event is. */
#pragma once

#include "collector/perf/generic.h"
#include "collector/perf/pmu.h"

enum {
    MAX_GENERIC_CODES = 32,
};

/* The core that events are for. */
struct event_target {
    char model[64]; /* raw codes mean the same only on cores that agree in this */
    struct pmu pmu; /* its name is empty if the kernel has none for the core */
    bool is_hybrid;
    /* The core's own codes for generic events. */
    struct {
        uint64_t config;
        struct generic_id id;
    } codes[MAX_GENERIC_CODES];
    size_t code_count;
};

struct event {
    char name[160];     /* as it was spelled */
    char identity[160]; /* the same for every spelling of it */
    char pmu[64];       /* empty for a core event where there is no PMU */
    struct counter counter;
    bool is_core;
    bool is_generic;
    struct generic_id generic; /* `counter` may open it under another type and config */
};

enum event_origin {
    EVENT_FROM_USER,
    EVENT_FROM_TABLE, /* which may use libpfm's names for a model that libpfm does not see here */
};

void event_target_init(struct event_target *target, int cpu, const char *model);
/* Says that an event of this core, if it is given by its code, is that generic one. */
void event_target_equate(struct event_target *target, const struct event *event,
                         struct generic_id id);
/* Opens nothing, so success does not mean that the kernel will count it. */
bool event_parse(struct event *event, const char *name, enum event_origin origin,
                 const struct event_target *target, struct error *error);
