#include "machine/forwarding.h"

#include <math.h>

enum {
    FARTHEST_PASS = 64, /* a store from longer ago has reached the cache, or holds up nothing */
};

static bool overlap(uint64_t address, const struct access *store, const struct access *load)
{
    return load->address - address < store->size || address - load->address < load->size;
}

/* The fewest passes, from `least`, by which the store precedes a load that overlaps it. */
static uint32_t distance_of(const struct access *store, const struct access *load, uint32_t least)
{
    if (!store->address || !load->address)
        return FARTHEST_PASS;
    if (store->is_erratic || load->is_erratic)
        return least == 0 && overlap(store->address, store, load) ? 0 : FARTHEST_PASS;
    if (store->stride != load->stride)
        return FARTHEST_PASS;
    uint32_t passes = least;
    while (passes < FARTHEST_PASS &&
           !overlap(store->address - passes * (uint64_t)store->stride, store, load))
        passes = store->stride == 0 ? FARTHEST_PASS : passes + 1;
    return passes;
}

bool forwarding_find(struct workspace *workspace, uint32_t load, struct forwarding *found)
{
    const struct loop_body *body = workspace->body;
    const struct access *own = &body->instructions[load].load;
    *found = (struct forwarding){.passes = FARTHEST_PASS};
    for (uint32_t i = 0; i < body->count; i++) {
        if (body->instructions[i].store.size == 0)
            continue;
        uint32_t passes = distance_of(&body->instructions[i].store, own, i >= load);
        if (passes <= found->passes)
            *found = (struct forwarding){i, passes};
    }
    if (found->passes == FARTHEST_PASS)
        return false;
    const double *facts = workspace->machine->facts;
    const struct access *store = &body->instructions[found->store].store;
    uint64_t offset = own->address - (store->address - found->passes * (uint64_t)store->stride);
    bool is_inside = offset < store->size && offset + own->size <= store->size;
    found->is_renamed = facts[FACT_MEMORY_RENAMING] > 0 && offset == 0 && is_inside &&
                        own->spelling && own->spelling == store->spelling;
    found->cycles =
        found->is_renamed
            ? 0
            : fmax(0, facts[is_inside ? FACT_STORE_FORWARDING : FACT_STORE_FORWARDING_FAILURE]);
    return true;
}
