/* What a scheduler loses where integer uops wait for each other. A uop that could start at once,
 * but finds its ports busy, makes the uops that expect its result take a port in vain. */
#include "machine/workspace.h"

#include <math.h>

static const struct port_use *integer_use(const struct workspace *workspace,
                                          const struct node *node)
{
    const struct instruction_cost *cost = &workspace->prediction->costs.items[node->instruction];
    if (node->kind > NODE_RESULT || workspace->body->instructions[node->instruction].is_vector)
        return NULL;
    for (size_t i = 0; i < cost->use_count; i++)
        if (cost->uses[i].kind == UOP_COMPUTE)
            return &cost->uses[i];
    return NULL;
}

static const struct node *source_of(const struct workspace *workspace, const struct node *node,
                                    uint32_t edge)
{
    uint32_t from = workspace->edges.items[node->first_edge + edge].from;
    return &workspace->nodes.items[graph_origin(workspace, from)];
}

/* For a uop that waits for this one, so many instructions later: in cycles of all their ports. */
static double penalty_after(const struct workspace *workspace, const struct node *producer,
                            size_t distance)
{
    const struct machine *machine = workspace->machine;
    const struct measured_curve *pairs = &machine->curves[CURVE_DEPENDENT_PAIR];
    double penalty = measured_curve_at(pairs, (double)distance) - measured_curve_at(pairs, 0);
    if (integer_use(workspace, producer)->uops > 1)
        penalty = fmin(penalty, machine->facts[FACT_LATER_LINK_PENALTY]);
    for (uint32_t i = 0; i < producer->edge_count; i++) {
        const struct node *source = source_of(workspace, producer, i);
        if (integer_use(workspace, source))
            penalty = fmin(penalty, machine->facts[FACT_LATER_LINK_PENALTY]);
        else if (workspace->body->instructions[source->instruction].load.size > 0)
            penalty = fmin(penalty, machine->facts[FACT_LOADED_PAIR_PENALTY]);
    }
    return penalty;
}

/* Nothing is lost by a uop that waits longer for a separate load. */
static double penalty_of(const struct workspace *workspace, const struct node *node)
{
    const struct loop_body *body = workspace->body;
    double penalty = 0;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        const struct node *source = source_of(workspace, node, i);
        size_t distance =
            (node->instruction + body->count - source->instruction - 1) % body->count + 1;
        if (integer_use(workspace, source))
            penalty = fmax(penalty, penalty_after(workspace, source, distance));
        else if (source->kind == NODE_OPERATION &&
                 body->instructions[source->instruction].load.size > 0)
            return 0;
    }
    return penalty;
}

struct port_demand contention_find(const struct workspace *workspace)
{
    const struct machine *machine = workspace->machine;
    struct port_demand lost = {0};
    /* The time of two independent uops says how many ports there are. */
    double ports = 2 / measured_curve_at(&machine->curves[CURVE_DEPENDENT_PAIR], 0);
    uint64_t quick_ports = 0;
    ARRAY_EACH(node, &workspace->nodes) {
        const struct port_use *use = integer_use(workspace, node);
        lost.ports |= use ? use->ports : 0;
        quick_ports |= use && node->latency <= 1 ? use->ports : 0;
    }
    ARRAY_EACH(node, &workspace->nodes) {
        const struct port_use *use =
            node->kind == NODE_OPERATION ? integer_use(workspace, node) : NULL;
        if (!use || isnan(ports))
            continue;
        /* A slow uop's result takes the way back that a quick one on its port would have used. */
        bool blocks = node->latency > 2 && use->ports & quick_ports;
        lost.cycles += ports * fmax(penalty_of(workspace, node),
                                    blocks ? machine->facts[FACT_MIXED_LATENCY_PENALTY] : 0);
    }
    return lost;
}
