/* The registers and variables that move from pass to pass, and so must be wound back. */
#pragma once

#include "planner/user/x86/rehearsal/rehearsal.h"

struct walker {
    struct location location;
    uint64_t first; /* as the first pass began */
    struct datum last;
};

struct walkers {
    struct walker items[MOST_WATCHED];
    size_t count;
    bool has_more; /* memory has changed beyond these, and only restoring all of it will do */
};

/* The origins that addresses, divisors and the ends of loops depend on. */
struct origins walkers_relevant_origins(const struct rehearsal *rehearsal);
/* The bytes of the word that the passes read before they wrote them. False if code that we add
 * cannot reach them. */
bool walkers_locate(const struct word *word, struct location *location);
/* What the relevant origins have become at the rehearsal's end, where that is something else. A
 * value that has moved as a hash does cannot walk off, and is left out unless it is `needed`. */
void walkers_find(struct walkers *walkers, const struct rehearsal *rehearsal,
                  const struct origins *relevant, const struct origins *needed);
bool walkers_hold(const struct walkers *walkers, const struct location *location);
/* A bit for each that is a register. */
uint32_t walkers_gprs(const struct walkers *walkers);
