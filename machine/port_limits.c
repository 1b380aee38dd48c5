/* The limits that ports and the units behind them set. */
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
        double stretch = !workspace->body->is_unordered
                             ? 1
                             : stretch_of(workspace->body->instructions[i].form, frictions);
        for (const struct port_use *use = cost->uses; use < cost->uses + cost->use_count; use++) {
            bool is_load = use->ports & workspace->machine->load_ports;
            add_demand(&demands,
                       (struct port_demand){
                           use->ports, use->cycles * (is_load ? 1 : stretch),
                           frictions[is_load ? FRICTION_BLIND_LOADS : FRICTION_BLIND_UOPS]});
        }
    }
    struct port_demand lost = contention_find(workspace);
    if (lost.cycles > 0)
        add_demand(&demands, lost);
    uint64_t busiest = 0;
    double held = frictions[FRICTION_STORE] * stores;
    double most = bound_cycles(demands.items, demands.count, &busiest);
    if (busiest)
        workspace_add_limit(
            workspace, (struct limit){.kind = LIMIT_PORTS, .cycles = most + held, "uops", busiest});
    for (size_t i = 0; i < demands.count && !workspace->body->is_unordered; i++) {
        uint64_t ports = demands.items[i].ports;
        if (ports != busiest)
            workspace_add_limit(workspace, (struct limit){.kind = LIMIT_PORTS,
                                                          .cycles = bound_cycles_on(
                                                              demands.items, demands.count, ports),
                                                          "uops",
                                                          ports});
    }
}

static bool holds_a_unit(const struct machine_form *form)
{
    return form->has_ports &&
           form->throughput >= fmin(form->port_cycles + 1, fmax(2, 1.1 * form->port_cycles));
}

/* By microcode, of which a core runs one at a time. */
static bool is_sequenced(const struct machine_form *form)
{
    return !form->has_ports && form->is_microcoded;
}

/* Forms that hold a unit for cycles on end, and longer than their ports, are taken to share it if
 * they share their first ports. */
static bool share_a_unit(const struct machine_form *one, const struct machine_form *other)
{
    return one == other || (is_sequenced(one) && is_sequenced(other)) ||
           (holds_a_unit(one) && holds_a_unit(other) &&
            one->demands[0].ports == other->demands[0].ports);
}

/* A little more than its ports need is the loss of the loop that measured it. */
static bool has_own_limit(const struct loop_body *body, const struct loop_instruction *instruction)
{
    const struct machine_form *form = instruction->form;
    return form && !(form->slots < 1) && !instruction->is_idiom && !instruction->had_partner &&
           (!instruction->is_taken || instruction->load.size + instruction->store.size > 0) &&
           (body->is_unordered || !form->has_ports || holds_a_unit(form) ||
            form->throughput > 1.4 * form->port_cycles);
}

static double throughput_of(const struct loop_instruction *instruction)
{
    double cycles = machine_form_throughput(instruction->form, instruction->data);
    return fmax(cycles,
                instruction->largeness * machine_form_throughput(instruction->form, DATA_LARGE));
}

static void add_unit(struct workspace *workspace)
{
    enum {
        MOST_UNITS = 32
    };
    const struct loop_body *body = workspace->body;
    struct limit units[MOST_UNITS];
    size_t count = 0;
    for (size_t i = 0; i < body->count; i++) {
        const struct loop_instruction *own = &body->instructions[i];
        if (!has_own_limit(body, own))
            continue;
        size_t at = 0;
        while (at < count &&
               !share_a_unit(body->instructions[units[at].instruction].form, own->form))
            at++;
        if (at == count && count < MOST_UNITS)
            units[count++] = (struct limit){
                .kind = LIMIT_UNIT, .cycles = 0, "its own throughput", .instruction = (int)i};
        if (at < count)
            units[at].cycles += throughput_of(own);
    }
    for (size_t i = 0; i < count; i++)
        workspace_add_limit(workspace, units[i]);
}

static void add_transfers(struct workspace *workspace)
{
    struct limit limit = {.kind = LIMIT_UNIT, .cause = "moves into the vector registers"};
    for (size_t i = workspace->body->count; i-- > 0;) {
        double cycles = workspace->body->instructions[i].transfer_cycles;
        limit.cycles += cycles;
        limit.instruction = cycles > 0 ? (int)i : limit.instruction;
    }
    workspace_add_limit(workspace, limit);
}

/* What stores cost in real code follows from their addresses, and needs no friction. */
void ports_add_limits(struct workspace *workspace)
{
    double stores = 0;
    for (size_t i = 0; i < workspace->body->count && workspace->body->is_unordered; i++)
        stores +=
            workspace->body->instructions[i].form && workspace->body->instructions[i].form->stores;
    add_ports(workspace, stores);
    add_unit(workspace);
    add_transfers(workspace);
}
