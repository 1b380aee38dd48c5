/* What a scheduler loses where integer uops wait for each other. A uop that could have started at
 * once, but finds its ports busy, makes the uops that expected its result take a port in vain. */
#include "machine/workspace.h"

#include <math.h>

static struct port_use *integer_use(const struct workspace *workspace, const struct node *node)
{
    struct instruction_cost *cost = &workspace->prediction->costs.items[node->instruction];
    if (node->kind > NODE_RESULT || workspace->body->instructions[node->instruction].is_vector)
        return NULL;
    for (size_t i = 0; i < cost->use_count; i++)
        if (cost->uses[i].kind == UOP_COMPUTE)
            return &cost->uses[i];
    return NULL;
}

struct producer {
    const struct node *node; /* the nearest integer uop that is waited for, or NULL */
    size_t distance;         /* in instructions */
    bool waits_for_load;
};

static struct producer producer_of(const struct workspace *workspace, const struct node *node)
{
    struct producer nearest = {.distance = SIZE_MAX};
    size_t count = workspace->body->count;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        const struct edge *edge = &workspace->edges.items[node->first_edge + i];
        const struct node *origin = &workspace->nodes.items[graph_origin(workspace, edge->from)];
        size_t distance = (node->instruction + count - origin->instruction - 1) % count + 1;
        nearest.waits_for_load |= workspace->body->instructions[origin->instruction].load.size > 0;
        if (distance < nearest.distance && integer_use(workspace, origin)) {
            nearest.node = origin;
            nearest.distance = distance;
        }
    }
    return nearest;
}

/* In cycles of one port. */
static double penalty_of(const struct workspace *workspace, struct producer producer)
{
    const struct measured_curve *pairs = &workspace->machine->curves[CURVE_DEPENDENT_PAIR];
    struct producer further = producer_of(workspace, producer.node);
    if (further.node || integer_use(workspace, producer.node)->uops > 1)
        return 0;
    double independent = measured_curve_at(pairs, 0);
    double penalty = measured_curve_at(pairs, (double)producer.distance) - independent;
    if (further.waits_for_load)
        penalty = fmin(penalty, workspace->machine->facts[FACT_LOADED_PAIR_PENALTY]);
    /* Two independent uops take that long, so it says how many ports there are. */
    return fmax(0, 2 * penalty / independent);
}

void contention_add_losses(struct workspace *workspace)
{
    ARRAY_EACH(node, &workspace->nodes) {
        struct port_use *use = node->kind == NODE_OPERATION ? integer_use(workspace, node) : NULL;
        struct producer producer = use ? producer_of(workspace, node) : (struct producer){0};
        if (producer.node)
            use->lost_cycles = penalty_of(workspace, producer);
    }
}
