#include "planner/user/x86/rehearsal/walkers.h"

enum {
    LONGEST_WALK = 1 << 24,
    MOST_VARIABLES = MOST_WATCHED - GPR_COUNT,
};

struct origins walkers_relevant_origins(const struct rehearsal *rehearsal)
{
    struct origins relevant = rehearsal->emulator.critical;
    ARRAY_EACH(scene, &rehearsal->scenes)
        if (scene->branch.loop)
            origins_merge(&relevant, &scene->branch.condition.from);
    return relevant;
}

bool walkers_locate(const struct word *word, struct location *location)
{
    unsigned first = (unsigned)__builtin_ctz(word->carried | 1U << 8);
    unsigned bytes = 1;
    while (word->carried >> (first + bytes))
        bytes *= 2;
    if (first + bytes > 8)
        first = 8 - bytes;
    *location = (struct location){NO_REGISTER, word->address + first, bytes};
    return word->carried && word->address < INT32_MAX;
}

static bool has_moved(const struct rehearsal *rehearsal, const struct walker *walker,
                      bool is_needed)
{
    uint64_t distance = low_bytes(walker->last.bits - walker->first, walker->location.bytes);
    bool is_hashed = walker->last.pull < PULL_BASE && rehearsal->passes > 1 &&
                     distance + LONGEST_WALK > 2 * LONGEST_WALK &&
                     (uint32_t)distance + LONGEST_WALK > 2U * LONGEST_WALK;
    /* What ends a loop has moved when it does so, even if it is back where it was by now. */
    return is_needed ? distance != 0 || walker->last.is_guess || rehearsal->last_exit
                     : (distance != 0 || walker->last.is_guess) && !is_hashed;
}

static void add_variables(struct walkers *walkers, const struct rehearsal *rehearsal,
                          const struct origins *relevant, const struct origins *needed)
{
    size_t registers = walkers->count;
    ARRAY_EACH(word, &rehearsal->scratch.words) {
        if (!(word->carried & word->written) || !origins_have(relevant, word->reader))
            continue;
        struct walker walker;
        bool is_within_reach = walkers_locate(word, &walker.location);
        walker.last = rehearsal_read(rehearsal, &walker.location);
        walker.first =
            low_bytes(word->carried_bits >> walker.location.address % 8 * 8, walker.location.bytes);
        if (!has_moved(rehearsal, &walker, word->is_reread && origins_have(needed, word->reader)) &&
            (word->is_reread || walker.first == walker.last.bits))
            continue;
        /* A trip that begins further on needs an array's elements as they were at first. */
        if (!is_within_reach || (rehearsal->script.loop && !word->is_reread) ||
            walkers->count == registers + MOST_VARIABLES)
            walkers->has_more = true;
        else
            walkers->items[walkers->count++] = walker;
    }
}

void walkers_find(struct walkers *walkers, const struct rehearsal *rehearsal,
                  const struct origins *relevant, const struct origins *needed)
{
    walkers->count = 0;
    walkers->has_more = false;
    uint32_t gprs = rehearsal->script.shape == SNIPPET_CALL
                        ? 0
                        : origins_carried(relevant) & rehearsal->emulator.written.gprs;
    for (int gpr = 0; gpr < GPR_COUNT; gpr++) {
        struct walker walker = {
            {gpr, 0, 8}, rehearsal->first_gprs[gpr].bits, rehearsal->emulator.registers.gprs[gpr]};
        if (gprs >> gpr & 1 && has_moved(rehearsal, &walker, origins_carried(needed) >> gpr & 1))
            walkers->items[walkers->count++] = walker;
    }
    add_variables(walkers, rehearsal, relevant, needed);
}

bool walkers_hold(const struct walkers *walkers, const struct location *location)
{
    for (size_t i = 0; i < walkers->count; i++) {
        const struct location *held = &walkers->items[i].location;
        if (held->gpr == location->gpr && held->address == location->address)
            return true;
    }
    return false;
}

uint32_t walkers_gprs(const struct walkers *walkers)
{
    uint32_t gprs = 0;
    for (size_t i = 0; i < walkers->count; i++)
        if (walkers->items[i].location.gpr != NO_REGISTER)
            gprs |= 1U << walkers->items[i].location.gpr;
    return gprs;
}
