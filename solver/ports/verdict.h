/* From all the tries of a form's experiments to what may be said of its uops and ports. */
#pragma once

#include "solver/ports/fit.h"

enum {
    MOST_TRIES = 5,
    USAGE_TEXT_SIZE = FIT_MAX_SETS * (PORT_SET_NAME_SIZE + 4),
};

/* Only the readings that settled. */
struct form_try {
    double slots; /* or NAN */
    struct reading readings[FIT_MAX_READINGS];
    size_t reading_count;
    bool is_unsettled; /* some job */
};

struct form_trials {
    struct form_try tries[MOST_TRIES];
    size_t count;
    double throughput;
    unsigned accesses;
    bool computes;
    bool was_blocked;       /* the first try has more than its slots */
    bool has_counted_slots; /* by a counter of uops, which microcode does not mislead */
    bool was_guided; /* the first try had only the blockers that could contradict the guide */
    struct guide guide;
};

struct port_verdict {
    struct port_usage usage;
    char ports[USAGE_TEXT_SIZE];
    bool has_ports;
    double slots, uops;
    const char *uops_bound;
    /* All may be NULL. */
    const char *reason;    /* why a figure is missing, or what to know of it */
    const char *misgiving; /* why the figures are not to be trusted */
    const char *next_step;
};

/* A first try that is clear decides. Any other is repeated, and the repeats must agree. There must
 * be from 1 to MOST_TRIES tries. `next_step` is "block" or "repeat" while more jobs could help. */
struct port_verdict port_verdict_reach(const struct port_model *model,
                                       const struct form_trials *trials);
