#include "machine/predict.h"

#include "machine/workspace.h"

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
    workspace->prediction = prediction;
    return workspace;
}

void machine_predict(const struct machine *machine, const struct loop_body *body,
                     enum detail detail, struct prediction *prediction)
{
    struct workspace *workspace = begin(machine, body, prediction);
    costs_find(workspace);
    limits_add_throughputs(workspace);
    if (!body->is_unordered && body->count > 0) {
        graph_build(workspace);
        chain_find(workspace, detail >= DETAIL_REASONS);
        if (detail >= DETAIL_TIMELINE)
            simulate(workspace, true);
    }
    if (prediction->limits.count == 0)
        *ARRAY_PUSH(&prediction->limits) = (struct limit){LIMIT_FRONT_END, 0, "dispatch"};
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
