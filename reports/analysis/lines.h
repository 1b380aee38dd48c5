/* From the instructions that run to the lines of a listing. */
#pragma once

#include "reports/analysis/analysis.h"

/* Fills in the analysis's lines and links from its prediction. */
void lines_find(struct analysis *analysis);
/* The cycles that each line keeps each port busy. The caller frees the result. */
struct port_pressure *lines_sum_pressures(const struct analysis *analysis);
/* Of an instruction of the body. NAN where the prediction had to make one up. */
double lines_uops(const struct analysis *analysis, size_t instruction);
double lines_latency(const struct analysis *analysis, size_t instruction);

/* Of a whole pass. */
struct pass_totals {
    double uops;                 /* NAN if any instruction's are unknown */
    ARRAY(struct port_use) uses; /* one for each set, in order of name; the caller frees them */
    bool has_ports;              /* false if any instruction's are unknown */
};

struct pass_totals lines_sum_costs(const struct analysis *analysis);
