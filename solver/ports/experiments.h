/* Turns the jobs of port experiments into the numbers that the solver works on. This is the only
 * part that knows whether a run has port counters. */
#pragma once

#include "schema/database.h"
#include "solver/ports/verdict.h"

struct experiments {
    struct database *database;
    struct port_model *model;
    bool has_counts;
    /* What one copy of each blocker counts on its own ports, or NAN if they are not counted. For
     * the filler, its uops. */
    double counted_alone[MODEL_MAX_BLOCKERS];
};

struct form_experiments {
    struct form_trials trials;   /* without what is known from other jobs */
    bool is_waiting, has_failed; /* some job */
    bool is_counted;             /* every reading */
};

/* Builds the run's model from the experiments among its blockers. The caller frees `model`. */
void experiments_open(struct experiments *experiments, struct database *database, int64_t run_id);
/* Gathers the readings of a form's jobs on that class of data, by try. Also stores each with its
 * job. */
void experiments_read_form(const struct experiments *experiments, int64_t form_id, const char *data,
                           struct form_experiments *form);
