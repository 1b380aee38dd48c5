/* Dispatch and scheduling, instruction by instruction. Each takes the first ports that the older
 * ones have left it, which is what a scheduler that prefers the oldest uop does. */
#include "machine/workspace.h"

#include <math.h>

enum {
    PASSES = 24,
    SHOWN_PASSES = 4,
    HORIZON = 4096, /* cycles for which ports are booked; a power of two */
};

struct booking {
    int64_t cycle;
    uint64_t ports;
};

struct simulation {
    struct workspace *workspace;
    struct booking *bookings;
    double *finished; /* by pass, then by node */
    double dispatched, retired;
};

static double book(struct simulation *simulation, const struct port_use *use, double ready,
                   uint64_t *taken)
{
    double issued = ready;
    int64_t cycle = (int64_t)ready;
    for (unsigned left = (unsigned)use->cycles; left > 0;) {
        struct booking *booking = &simulation->bookings[cycle & (HORIZON - 1)];
        if (booking->cycle != cycle)
            *booking = (struct booking){cycle};
        uint64_t free = use->ports & ~booking->ports;
        if (!free) {
            cycle++;
            continue;
        }
        booking->ports |= free & -free;
        *taken |= free & -free;
        if (left-- == (unsigned)use->cycles)
            issued = fmax(ready, (double)cycle);
    }
    return issued;
}

static void run_node(struct simulation *simulation, size_t index, struct timeline_entry *entry)
{
    static const enum uop_kind kinds[] = {
        [NODE_LOAD] = UOP_LOAD, [NODE_OPERATION] = UOP_COMPUTE, [NODE_STORE] = UOP_STORE};
    const struct workspace *workspace = simulation->workspace;
    const struct node *node = &workspace->nodes.items[index];
    const struct instruction_cost *cost = &workspace->prediction->costs.items[node->instruction];
    double *finished = simulation->finished + entry->pass * workspace->nodes.count;
    double ready = entry->dispatched;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        const struct edge *edge = &workspace->edges.items[node->first_edge + i];
        if (edge->passes <= entry->pass)
            ready = fmax(ready, (finished - edge->passes * workspace->nodes.count)[edge->from] +
                                    edge->cycles - node->latency);
    }
    double issued = ready;
    for (size_t i = 0; i < cost->use_count && node->kind != NODE_RESULT; i++)
        if (cost->uses[i].kind == kinds[node->kind])
            issued = fmax(issued, book(simulation, &cost->uses[i], ready, &entry->ports));
    finished[index] = issued + node->latency;
    if (isnan(entry->ready)) {
        entry->ready = ready;
        entry->issued = issued;
    }
    entry->finished = fmax(entry->finished, finished[index]);
}

double simulate(struct workspace *workspace, bool records_timeline)
{
    struct prediction *prediction = workspace->prediction;
    size_t count = workspace->nodes.count;
    struct simulation simulation = {
        workspace, workspace_scratch(workspace, HORIZON * sizeof(struct booking) +
                                                    PASSES * count * sizeof(double))};
    simulation.finished = (double *)(simulation.bookings + HORIZON);
    double halfway = 0;
    for (unsigned pass = 0; pass < PASSES; pass++) {
        halfway = pass == PASSES / 2 ? simulation.retired : halfway;
        for (size_t i = 0, node = 0; i < workspace->body->count; i++) {
            struct timeline_entry entry = {i, pass, floor(simulation.dispatched), NAN};
            simulation.dispatched +=
                fmax(0, prediction->costs.items[i].slots * workspace->machine->slot_cycles);
            for (; node < count && workspace->nodes.items[node].instruction == i; node++)
                run_node(&simulation, node, &entry);
            entry.retired = simulation.retired = fmax(simulation.retired, entry.finished);
            if (records_timeline && pass < SHOWN_PASSES)
                *ARRAY_PUSH(&prediction->timeline) = entry;
        }
    }
    return (simulation.retired - halfway) / (PASSES / 2.0);
}
