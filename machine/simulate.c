/* Dispatch and scheduling, instruction by instruction. Each takes the first ports that the older
 * ones have left it, which is what a scheduler that prefers the oldest uop does. So one walk in
 * program order is enough. */
#include "machine/workspace.h"

#include <math.h>
#include <sys/param.h>

enum {
    INSTRUCTIONS_TO_RUN = 800, /* half of them to fill the buffers */
    FEWEST_PASSES = 8,
    LONGEST_REPEATED = 2000, /* a longer pass runs twice */
    SHOWN_PASSES = 4,
    HORIZON = 1024, /* cycles for which ports are booked; a power of two */
    RING = 1024,    /* entries of the largest buffer; a power of two */
};

enum scheduler {
    SCHEDULER_INTEGER,
    SCHEDULER_VECTOR,
    SCHEDULER_LOAD,
    SCHEDULER_COUNT,
};

/* Their entries are held until their instruction retires. */
enum buffer_kind {
    BUFFER_REORDER,
    BUFFER_INTEGER_REGISTERS,
    BUFFER_VECTOR_REGISTERS,
    BUFFER_STORES,
    BUFFER_COUNT,
};

struct booking {
    uint64_t ports;
    uint32_t cycle;
    uint8_t issued[SCHEDULER_COUNT];
};

struct ring {
    float freed[RING];
    uint32_t taken;
};

struct simulation {
    struct workspace *workspace;
    struct booking bookings[HORIZON];
    struct ring rings[BUFFER_COUNT];
    uint32_t sizes[BUFFER_COUNT], capacities[SCHEDULER_COUNT];
    uint32_t waiting[SCHEDULER_COUNT]; /* after cycle `now` */
    uint32_t now;
    double fetched, dispatched, retired;
    double stalls[BUFFER_COUNT + SCHEDULER_COUNT];
    double finished[]; /* by pass, then by node */
};

static double later(double left, double right)
{
    return left > right ? left : right;
}

static struct booking *booking_at(struct simulation *simulation, uint32_t cycle)
{
    struct booking *booking = &simulation->bookings[cycle & (HORIZON - 1)];
    if (booking->cycle != cycle)
        *booking = (struct booking){.cycle = cycle};
    return booking;
}

static void advance(struct simulation *simulation)
{
    const struct booking *booking = booking_at(simulation, ++simulation->now);
    for (int i = 0; i < SCHEDULER_COUNT; i++)
        simulation->waiting[i] -= booking->issued[i];
}

/* Takes the free port that the fewest other uops of the loop could use. */
static double book(struct simulation *simulation, const struct port_use *use, double ready,
                   uint64_t *taken)
{
    double issued = -1;
    uint32_t cycle = (uint32_t)ready;
    for (unsigned left = (unsigned)(use->cycles + 0.5); left > 0;) {
        struct booking *booking = booking_at(simulation, cycle);
        uint64_t free = use->ports & ~booking->ports;
        if (!free) {
            cycle++;
            continue;
        }
        free = free & ~simulation->workspace->scarce_ports
                   ? free & ~simulation->workspace->scarce_ports
                   : free;
        booking->ports |= free & -free;
        *taken |= free & -free;
        left--;
        issued = issued < 0 ? cycle : issued;
    }
    return later(issued, ready);
}

static void wait_in(struct simulation *simulation, enum scheduler scheduler, double issued)
{
    uint32_t cycle = MIN((uint32_t)issued, simulation->now + HORIZON / 2);
    if (cycle <= simulation->now)
        return;
    booking_at(simulation, cycle)->issued[scheduler]++;
    simulation->waiting[scheduler]++;
}

static void run_node(struct simulation *simulation, size_t index, struct timeline_entry *entry)
{
    const struct workspace *workspace = simulation->workspace;
    const struct node *node = &workspace->nodes.items[index];
    const struct instruction_cost *cost = &workspace->prediction->costs.items[node->instruction];
    double *finished = simulation->finished + entry->pass * workspace->nodes.count;
    bool uses_ports =
        node->kind == NODE_OPERATION || node->kind == NODE_LOAD || node->kind == NODE_STORE_ADDRESS;
    double ready = entry->dispatched;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        const struct edge *edge = &workspace->edges.items[node->first_edge + i];
        if (edge->passes <= entry->pass)
            ready = later(ready, (finished - edge->passes * workspace->nodes.count)[edge->from] +
                                     edge->cycles - node->latency);
    }
    double issued = ready;
    enum uop_kind kind = node->kind == NODE_OPERATION ? UOP_COMPUTE
                         : node->kind == NODE_LOAD    ? UOP_LOAD
                                                      : UOP_STORE;
    for (size_t i = 0; i < cost->use_count && uses_ports; i++) {
        if (cost->uses[i].kind != kind)
            continue;
        double own = book(simulation, &cost->uses[i], ready, &entry->ports);
        issued = later(issued, own);
        wait_in(simulation,
                kind != UOP_COMPUTE                                          ? SCHEDULER_LOAD
                : workspace->body->instructions[node->instruction].is_vector ? SCHEDULER_VECTOR
                                                                             : SCHEDULER_INTEGER,
                own);
    }
    if (node->kind == NODE_RESULT)
        issued = later(issued, simulation->workspace->operation_issued);
    else if (node->kind == NODE_OPERATION)
        simulation->workspace->operation_issued = issued > ready ? issued : 0;
    finished[index] =
        (node->kind == NODE_LOAD && cost->is_renamed ? ready : issued) + node->latency;
    if (isnan(entry->ready) && node->kind != NODE_SYNCHRONISATION) {
        entry->ready = ready;
        entry->issued = issued;
    }
    entry->finished = later(entry->finished, issued + node->latency);
}

static void count_entries(const struct loop_instruction *instruction,
                          const struct instruction_cost *cost, unsigned entries[BUFFER_COUNT])
{
    bool writes = instruction->writes_register && cost->use_count > 0;
    entries[BUFFER_REORDER] = (unsigned)MIN(cost->slots + 0.5, 32);
    entries[BUFFER_INTEGER_REGISTERS] = writes && !instruction->is_vector;
    entries[BUFFER_VECTOR_REGISTERS] = writes && instruction->is_vector;
    entries[BUFFER_STORES] = instruction->store.size > 0;
}

static void stall_until(struct simulation *simulation, int cause, double time)
{
    if (time <= simulation->dispatched)
        return;
    simulation->stalls[cause] += time - simulation->dispatched;
    simulation->dispatched = time;
}

static void wait_for_room(struct simulation *simulation, const unsigned entries[BUFFER_COUNT])
{
    for (int i = 0; i < BUFFER_COUNT; i++) {
        const struct ring *ring = &simulation->rings[i];
        if (entries[i] > 0 && ring->taken + entries[i] > simulation->sizes[i])
            stall_until(
                simulation, i,
                ring->freed[(ring->taken + entries[i] - 1 - simulation->sizes[i]) & (RING - 1)]);
    }
    while (simulation->now + 1 <= simulation->dispatched)
        advance(simulation);
    for (int i = 0; i < SCHEDULER_COUNT; i++) {
        while (simulation->waiting[i] >= simulation->capacities[i])
            advance(simulation);
        stall_until(simulation, BUFFER_COUNT + i, simulation->now);
    }
}

static size_t run_instruction(struct simulation *simulation, size_t node, double slot_cycles,
                              struct timeline_entry *entry)
{
    const struct workspace *workspace = simulation->workspace;
    const struct instruction_cost *cost = &workspace->prediction->costs.items[entry->instruction];
    unsigned entries[BUFFER_COUNT];
    count_entries(&workspace->body->instructions[entry->instruction], cost, entries);
    simulation->dispatched = later(simulation->dispatched, simulation->fetched);
    wait_for_room(simulation, entries);
    entry->dispatched = simulation->now;
    simulation->fetched += cost->slots * slot_cycles;
    simulation->dispatched += later(cost->slots * workspace->machine->slot_cycles, 0);
    for (; node < workspace->nodes.count &&
           workspace->nodes.items[node].instruction == entry->instruction;
         node++)
        run_node(simulation, node, entry);
    simulation->retired = later(simulation->retired, entry->finished);
    entry->retired = simulation->retired;
    for (int i = 0; i < BUFFER_COUNT; i++)
        for (unsigned j = 0; j < entries[i]; j++)
            simulation->rings[i].freed[simulation->rings[i].taken++ & (RING - 1)] =
                (float)entry->retired;
    return node;
}

static void set_sizes(struct simulation *simulation)
{
    static const enum fact buffers[BUFFER_COUNT] = {FACT_REORDER_BUFFER, FACT_INTEGER_REGISTERS,
                                                    FACT_VECTOR_REGISTERS, FACT_STORE_QUEUE};
    static const enum fact schedulers[SCHEDULER_COUNT] = {
        FACT_INTEGER_SCHEDULER, FACT_VECTOR_SCHEDULER, FACT_LOAD_SCHEDULER};
    const double *facts = simulation->workspace->machine->facts;
    for (int i = 0; i < BUFFER_COUNT; i++)
        simulation->sizes[i] = (uint32_t)fmax(32, fmin(facts[buffers[i]], RING));
    for (int i = 0; i < SCHEDULER_COUNT; i++)
        simulation->capacities[i] = (uint32_t)fmax(1, fmin(facts[schedulers[i]], UINT8_MAX));
}

double simulate(struct workspace *workspace, bool records_timeline)
{
    static const char *const causes[] = {
        "the reorder buffer fills", "the integer registers run out", "the vector registers run out",
        "the store queue fills",    "the integer scheduler fills",   "the vector scheduler fills",
        "the load scheduler fills"};
    struct prediction *prediction = workspace->prediction;
    size_t count = workspace->body->count;
    unsigned half = count > LONGEST_REPEATED
                        ? 1
                        : (unsigned)MAX(FEWEST_PASSES, INSTRUCTIONS_TO_RUN / count) / 2;
    struct simulation *simulation = workspace_scratch(
        workspace, sizeof *simulation + 2 * half * workspace->nodes.count * sizeof(double));
    simulation->workspace = workspace;
    set_sizes(simulation);
    double slots = 0;
    double front_end = 0;
    workspace->scarce_ports = 0;
    ARRAY_EACH(cost, &prediction->costs)
        slots += cost->slots;
    ARRAY_EACH(limit, &prediction->limits) {
        if (limit->kind == LIMIT_FRONT_END)
            front_end = later(front_end, limit->cycles);
        ARRAY_EACH(other, &prediction->limits)
            if (limit->ports != other->ports && !(limit->ports & ~other->ports))
                workspace->scarce_ports |= limit->ports;
    }
    double halfway = 0;
    for (unsigned pass = 0; pass < 2 * half; pass++) {
        halfway = pass == half ? simulation->retired : halfway;
        for (size_t i = 0, node = 0; i < count; i++) {
            struct timeline_entry entry = {i, pass, .ready = NAN};
            node = run_instruction(simulation, node, front_end / later(slots, 1), &entry);
            if (records_timeline && pass < SHOWN_PASSES)
                *ARRAY_PUSH(&prediction->timeline) = entry;
        }
    }
    size_t worst = 0;
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        worst = simulation->stalls[i] > simulation->stalls[worst] ? i : worst;
    workspace->stall = causes[worst];
    return (simulation->retired - halfway) / half;
}
