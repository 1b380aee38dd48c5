/* Turns the load on single ports back into sets of ports. */
#pragma once

#include "support/text.h"

#include <stdint.h>

enum {
    LAYER_MOST_MEMBERS = 64,
};

struct layer {
    uint64_t members; /* a bit for each index */
    double total;     /* shared evenly among them */
};

/* Takes off `loads` the widest set that holds the first loaded name: every loaded name that has the
 * same stem (FP0 and FP1, Zn3Load.0 and Zn3Load.1). False when no load is left. Exact for sets that
 * nest; sets that only overlap come out as other sets with the same load on each port. */
bool layer_peel(const text_list *names, double *loads, struct layer *layer);
