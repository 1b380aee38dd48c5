/* The limits that do not depend on what waits for what. */
#include "machine/workspace.h"

#include <math.h>

struct demands {
    struct port_demand items[BOUND_MAX_DEMANDS];
    size_t count;
};

static void add_demand(struct demands *demands, struct port_demand demand)
{
    size_t at = 0;
    while (at < demands->count && demands->items[at].ports != demand.ports)
        at++;
    if (at < demands->count)
        demands->items[at].cycles += demand.cycles;
    else if (at < BOUND_MAX_DEMANDS)
        demands->items[demands->count++] = demand;
}

double machine_least_cycles(const struct machine *machine, const struct machine_form *const *forms,
                            size_t count, double other_slots)
{
    struct demands demands = {.count = 0};
    double slots = other_slots;
    for (size_t i = 0; i < count; i++) {
        slots += forms[i]->slots;
        for (size_t j = 0; j < forms[i]->demand_count; j++)
            add_demand(&demands, forms[i]->demands[j]);
    }
    return fmax(bound_cycles(demands.items, demands.count, NULL), slots * machine->slot_cycles);
}

static double stretch_of(const struct machine_form *form, const double *frictions)
{
    if (!form)
        return 1;
    double surplus = fmin(1, fmax(0, form->throughput / form->port_cycles - 1));
    return 1 + frictions[FRICTION_SURPLUS] * surplus +
           frictions[FRICTION_SEVERAL_SLOTS] * (form->slots > 1);
}

static void add_ports(struct workspace *workspace, double stores)
{
    const double *frictions = workspace->machine->frictions;
    struct demands demands;
    demands.count = 0;
    for (size_t i = 0; i < workspace->body->count; i++) {
        const struct instruction_cost *cost = &workspace->prediction->costs.items[i];
        double stretch = stretch_of(workspace->body->instructions[i].form, frictions);
        for (const struct port_use *use = cost->uses; use < cost->uses + cost->use_count; use++) {
            bool is_load = use->ports & workspace->machine->load_ports;
            add_demand(&demands,
                       (struct port_demand){
                           use->ports, use->cycles * (is_load ? 1 : stretch),
                           frictions[is_load ? FRICTION_BLIND_LOADS : FRICTION_BLIND_UOPS]});
        }
    }
    uint64_t busiest = 0;
    double held = frictions[FRICTION_STORE] * stores;
    double most = bound_cycles(demands.items, demands.count, &busiest);
    if (busiest)
        workspace_add_limit(workspace, (struct limit){LIMIT_PORTS, most + held, "uops", busiest});
    for (size_t i = 0; i < demands.count && !workspace->body->is_unordered; i++) {
        uint64_t ports = demands.items[i].ports;
        if (ports != busiest)
            workspace_add_limit(workspace,
                                (struct limit){LIMIT_PORTS,
                                               bound_cycles_on(demands.items, demands.count, ports),
                                               "uops", ports});
    }
}

static void add_front_end(struct workspace *workspace)
{
    const struct machine *machine = workspace->machine;
    double slots = workspace->body->other_slots;
    double taken = 0;
    for (size_t i = 0; i < workspace->body->count; i++) {
        slots += workspace->prediction->costs.items[i].slots;
        taken += workspace->body->instructions[i].is_taken;
    }
    workspace_add_limit(workspace, (struct limit){LIMIT_FRONT_END,
                                                  slots * machine->slot_cycles *
                                                      (1 + machine->frictions[FRICTION_DISPATCH]),
                                                  "dispatch"});
    workspace_add_limit(workspace,
                        (struct limit){LIMIT_FRONT_END,
                                       taken / machine->facts[FACT_TAKEN_BRANCHES_PER_CYCLE],
                                       "taken branches"});
}

static bool holds_a_unit(const struct machine_form *form)
{
    return form && form->throughput >= form->port_cycles + 1;
}

/* Forms that hold a unit for whole cycles beyond their ports are taken to share it if they share
 * their first ports. */
static void add_unit(struct workspace *workspace)
{
    const struct loop_body *body = workspace->body;
    struct limit most = {LIMIT_UNIT, 0, "its own throughput"};
    for (size_t i = 0; i < body->count; i++) {
        const struct machine_form *form = body->instructions[i].form;
        if (!form || body->instructions[i].is_idiom || (!body->is_unordered && !holds_a_unit(form)))
            continue;
        double cycles = machine_form_throughput(form, body->instructions[i].data);
        for (size_t j = i + 1; j < body->count && holds_a_unit(form); j++) {
            const struct loop_instruction *other = &body->instructions[j];
            if (holds_a_unit(other->form) &&
                other->form->demands[0].ports == form->demands[0].ports)
                cycles += machine_form_throughput(other->form, other->data);
        }
        if (cycles > most.cycles) {
            most.cycles = cycles;
            most.instruction = (int)i;
        }
    }
    workspace_add_limit(workspace, most);
}

void limits_add_throughputs(struct workspace *workspace)
{
    const struct machine *machine = workspace->machine;
    double loads = 0;
    double stores = 0;
    for (size_t i = 0; i < workspace->body->count; i++) {
        const struct loop_instruction *instruction = &workspace->body->instructions[i];
        loads += instruction->load.size > 0 || (instruction->form && instruction->form->loads);
        stores += instruction->store.size > 0 || (instruction->form && instruction->form->stores);
    }
    add_ports(workspace, stores);
    add_front_end(workspace);
    workspace_add_limit(workspace,
                        (struct limit){LIMIT_MEMORY,
                                       (loads + stores) / machine->facts[FACT_ACCESSES_PER_CYCLE],
                                       "address units"});
    workspace_add_limit(workspace,
                        (struct limit){LIMIT_MEMORY,
                                       machine->frictions[FRICTION_SCATTER] * stores /
                                           machine->facts[FACT_SCATTERED_STORES_PER_CYCLE],
                                       "stores to different lines"});
    add_unit(workspace);
}
