/* Private to this folder: where accesses fall, and which store a load gets its data from. */
#pragma once

#include "machine/workspace.h"

enum meeting {
    MEETING_NONE,
    MEETING_ALIAS,   /* only the places in their pages overlap */
    MEETING_RENAMED, /* the load is given the store's register */
    MEETING_FORWARDED,
    MEETING_FAILED, /* the store has only part of the data, so the load waits for the cache */
};

struct forwarding {
    enum meeting meeting;
    uint32_t store;  /* the instruction */
    uint32_t passes; /* earlier */
};

/* The last store before the instruction's load that it meets. */
struct forwarding forwarding_find(const struct workspace *workspace, uint32_t load);
/* The share of the passes in which it lies across a multiple of `boundary`, a power of two. */
double access_crossing_share(const struct access *access, uint64_t boundary);
