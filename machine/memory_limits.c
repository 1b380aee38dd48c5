/* What limits loads and stores besides their ports. */
#include "machine/accesses.h"

#include <math.h>

enum {
    MOST_LINES = 32, /* that are told apart */
    WORD = 8,
};

static void add_limit(struct workspace *workspace, double cycles, const char *cause)
{
    workspace_add_limit(workspace, (struct limit){.kind = LIMIT_MEMORY, .cycles = cycles, cause});
}

static const struct access *store_at(const struct workspace *workspace, size_t position)
{
    return &workspace->body->instructions[workspace->stores.items[position]].store;
}

/* For a store to another line than the last, by how many lines they go to in turn. One that never
 * stays in a line counts as many, and an erratic one lies midway. */
static double line_change_cycles(const struct workspace *workspace)
{
    const struct measured_curve *curve = &workspace->machine->curves[CURVE_STORE_LINE];
    uint64_t lines[MOST_LINES];
    unsigned count = 0;
    for (size_t i = 0; i < workspace->stores.count && count < MOST_LINES; i++) {
        const struct access *store = store_at(workspace, i);
        if (store->is_erratic)
            return (measured_curve_at(curve, 0) + measured_curve_at(curve, MOST_LINES)) / 2;
        if (store->stride >= LINE_SIZE || store->stride <= -LINE_SIZE)
            return measured_curve_at(curve, MOST_LINES);
        unsigned at = 0;
        while (at < count && lines[at] != store->address / LINE_SIZE)
            at++;
        lines[at] = store->address / LINE_SIZE;
        count += at == count;
    }
    return measured_curve_at(curve, count);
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
    return fmax(cycles, changes * line_change_cycles(workspace)) / 2;
}

/* Stores that move on through memory take the cache away from the loads now and then, if they come
 * several in a row or fill whole lines. */
static double vector_cycles(const struct workspace *workspace)
{
    const double *facts = workspace->machine->facts;
    double loads = 0;
    double stores = 0;
    double streaming = 0;
    unsigned in_a_row = 0;
    double load_cycles = 0;
    for (size_t i = 0; i < workspace->body->count; i++) {
        const struct loop_instruction *own = &workspace->body->instructions[i];
        const struct instruction_cost *cost = &workspace->prediction->costs.items[i];
        if (own->load.size > 0)
            in_a_row = 0;
        if (!own->is_vector)
            continue;
        loads += own->load.size > 0;
        stores += own->store.size > 0;
        if (own->store.stride != 0) {
            in_a_row++;
            streaming += in_a_row == 2 && own->store.size < LINE_SIZE
                             ? 2
                             : in_a_row > 2 || own->store.size == LINE_SIZE;
        }
        for (const struct port_use *use = cost->uses; use < cost->uses + cost->use_count; use++)
            load_cycles += use->kind == UOP_LOAD ? use->cycles / ports_count(use->ports) : 0;
    }
    return fmax(2 * fmin(loads, stores) / facts[FACT_VECTOR_ACCESSES_PER_CYCLE],
                streaming > 0 && loads > 0
                    ? load_cycles + streaming * facts[FACT_STREAMING_STORE_PENALTY]
                    : 0);
}

void memory_add_limits(struct workspace *workspace)
{
    const struct machine *machine = workspace->machine;
    double loads = 0;
    double stores = 0;
    double indexed = 0;
    for (size_t i = 0; i < workspace->body->count; i++) {
        const struct loop_instruction *instruction = &workspace->body->instructions[i];
        const struct machine_form *form = workspace->body->is_unordered ? instruction->form : NULL;
        loads += form ? form->loads : instruction->load.size > 0;
        stores += form ? form->stores : instruction->store.size > 0;
        indexed += instruction->store.size > 0 && instruction->store.is_indexed;
    }
    add_limit(
        workspace,
        fmax((loads + stores) / machine->facts[FACT_ACCESSES_PER_CYCLE],
             indexed > 0 ? (loads + indexed) / machine->facts[FACT_INDEXED_ACCESSES_PER_CYCLE] : 0),
        "address units");
    if (workspace->body->is_unordered) {
        add_limit(workspace,
                  machine->frictions[FRICTION_SCATTER] * stores /
                      machine->facts[FACT_SCATTERED_STORES_PER_CYCLE],
                  "stores reaching the cache");
        return;
    }
    add_limit(workspace, vector_cycles(workspace), "vector loads beside stores");
    add_limit(workspace, commit_cycles(workspace), "stores reaching the cache");
    add_limit(workspace,
              workspace->failed_loads * machine->facts[FACT_STORE_FORWARDING_FAILURE_INTERVAL],
              "failed store forwarding");
}
