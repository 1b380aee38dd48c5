/* A C program that repeats measured jobs without opsweep: their code and initial state, with a
 * timer of its own. */
#pragma once

#include "schema/job.h"

#include <stdio.h>

enum {
    REPRODUCER_MOST_LOOPS = 2,
};

struct reproducer {
    const char *heading; /* lines of plain text */
    struct job_code loops[REPRODUCER_MOST_LOOPS];
    size_t loop_count;
    /* C statements that print the outcome. `cycles(loop0)` is the cost of one iteration. */
    const char *results;
};

/* The copies of the body that one iteration of the program's loop holds. */
uint32_t reproducer_unroll(const struct job_code *code, double cycles_per_body);
/* False, with nothing written, if a job's state is malformed. */
bool reproducer_write(FILE *output, const struct reproducer *reproducer);
