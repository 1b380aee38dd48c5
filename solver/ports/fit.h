/* From a form's readings against the blockers to its uops on each port set. */
#pragma once

#include "solver/ports/model.h"

enum {
    FIT_MAX_READINGS = 24,
    FIT_MAX_SETS = 12,
};

/* What one copy of the form added to a run of blockers, in blockers. */
struct reading {
    size_t blocker;
    double value;
    double floor;   /* what its dispatch slots alone would add; 0 for a count */
    double copies;  /* of the blocker, which set the reading's noise; 0 for a count */
    double helpers; /* that took a slot beside the form */
};

/* The uops of a like form on each of the model's sets, without its loads and stores. */
struct guide {
    bool exists;
    uint8_t uops[MODEL_MAX_SETS];
};

struct form_evidence {
    const struct guide *guide;
    double throughput;
    unsigned slots, accesses; /* at most; the second is of loads, and of stores */
    bool
        computes; /* it does more than move data, so its slots are likely to hold uops with ports */
    struct reading readings[FIT_MAX_READINGS];
    size_t reading_count;
};

struct set_usage {
    size_t set;
    unsigned uops;
    double cycles;                  /* for which they hold a port */
    const struct blocker *likeness; /* NULL for ports that no blocker fills alone */
};

struct port_usage {
    struct set_usage sets[FIT_MAX_SETS]; /* in order of name */
    size_t set_count;
    double cycles;    /* the throughput that these ports allow */
    uint64_t busiest; /* the ports that set that limit */
    bool follows_guide;
    bool is_doubtful;    /* the experiments are worth repeating */
    const char *problem; /* why the readings do not settle it, or NULL */
};

/* Finds the whole numbers of blocker-like uops whose signatures best add up to the readings. With
 * a `problem`, the sets are only the best guess, and must not be stored. */
struct port_usage fit_usage(const struct port_model *model, const struct form_evidence *evidence);
/* The reading that `slots` dispatch slots alone give among `copies` of the blocker. */
double fit_floor(const struct port_model *model, size_t blocker, double copies, double slots);
/* Whether the ports, or the front end, account for the throughput. */
bool fit_explains(const struct port_model *model, const struct port_usage *usage, double slots,
                  double throughput);
