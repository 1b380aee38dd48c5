/* The slowest cycle of the graph, by Howard's policy iteration: each node follows one of its edges
 * back, and changes to another while that leads to a slower cycle, or later to the same. */
#include "machine/workspace.h"

#include <math.h>

enum {
    MOST_ROUNDS = 100,
};

static const double tolerance = 1e-9;

struct policy {
    const struct edge *edge; /* NULL for a node that waits for nothing */
    double rate;             /* cycles a pass of the cycle that it leads back to */
    double lead;             /* how late it is, at that rate */
    uint32_t walk;           /* that last came by, from 1 */
    uint32_t later;          /* the node from which that walk came */
};

static double lead_by(const struct policy *policies, const struct edge *edge, double rate)
{
    return policies[edge->from].lead + edge->cycles - rate * edge->passes;
}

static double rate_of_cycle(const struct policy *policies, uint32_t start)
{
    double cycles = 0;
    double passes = 0;
    uint32_t node = start;
    do {
        cycles += policies[node].edge->cycles;
        passes += policies[node].edge->passes;
        node = policies[node].edge->from;
    } while (node != start);
    return cycles / passes;
}

/* Walks back from each node to one that is settled or closes a cycle, then forward again. */
static void evaluate(struct policy *policies, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        policies[i].walk = 0;
    for (uint32_t start = 0; start < count; start++) {
        uint32_t last = NO_NODE;
        uint32_t node = start;
        for (; !policies[node].walk && policies[node].edge; node = policies[node].edge->from) {
            policies[node].walk = start + 1;
            policies[node].later = last;
            last = node;
        }
        if (policies[node].walk == start + 1)
            policies[node].rate = rate_of_cycle(policies, node);
        for (double rate = policies[node].rate; last != NO_NODE; last = policies[last].later) {
            policies[last].rate = rate;
            if (last != node)
                policies[last].lead = lead_by(policies, policies[last].edge, rate);
        }
    }
}

static bool improve(const struct workspace *workspace, struct policy *policies)
{
    bool has_changed = false;
    ARRAY_EACH(node, &workspace->nodes) {
        struct policy *policy = &policies[node - workspace->nodes.items];
        for (uint32_t i = 0; i < node->edge_count; i++) {
            const struct edge *edge = &workspace->edges.items[node->first_edge + i];
            double rate = policies[edge->from].rate;
            double lead = lead_by(policies, edge, rate);
            if (rate > policy->rate + tolerance ||
                (rate > policy->rate - tolerance && lead > policy->lead + tolerance)) {
                *policy = (struct policy){edge, rate, lead};
                has_changed = true;
            }
        }
    }
    return has_changed;
}

/* The nodes of one instruction make one link. The list starts at the earliest instruction. */
static void list_links(struct workspace *workspace, struct policy *policies, uint32_t start)
{
    struct prediction *prediction = workspace->prediction;
    for (size_t i = 0; i < workspace->nodes.count; i++)
        start = policies[start].edge->from;
    uint32_t first = start;
    uint32_t node = start;
    do {
        policies[policies[node].edge->from].later = node;
        first = node < first ? node : first;
        node = policies[node].edge->from;
    } while (node != start);
    struct chain_link *link = NULL;
    node = first;
    do {
        const struct node *own = &workspace->nodes.items[node];
        const struct edge *edge = policies[node].edge;
        if (!link || link->instruction != own->instruction || edge->passes > 0) {
            link = ARRAY_PUSH(&prediction->chain);
            *link = (struct chain_link){own->instruction, .passes = edge->passes};
        }
        link->cycles += edge->cycles;
        link->result = own->result;
        prediction->chain_passes += edge->passes;
        prediction->costs.items[own->instruction].is_critical = true;
        node = policies[node].later;
    } while (node != first);
}

double chain_find(struct workspace *workspace, bool lists_links)
{
    uint32_t count = (uint32_t)workspace->nodes.count;
    struct policy *policies = workspace_scratch(workspace, count * sizeof *policies);
    /* At a rate of 0 the leads are the longest paths, which find every cycle that takes time. */
    for (int round = 0; round < MOST_ROUNDS && improve(workspace, policies); round++)
        evaluate(policies, count);
    uint32_t slowest = 0;
    for (uint32_t i = 0; i < count; i++)
        slowest = policies[i].rate > policies[slowest].rate ? i : slowest;
    if (count == 0 || !(policies[slowest].rate > tolerance))
        return 0;
    if (lists_links)
        list_links(workspace, policies, slowest);
    return policies[slowest].rate;
}
