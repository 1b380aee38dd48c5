#include "reports/analysis/lines.h"

#include <math.h>
#include <string.h>

static bool has_part_in(const struct analysis *analysis, const struct limit *limit, size_t index)
{
    const struct loop_instruction *instruction = &analysis->body.instructions[index];
    const struct instruction_cost *cost = &analysis->prediction.costs.items[index];
    switch (limit->kind) {
    case LIMIT_PORTS:
        for (size_t i = 0; i < cost->use_count; i++)
            if (!(cost->uses[i].ports & ~limit->ports))
                return true;
        return false;
    case LIMIT_CHAIN:
        return cost->is_critical;
    case LIMIT_MEMORY:
        return instruction->store.size > 0 || instruction->load.size > 0;
    case LIMIT_UNIT:
        return instruction->form == analysis->body.instructions[limit->instruction].form;
    default:
        return false; /* all of them have */
    }
}

static void find_links(struct analysis *analysis)
{
    size_t *link_of = memory_allocate(analysis->lines.count, sizeof *link_of); /* from 1 */
    ARRAY_EACH(link, &analysis->prediction.chain) {
        size_t line = analysis->line_of.items[link->instruction];
        if (!link_of[line] || analysis->lines.items[line].times == 1) {
            *ARRAY_PUSH(&analysis->links) = (struct analysis_link){
                line, .passes = link->passes,
                .through = link->result == THROUGH_MEMORY
                               ? "memory"
                               : analysis->body.register_name((unsigned)link->result)};
            link_of[line] = analysis->links.count;
        }
        analysis->links.items[link_of[line] - 1].cycles += link->cycles;
    }
    free(link_of);
}

void lines_find(struct analysis *analysis)
{
    struct lookup addresses = {0};
    for (size_t i = 0; i < analysis->body.count; i++) {
        uint64_t address = analysis_step(analysis, i)->address;
        struct bytes key = {(const uint8_t *)&address, sizeof address};
        const uint32_t *known = lookup_find(&addresses, key);
        size_t position = known ? *known : analysis->lines.count;
        if (!known) {
            lookup_add(&addresses, key, (uint32_t)position);
            *ARRAY_PUSH(&analysis->lines) = (struct analysis_line){i};
        }
        struct analysis_line *line = &analysis->lines.items[position];
        line->times++;
        line->is_critical |= analysis->prediction.costs.items[i].is_critical;
        line->is_limiting |= has_part_in(analysis, analysis->prediction.limits.items, i);
        *ARRAY_PUSH(&analysis->line_of) = position;
    }
    lookup_free(&addresses);
    find_links(analysis);
}

struct port_pressure *lines_sum_pressures(const struct analysis *analysis)
{
    struct port_pressure *sums = memory_allocate(analysis->lines.count, sizeof *sums);
    for (size_t i = 0; i < analysis->prediction.pressures.count; i++)
        for (size_t port = 0; port < analysis->machine.ports.count; port++)
            sums[analysis->line_of.items[i]].cycles[port] +=
                analysis->prediction.pressures.items[i].cycles[port];
    return sums;
}

double lines_uops(const struct analysis *analysis, size_t instruction)
{
    const struct machine_form *form = analysis->body.instructions[instruction].form;
    return form && !isnan(form->slots) ? analysis->prediction.costs.items[instruction].slots : NAN;
}

double lines_latency(const struct analysis *analysis, size_t instruction)
{
    const struct machine_form *form = analysis->body.instructions[instruction].form;
    return form && form->latencies.count > 0 ? analysis->prediction.costs.items[instruction].latency
                                             : NAN;
}

static int compare_uses(const void *left, const void *right, void *ports)
{
    char names[2][PORT_SET_NAME_SIZE];
    port_table_spell(ports, ((const struct port_use *)left)->ports, names[0]);
    port_table_spell(ports, ((const struct port_use *)right)->ports, names[1]);
    return strcmp(names[0], names[1]);
}

static void add_use(struct pass_totals *totals, const struct port_use *use)
{
    ARRAY_EACH(sum, &totals->uses) {
        if (sum->ports == use->ports) {
            sum->uops += use->uops;
            sum->cycles += use->cycles;
            return;
        }
    }
    *ARRAY_PUSH(&totals->uses) = *use;
}

struct pass_totals lines_sum_costs(const struct analysis *analysis)
{
    struct pass_totals totals = {.has_ports = true};
    for (size_t i = 0; i < analysis->body.count; i++) {
        const struct instruction_cost *cost = &analysis->prediction.costs.items[i];
        totals.uops += lines_uops(analysis, i);
        totals.has_ports &= cost->has_ports;
        for (size_t j = 0; j < cost->use_count; j++)
            add_use(&totals, &cost->uses[j]);
    }
    if (totals.uses.count > 0)
        qsort_r(totals.uses.items, totals.uses.count, sizeof *totals.uses.items, compare_uses,
                (void *)&analysis->machine.ports);
    return totals;
}
