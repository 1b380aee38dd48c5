/* What limits loads and stores besides their ports. */
#include "machine/accesses.h"

#include <math.h>

enum {
    MOST_LINES = 32, /* that are told apart */
    WORD = 8,
};

static void add_limit(struct workspace *workspace, double cycles, const char *cause)
{
    workspace_add_limit(workspace, (struct limit){LIMIT_MEMORY, cycles, cause});
}

static const struct access *store_at(const struct workspace *workspace, size_t position)
{
    return &workspace->body->instructions[workspace->stores.items[position]].store;
}

/* The lines that stores go to in turn. One that never stays in a line counts as many. */
static unsigned count_lines(const struct workspace *workspace)
{
    uint64_t lines[MOST_LINES];
    unsigned count = 0;
    for (size_t i = 0; i < workspace->stores.count && count < MOST_LINES; i++) {
        const struct access *store = store_at(workspace, i);
        if (store->is_erratic || store->stride >= LINE_SIZE || store->stride <= -LINE_SIZE)
            return MOST_LINES;
        unsigned at = 0;
        while (at < count && lines[at] != store->address / LINE_SIZE)
            at++;
        lines[at] = store->address / LINE_SIZE;
        count += at == count;
    }
    return count;
}

static double crossing_cycles(const struct machine *machine, const struct access *store)
{
    const double *facts = machine->facts;
    return fmax(0, access_crossing_share(store, LINE_SIZE) *
                       facts[store->size > WORD ? FACT_VECTOR_STORE_ACROSS_LINE
                                                : FACT_STORE_ACROSS_LINE]) +
           fmax(0, access_crossing_share(store, PAGE_SIZE) * facts[FACT_STORE_ACROSS_PAGE]);
}

/* Stores reach the cache in order, and two at once only if they follow each other in one block. */
static double commit_cycles(const struct workspace *workspace)
{
    const struct machine *machine = workspace->machine;
    size_t count = workspace->stores.count;
    double least = 1 / machine->facts[FACT_STORES_PER_CYCLE];
    double alone = fmax(least, measured_curve_at(&machine->curves[CURVE_STORE_LINE], 0));
    double changes = 0;
    uint64_t block = (uint64_t)fmax(1, fmin(machine->facts[FACT_STORE_COMMIT_BLOCK], LINE_SIZE));
    double cycles = 0;
    bool has_room = false; /* beside the last store */
    uint64_t last = 0;
    /* The first two passes only settle which stores pair up. */
    for (size_t step = 0; step < 4 * count; step++) {
        const struct access *store = store_at(workspace, step % count);
        uint64_t place = (store->address + step / count * (uint64_t)store->stride) / block;
        bool joins = has_room && place == last;
        cycles = step == 2 * count ? 0 : cycles;
        cycles += (1 - access_crossing_share(store, LINE_SIZE)) *
                      (joins ? fmax(0, 2 * least - alone) : alone) +
                  crossing_cycles(machine, store);
        changes += step >= 2 * count && place != last;
        has_room = !joins;
        last = place;
    }
    return fmax(cycles, changes * measured_curve_at(&machine->curves[CURVE_STORE_LINE],
                                                    count_lines(workspace))) /
           2;
}

void memory_add_limits(struct workspace *workspace)
{
    const struct machine *machine = workspace->machine;
    double loads = 0;
    double stores = 0;
    double copies[2] = {0}; /* vector loads, and vector stores */
    for (size_t i = 0; i < workspace->body->count; i++) {
        const struct loop_instruction *instruction = &workspace->body->instructions[i];
        const struct machine_form *form = workspace->body->is_unordered ? instruction->form : NULL;
        loads += form ? form->loads : instruction->load.size > 0;
        stores += form ? form->stores : instruction->store.size > 0;
        copies[0] += instruction->is_vector && instruction->load.size > 0;
        copies[1] += instruction->is_vector && instruction->store.size > 0;
    }
    add_limit(workspace, (loads + stores) / machine->facts[FACT_ACCESSES_PER_CYCLE],
              "address units");
    if (workspace->body->is_unordered) {
        add_limit(workspace,
                  machine->frictions[FRICTION_SCATTER] * stores /
                      machine->facts[FACT_SCATTERED_STORES_PER_CYCLE],
                  "stores reaching the cache");
        return;
    }
    add_limit(workspace,
              2 * fmin(copies[0], copies[1]) / machine->facts[FACT_VECTOR_ACCESSES_PER_CYCLE],
              "vector loads beside stores");
    add_limit(workspace, commit_cycles(workspace), "stores reaching the cache");
    add_limit(workspace,
              workspace->failed_loads * machine->facts[FACT_STORE_FORWARDING_FAILURE_INTERVAL],
              "failed store forwarding");
}
