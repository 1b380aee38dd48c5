/* Prints the results of `measure`. */
#pragma once

#include "cli/pipeline.h"

/* What a table shows beyond what every one does. These add up. */
enum measurement_view {
    VIEW_ONE = 0,
    VIEW_SIDE_BY_SIDE = 1 << 0, /* each row against the first that has a result */
    VIEW_BLOCKS = 1 << 1,
    VIEW_PORTS = 1 << 2,      /* after measurement_ports_add */
    VIEW_PREDICTION = 1 << 3, /* after predictions_make */
};

struct measurement {
    int64_t form_id, job_id;
    const char *name, *status, *error, *note;
    double cycles, spread;
    double low, high; /* of the rounds; NAN if there were too few to tell the noise */
    int64_t line;
    double frequency;
    double uops, predicted;
    const char *ports;
};

struct measurement_rows {
    struct rows rows;
    unsigned view; /* enum measurement_view */
    const text_list *events;
    struct database *database;
    struct measurement baseline; /* only its numbers last */
    size_t measured, failed, skipped;
};

void measurement_rows_begin(struct measurement_rows *table, const struct options *options,
                            unsigned view);
/* Adds the pipeline's run. A snippet's error, and in a table its note, go to standard error. */
bool measurement_rows_add(struct measurement_rows *table, const struct pipeline *pipeline,
                          struct error *error);
void measurement_rows_end(struct measurement_rows *table);

/* "faster", "slower" or "within noise", or NULL if the rounds cannot tell. */
const char *measurement_compare(const struct measurement *one, const struct measurement *baseline);
