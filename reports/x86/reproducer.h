/* A C program that repeats a measured job without opsweep: its code and initial state, with a
 * timer of its own. */
#pragma once

#include "schema/job.h"

#include <stdio.h>

struct reproducer {
    const char *heading; /* lines of plain text */
    struct job_code code;
    /* C statements that print the outcome. `cycles(measured)` is the cost of one iteration. */
    const char *results;
};

/* The copies of the body that one iteration of the program's loop holds. */
uint32_t reproducer_unroll(const struct job_code *code, double cycles_per_body);
/* False, with nothing written, if the job's state is malformed. */
bool reproducer_write(FILE *output, const struct reproducer *reproducer);
