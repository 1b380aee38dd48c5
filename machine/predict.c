#include "machine/predict.h"

#include "machine/latency.h"

#include <stdio.h>
#include <string.h>

void *workspace_scratch(struct workspace *workspace, size_t size)
{
    struct buffer *scratch = &workspace->scratch;
    scratch->data = memory_reserve(scratch->data, &scratch->capacity, size + 1, 1);
    return memset(scratch->data, 0, size);
}

/* Keeps the greatest first, and among equals the earliest. */
void workspace_add_limit(struct workspace *workspace, struct limit limit)
{
    if (!(limit.cycles > 0))
        return;
    struct limit *place = ARRAY_PUSH(&workspace->prediction->limits);
    for (; place > workspace->prediction->limits.items && place[-1].cycles < limit.cycles; place--)
        *place = place[-1];
    *place = limit;
}

static struct workspace *begin(const struct machine *machine, const struct loop_body *body,
                               struct prediction *prediction)
{
    if (!prediction->workspace)
        prediction->workspace = memory_allocate(1, sizeof *prediction->workspace);
    prediction->limits.count = prediction->costs.count = prediction->assumptions.count = 0;
    prediction->chain.count = prediction->pressures.count = prediction->timeline.count = 0;
    prediction->chain_passes = 0;
    if (body->assumptions)
        ARRAY_EACH(assumption, body->assumptions)
            *ARRAY_PUSH(&prediction->assumptions) = *assumption;
    struct workspace *workspace = prediction->workspace;
    workspace->machine = machine;
    workspace->body = body;
    workspace->nodes.count = 0;
    workspace->is_paced = false;
    workspace->failed_loads = 0;
    workspace->prediction = prediction;
    return workspace;
}

static double greatest_limit(const struct prediction *prediction)
{
    return prediction->limits.count > 0 ? prediction->limits.items[0].cycles : 0;
}

/* Where results come sooner while the scheduler is not full, it stays so unless even that chain is
 * the limit. */
static void add_chain(struct workspace *workspace, bool lists_links)
{
    const struct loop_body *body = workspace->body;
    double others = greatest_limit(workspace->prediction);
    bool can_be_paced = false;
    for (size_t i = 0; i < body->count; i++)
        can_be_paced |=
            body->instructions[i].is_vector && latency_is_paced(body->instructions[i].form);
    if (can_be_paced && workspace->prediction->limits.items[0].kind != LIMIT_PORTS &&
        chain_find(workspace, false) > others) {
        workspace->is_paced = true;
        graph_build(workspace);
        workspace->is_paced = chain_find(workspace, false) < 0.95 * others;
        graph_build(workspace);
    }
    double chain = chain_find(workspace, lists_links);
    workspace_add_limit(workspace, (struct limit){.kind = LIMIT_CHAIN, .cycles = chain, "latency"});
    if (chain > others && workspace->may_be_renamed != WHOLE_LOOP)
        assumption_add(&workspace->prediction->assumptions, ASSUMED_FIGURE,
                       workspace->may_be_renamed,
                       "a load that follows a store through memory waits for forwarding, though "
                       "this core may guess its data sooner");
}

static void add_scheduling(struct workspace *workspace, bool records_timeline)
{
    const double resolution = 0.02; /* of a simulation of few passes */
    double bound = greatest_limit(workspace->prediction);
    bool can_matter = simulation_can_matter(workspace, bound);
    if (!can_matter && !records_timeline)
        return;
    struct limit simulated = simulate(workspace, records_timeline);
    if (can_matter && simulated.cycles > (1 + resolution) * bound)
        workspace_add_limit(workspace, simulated);
}

/* What is unknown of slots and ports does no harm to a loop that mostly waits. */
static void weigh_assumptions(struct prediction *prediction)
{
    double rates = 0;
    ARRAY_EACH(limit, &prediction->limits)
        if (limit->kind != LIMIT_CHAIN && limit->cycles > rates)
            rates = limit->cycles;
    ARRAY_EACH(assumption, &prediction->assumptions)
        if (assumption->is_about_rates && 2 * rates < greatest_limit(prediction))
            assumption->kind = ASSUMED_DATA;
}

void machine_predict(const struct machine *machine, const struct loop_body *body,
                     enum detail detail, struct prediction *prediction)
{
    struct workspace *workspace = begin(machine, body, prediction);
    bool has_graph = !body->is_unordered && body->count > 0;
    costs_find(workspace);
    if (has_graph)
        graph_build(workspace);
    ports_add_limits(workspace);
    front_end_add_limits(workspace);
    memory_add_limits(workspace);
    if (has_graph) {
        add_chain(workspace, detail >= DETAIL_REASONS);
        add_scheduling(workspace, detail >= DETAIL_TIMELINE);
        weigh_assumptions(prediction);
    }
    if (prediction->limits.count == 0)
        *ARRAY_PUSH(&prediction->limits) =
            (struct limit){.kind = LIMIT_FRONT_END, .cycles = 0, "dispatch"};
    prediction->cycles = prediction->limits.items[0].cycles;
    if (detail >= DETAIL_REASONS)
        pressure_spread(workspace);
}

void limit_write_name(const struct machine *machine, const struct limit *limit,
                      char name[LIMIT_NAME_SIZE])
{
    static const char *const kinds[] = {[LIMIT_FRONT_END] = "front end",
                                        [LIMIT_PORTS] = "ports ",
                                        [LIMIT_CHAIN] = "loop-carried chain",
                                        [LIMIT_MEMORY] = "memory",
                                        [LIMIT_UNIT] = "unit",
                                        [LIMIT_SCHEDULING] = "scheduling"};
    char set[PORT_SET_NAME_SIZE] = "";
    if (limit->kind == LIMIT_PORTS)
        port_table_spell(&machine->ports, limit->ports, set);
    snprintf(name, LIMIT_NAME_SIZE, "%s%s", kinds[limit->kind], set);
}

void prediction_free(struct prediction *prediction)
{
    struct workspace *workspace = prediction->workspace;
    if (workspace) {
        free(workspace->stores.items);
        free(workspace->stores_before.items);
        free(workspace->nodes.items);
        free(workspace->edges.items);
        buffer_free(&workspace->scratch);
        free(workspace);
    }
    free(prediction->limits.items);
    free(prediction->costs.items);
    free(prediction->assumptions.items);
    free(prediction->chain.items);
    free(prediction->pressures.items);
    free(prediction->timeline.items);
    *prediction = (struct prediction){0};
}
