#include "machine/accesses.h"

#include <math.h>
#include <sys/param.h>

enum {
    FARTHEST_PASS = 64,     /* a store from longer ago has reached the cache, or holds up nothing */
    FARTHEST_RENAMED = 512, /* instructions: more than a core has in flight */
    FARTHEST_STORE = 256,   /* likewise, more than any store queue holds */
};

double access_crossing_share(const struct access *access, uint64_t boundary)
{
    if (!access->address || access->size > boundary)
        return 0;
    /* It visits every place that is a multiple of `step` from where it is. */
    uint64_t steps = (uint64_t)access->stride | boundary;
    uint64_t step = steps & -steps;
    uint64_t crossing = (access->address % step + access->size - 1) / step;
    return (double)(crossing * step) / (double)boundary;
}

/* The fewest passes, from `least`, by which the store precedes a load that overlaps it in the bits
 * of `mask`. A part of the address misleads a core only while the store is very recent. */
static uint32_t distance_of(const struct access *store, const struct access *load, uint32_t least,
                            uint64_t mask)
{
    bool keep_step = !store->is_erratic && !load->is_erratic && store->stride == load->stride;
    uint32_t end = !keep_step ? 0 : store->stride == 0 ? least + 1 : FARTHEST_PASS;
    if (store->is_erratic && load->is_erratic)
        end = 1;
    uint64_t apart = load->address - store->address;
    uint64_t reach =
        FARTHEST_PASS * (store->stride < 0 ? -(uint64_t)store->stride : (uint64_t)store->stride) +
        store->size + load->size;
    if (mask != UINT64_MAX)
        end = MIN(end, 2);
    else if (apart > reach && -apart > reach)
        end = 0;
    for (uint32_t passes = least; passes < end; passes++) {
        uint64_t offset = load->address - (store->address - passes * (uint64_t)store->stride);
        if (((offset + load->size - 1) & mask) < store->size + load->size - 1)
            return passes;
    }
    return FARTHEST_PASS;
}

/* Goes back from the load, so that among stores of one distance the first is the latest. */
static struct forwarding find_latest(const struct workspace *workspace, uint32_t load,
                                     uint64_t mask)
{
    const struct loop_instruction *instructions = workspace->body->instructions;
    size_t count = workspace->stores.count;
    size_t before = workspace->stores_before.items[load];
    struct forwarding found = {.passes = FARTHEST_PASS};
    uint32_t nearest = FARTHEST_PASS;
    for (size_t back = 1; back <= MIN(count, FARTHEST_STORE) && nearest > 0; back++) {
        uint32_t store = workspace->stores.items[(before + count - back) % count];
        if (!instructions[store].store.address)
            continue;
        uint32_t wraps = store >= load;
        uint32_t passes =
            distance_of(&instructions[store].store, &instructions[load].load, wraps, mask);
        if (passes < FARTHEST_PASS && passes - wraps < nearest) {
            nearest = passes - wraps;
            found = (struct forwarding){MEETING_FORWARDED, store, passes};
        }
    }
    return found;
}

static bool writes_address_of(const struct loop_instruction *writer,
                              const struct loop_instruction *load)
{
    for (size_t i = 0; i < writer->output_count && !writer->keeps_renaming; i++)
        for (size_t j = 0; j < load->input_count; j++)
            if (load->inputs[j].role == INPUT_ADDRESS &&
                load->inputs[j].number == writer->outputs[i].number)
                return true;
    return false;
}

/* A core matches the two by their registers, so those must not change in between. */
static bool is_renamed(const struct loop_body *body, uint32_t load, struct forwarding found)
{
    const struct loop_instruction *own = &body->instructions[load];
    if (!own->load.spelling || own->load.spelling != body->instructions[found.store].store.spelling)
        return false;
    size_t between = found.passes * body->count + load - found.store;
    if (found.passes > 1 || between > FARTHEST_RENAMED)
        return false;
    for (size_t i = 0; i < between; i++)
        if (writes_address_of(&body->instructions[(found.store + i) % body->count], own))
            return false;
    return true;
}

struct forwarding forwarding_find(const struct workspace *workspace, uint32_t load)
{
    const struct loop_body *body = workspace->body;
    const struct access *own = &body->instructions[load].load;
    if (!own->address)
        return (struct forwarding){MEETING_NONE};
    struct forwarding found = find_latest(workspace, load, UINT64_MAX);
    if (found.meeting == MEETING_NONE) {
        if (workspace->machine->facts[FACT_PAGE_ALIASING_PENALTY] >= 1)
            found = find_latest(workspace, load, PAGE_SIZE - 1);
        found.meeting = found.meeting == MEETING_NONE ? MEETING_NONE : MEETING_ALIAS;
        return found;
    }
    const struct access *store = &body->instructions[found.store].store;
    uint64_t offset = own->address - (store->address - found.passes * (uint64_t)store->stride);
    if (offset >= store->size || offset + own->size > store->size)
        found.meeting = MEETING_FAILED;
    else if (offset == 0 && is_renamed(body, load, found))
        found.meeting = MEETING_RENAMED;
    return found;
}
