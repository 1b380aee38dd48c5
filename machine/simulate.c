/* Runs the passes of a loop through dispatch, the buffers, the schedulers and retirement. */
#include "machine/schedule.h"
#include "machine/workspace.h"

#include <math.h>
#include <sys/param.h>

enum {
    INSTRUCTIONS_TO_RUN = 800, /* half of them to fill the buffers */
    FEWEST_PASSES = 8,
    LONGEST_REPEATED = 2000, /* a longer pass runs twice */
    SHOWN_PASSES = 4,
    FETCHED_AHEAD = 64, /* slots, while dispatch stalls */
    SMALLEST_BUFFER = 32,
};

/* Their entries are held until their instruction retires. */
enum buffer_kind {
    BUFFER_REORDER,
    BUFFER_INTEGER_REGISTERS,
    BUFFER_VECTOR_REGISTERS,
    BUFFER_STORES,
    BUFFER_COUNT,
};

/* After those for each buffer and each scheduler. */
enum {
    STALL_MISPREDICTION = BUFFER_COUNT + SCHEDULER_COUNT,
    STALL_COUNT,
};

struct simulation {
    const struct workspace *workspace;
    struct schedule schedule;
    struct ring buffers[BUFFER_COUNT];
    double slot_cycles; /* at the rate of the front end's greatest limit */
    double fetched, dispatched, retired;
    double operation_issued; /* the instruction's, if it had to wait for a port; or else 0 */
    double stalls[STALL_COUNT];
    double finished[]; /* by pass, then by node */
};

static double later(double left, double right)
{
    return left > right ? left : right;
}

static void stall_until(struct simulation *simulation, unsigned cause, double time)
{
    if (time <= simulation->dispatched)
        return;
    simulation->stalls[cause] += time - simulation->dispatched;
    simulation->dispatched = time;
}

/* Returns when the last of the node's uops is issued. */
static double issue_uops(struct simulation *simulation, const struct node *node, double ready,
                         struct timeline_entry *entry)
{
    const struct workspace *workspace = simulation->workspace;
    const struct instruction_cost *cost = &workspace->prediction->costs.items[node->instruction];
    if (node->kind != NODE_OPERATION && node->kind != NODE_LOAD && node->kind != NODE_STORE_ADDRESS)
        return node->kind == NODE_RESULT ? later(ready, simulation->operation_issued) : ready;
    enum uop_kind kind = node->kind == NODE_OPERATION ? UOP_COMPUTE
                         : node->kind == NODE_LOAD    ? UOP_LOAD
                                                      : UOP_STORE;
    enum scheduler_kind scheduler = kind != UOP_COMPUTE ? SCHEDULER_LOAD
                                    : workspace->body->instructions[node->instruction].is_vector
                                        ? SCHEDULER_VECTOR
                                        : SCHEDULER_INTEGER;
    double issued = ready;
    for (const struct port_use *use = cost->uses; use < cost->uses + cost->use_count; use++) {
        if (use->kind != kind)
            continue;
        struct issue issue =
            schedule_add(&simulation->schedule, scheduler, use, simulation->dispatched, ready);
        stall_until(simulation, BUFFER_COUNT + (unsigned)scheduler, issue.dispatched);
        issued = later(issued, issue.issued);
        entry->ports |= issue.ports;
    }
    if (node->kind == NODE_OPERATION)
        simulation->operation_issued = issued > ready ? issued : 0;
    return issued;
}

static void run_node(struct simulation *simulation, size_t index, struct timeline_entry *entry)
{
    const struct workspace *workspace = simulation->workspace;
    const struct node *node = &workspace->nodes.items[index];
    double *finished = simulation->finished + entry->pass * workspace->nodes.count;
    double ready = entry->dispatched;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        const struct edge *edge = &workspace->edges.items[node->first_edge + i];
        if (edge->passes <= entry->pass)
            ready = later(ready, (finished - edge->passes * workspace->nodes.count)[edge->from] +
                                     edge->cycles - node->latency);
    }
    double issued = issue_uops(simulation, node, ready, entry);
    bool is_renamed =
        node->kind == NODE_LOAD && workspace->prediction->costs.items[node->instruction].is_renamed;
    finished[index] = (is_renamed ? ready : issued) + node->latency;
    if (isnan(entry->ready) && node->kind != NODE_SYNCHRONISATION) {
        entry->ready = ready;
        entry->issued = issued;
    }
    entry->finished = later(entry->finished, issued + node->latency);
}

/* What the next longer loop that was measured took beyond its passes, if that is a misprediction.
 */
static double loop_end_cycles(const struct machine *machine, uint32_t run)
{
    const struct measured_curve *curve = &machine->curves[CURVE_INNER_LOOP];
    if (curve->count < 2 || run < curve->x[0])
        return 0;
    size_t last = curve->count - 1;
    double pass =
        (curve->cycles[last] - curve->cycles[last - 1]) / (curve->x[last] - curve->x[last - 1]);
    size_t at = 0;
    while (at < last && curve->x[at] < run)
        at++;
    double excess = curve->cycles[at] - curve->x[at] * pass;
    return excess > machine->facts[FACT_MISPREDICT_PENALTY] / 2 ? excess : 0;
}

/* Returns the next instruction's first node. */
static size_t run_instruction(struct simulation *simulation, size_t node,
                              struct timeline_entry *entry)
{
    const struct workspace *workspace = simulation->workspace;
    const struct loop_instruction *own = &workspace->body->instructions[entry->instruction];
    const struct instruction_cost *cost = &workspace->prediction->costs.items[entry->instruction];
    bool writes = own->writes_register && cost->use_count > 0;
    const unsigned entries[BUFFER_COUNT] = {[BUFFER_REORDER] =
                                                (unsigned)MIN(cost->slots + 0.5, SMALLEST_BUFFER),
                                            [BUFFER_INTEGER_REGISTERS] = writes && !own->is_vector,
                                            [BUFFER_VECTOR_REGISTERS] = writes && own->is_vector,
                                            [BUFFER_STORES] = own->store.size > 0};
    simulation->dispatched = later(simulation->dispatched, simulation->fetched);
    for (unsigned i = 0; i < BUFFER_COUNT; i++)
        if (entries[i] > 0)
            stall_until(simulation, i, ring_room(&simulation->buffers[i], entries[i]));
    entry->dispatched = (uint32_t)simulation->dispatched;
    for (; node < workspace->nodes.count &&
           workspace->nodes.items[node].instruction == entry->instruction;
         node++)
        run_node(simulation, node, entry);
    simulation->fetched = later(simulation->fetched,
                                simulation->dispatched - FETCHED_AHEAD * simulation->slot_cycles) +
                          cost->slots * simulation->slot_cycles;
    double penalty = own->ended_run > 0 ? loop_end_cycles(workspace->machine, own->ended_run) : 0;
    if (penalty > 0) {
        stall_until(simulation, STALL_MISPREDICTION, entry->finished + penalty);
        simulation->fetched = simulation->dispatched;
    }
    simulation->dispatched += later(cost->slots * workspace->machine->slot_cycles, 0);
    entry->retired = simulation->retired = later(simulation->retired, entry->finished);
    for (unsigned i = 0; i < BUFFER_COUNT; i++)
        for (unsigned j = 0; j < entries[i]; j++)
            ring_take(&simulation->buffers[i], entry->retired);
    return node;
}

static struct simulation *begin(struct workspace *workspace, size_t passes)
{
    static const enum fact sizes[BUFFER_COUNT] = {FACT_REORDER_BUFFER, FACT_INTEGER_REGISTERS,
                                                  FACT_VECTOR_REGISTERS, FACT_STORE_QUEUE};
    const struct prediction *prediction = workspace->prediction;
    struct simulation *simulation = workspace_scratch(
        workspace, sizeof *simulation + passes * workspace->nodes.count * sizeof(double));
    simulation->workspace = workspace;
    for (int i = 0; i < BUFFER_COUNT; i++)
        simulation->buffers[i].size =
            (uint32_t)fmax(SMALLEST_BUFFER, fmin(workspace->machine->facts[sizes[i]], RING_SIZE));
    schedule_set_sizes(&simulation->schedule, workspace->machine);
    double slots = 0;
    ARRAY_EACH(cost, &prediction->costs)
        slots += cost->slots;
    /* The busiest sets that lie within others, as long as that leaves those a choice. */
    uint64_t *scarce = &simulation->schedule.scarce_ports;
    ARRAY_EACH(limit, &prediction->limits) {
        if (limit->kind == LIMIT_FRONT_END)
            simulation->slot_cycles =
                later(simulation->slot_cycles, limit->cycles / later(slots, 1));
        ARRAY_EACH(other, &prediction->limits)
            if (!(limit->ports & ~other->ports) && other->ports & ~(*scarce | limit->ports))
                *scarce |= limit->ports;
    }
    return simulation;
}

static const char *cause_of(const struct simulation *simulation)
{
    static const char *const causes[STALL_COUNT] = {
        "the reorder buffer fills",     "the integer registers run out",
        "the vector registers run out", "the store queue fills",
        "the integer scheduler fills",  "the vector scheduler fills",
        "the load scheduler fills",     "an inner loop's end is mispredicted"};
    size_t worst = 0;
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        worst = simulation->stalls[i] > simulation->stalls[worst] ? i : worst;
    return simulation->stalls[worst] > 0 ? causes[worst] : "uops wait for each other's ports";
}

struct limit simulate(struct workspace *workspace, bool records_timeline)
{
    size_t count = workspace->body->count;
    size_t half =
        count > LONGEST_REPEATED ? 1 : MAX(FEWEST_PASSES, INSTRUCTIONS_TO_RUN / count) / 2;
    struct simulation *simulation = begin(workspace, 2 * half);
    size_t first_shown = 2 * half - MIN(SHOWN_PASSES, half);
    double halfway = 0;
    double start = 0; /* of the timeline */
    for (size_t pass = 0; pass < 2 * half; pass++) {
        halfway = pass == half ? simulation->retired : halfway;
        for (size_t i = 0, node = 0; i < count; i++) {
            struct timeline_entry entry = {i, (unsigned)pass, .ready = NAN};
            node = run_instruction(simulation, node, &entry);
            start = pass == first_shown && i == 0 ? entry.dispatched : start;
            if (records_timeline && pass >= first_shown)
                *ARRAY_PUSH(&workspace->prediction->timeline) =
                    (struct timeline_entry){i,
                                            (unsigned)(pass - first_shown),
                                            entry.dispatched - start,
                                            entry.ready - start,
                                            entry.issued - start,
                                            entry.finished - start,
                                            entry.retired - start,
                                            entry.ports};
        }
    }
    return (struct limit){.kind = LIMIT_SCHEDULING,
                          .cycles = (simulation->retired - halfway) / (double)half,
                          cause_of(simulation)};
}

/* By Little's law, the uops that wait at any time are their waits in a pass over its cycles. */
bool simulation_can_matter(struct workspace *workspace, double cycles)
{
    enum {
        FEW_VECTOR_UOPS = 2
    };
    const struct loop_body *body = workspace->body;
    double *finished = workspace_scratch(workspace, workspace->nodes.count * sizeof *finished);
    double waits = 0;
    unsigned vector_uops = 0;
    ARRAY_EACH(node, &workspace->nodes) {
        const struct loop_instruction *own = &body->instructions[node->instruction];
        double *time = &finished[node - workspace->nodes.items];
        *time = node->latency;
        for (uint32_t i = 0; i < node->edge_count; i++) {
            const struct edge *edge = &workspace->edges.items[node->first_edge + i];
            *time = later(*time, edge->passes == 0 ? finished[edge->from] + edge->cycles : 0);
        }
        if (own->is_taken)
            return true;
        waits += node->kind == NODE_OPERATION ? *time : 0;
        vector_uops += node->kind == NODE_OPERATION && own->is_vector && own->store.size == 0;
    }
    const double *facts = workspace->machine->facts;
    return vector_uops > FEW_VECTOR_UOPS ||
           waits > 0.6 * cycles * fmin(facts[FACT_INTEGER_SCHEDULER], facts[FACT_LOAD_SCHEDULER]);
}
