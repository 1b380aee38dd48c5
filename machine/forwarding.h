/* Private to this folder: which store a load gets its data from, and how soon. */
#pragma once

#include "machine/workspace.h"

struct forwarding {
    uint32_t store;  /* the instruction */
    uint32_t passes; /* earlier */
    double cycles;   /* from the store's data to where a load from the cache would have it */
    bool is_renamed;
};

/* False if the instruction's load overlaps no recent store. */
bool forwarding_find(struct workspace *workspace, uint32_t load, struct forwarding *found);
