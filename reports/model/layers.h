/* Turns the load on single ports, or on a model's units, back into sets of them. */
#pragma once

#include "support/text.h"

#include <stdint.h>

enum {
    LAYER_MOST_MEMBERS = 64,
};

struct layer {
    uint64_t members; /* a bit for each name */
    double total;     /* shared evenly among them */
};

struct layers {
    struct layer items[2 * LAYER_MOST_MEMBERS];
    size_t count;
};

typedef ARRAY(uint64_t) set_list;

/* Appends layers that add up to `loads`, which has one for each name: whole numbers on known sets
 * and single names if those fit, and otherwise nested sets of names that share a stem (FP0 and
 * FP1).
 */
void layers_split(struct layers *layers, const text_list *names, const set_list *known,
                  const double *loads);
/* Of what precedes the number in the name of a port, or of a model's unit. */
size_t layers_stem_length(const char *name);
bool layers_share_stem(const char *left, const char *right);
/* The bit of each name in a list separated by commas. Zn3Load stands for Zn3Load.0, Zn3Load.1, ...
 */
uint64_t layers_members(const text_list *names, const char *list);
