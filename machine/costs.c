/* The slots and ports that each instruction takes where it stands. */
#include "machine/accesses.h"

#include <math.h>

static void add_form_uses(const struct machine_form *form, bool only_memory,
                          struct instruction_cost *cost)
{
    for (size_t i = 0; i < form->demand_count; i++)
        if (!only_memory || form->demand_kinds[i] != UOP_COMPUTE)
            cost->uses[cost->use_count++] =
                (struct port_use){form->demands[i].ports, form->demand_uops[i],
                                  form->demands[i].cycles, form->demand_kinds[i]};
}

static void add_plain_accesses(const struct machine *machine,
                               const struct loop_instruction *instruction,
                               struct instruction_cost *cost)
{
    if (instruction->load.size > 0 && machine->load_ports)
        cost->uses[cost->use_count++] = (struct port_use){machine->load_ports, 1, 1, UOP_LOAD};
    if (instruction->store.size > 0 && machine->store_ports)
        cost->uses[cost->use_count++] = (struct port_use){machine->store_ports, 1, 1, UOP_STORE};
}

/* A load from two lines holds its port for longer. */
static void add_crossing(const struct machine *machine, const struct access *load,
                         struct instruction_cost *cost)
{
    double share = access_crossing_share(load, LINE_SIZE);
    double across = machine->facts[load->size > sizeof(uint64_t) ? FACT_VECTOR_LOAD_ACROSS_LINE
                                                                 : FACT_LOAD_ACROSS_LINE];
    for (struct port_use *use = cost->uses; share > 0 && use < cost->uses + cost->use_count; use++)
        if (use->kind == UOP_LOAD)
            use->cycles += share * fmax(0, across * ports_count(use->ports) - use->cycles);
}

static void note_gaps(assumption_list *assumptions, int index, const struct machine_form *form)
{
    const char *what = form->has_ports ? "uops" : isnan(form->slots) ? "uops and ports" : "ports";
    if (!form->has_ports || isnan(form->slots))
        assumption_add(
            assumptions, ASSUMED_FIGURE, index, "the %s of `%s` are unknown: %s", what, form->name,
            isnan(form->slots) ? "it takes one slot" : "only its slots and throughput count")
            ->is_about_rates = true;
    else if (!form->are_ports_settled || !form->is_throughput_settled)
        assumption_add(assumptions, ASSUMED_FIGURE, index,
                       "the ports or the throughput of `%s` did not settle", form->name)
            ->is_about_rates = true;
}

/* A call or a return can only be measured with its partner, so its ports never show. */
static bool is_call_or_return(const struct loop_instruction *instruction)
{
    return instruction->is_taken && instruction->load.size + instruction->store.size > 0;
}

void costs_find(struct workspace *workspace)
{
    const struct loop_body *body = workspace->body;
    workspace->stores.count = workspace->stores_before.count = 0;
    for (size_t i = 0; i < body->count; i++) {
        const struct loop_instruction *instruction = &body->instructions[i];
        const struct machine_form *form = instruction->form;
        struct instruction_cost *cost = ARRAY_PUSH(&workspace->prediction->costs);
        cost->use_count = 0;
        cost->slots = (form && !isnan(form->slots) ? form->slots : 1) + instruction->extra_slots -
                      instruction->is_fused;
        cost->latency = NAN;
        cost->has_ports = form && form->has_ports;
        cost->is_fused = instruction->is_fused || (i > 0 && instruction[-1].is_fused);
        cost->is_idiom = instruction->is_idiom;
        cost->is_eliminated = form && form->is_eliminated;
        cost->is_forwarded = cost->is_renamed = cost->is_critical = false;
        if (!cost->has_ports)
            add_plain_accesses(workspace->machine, instruction, cost);
        else if (!instruction->is_idiom || form->idiom_needs_ports)
            add_form_uses(form, instruction->is_fused, cost);
        if (body->is_unordered)
            continue;
        add_crossing(workspace->machine, &instruction->load, cost);
        *ARRAY_PUSH(&workspace->stores_before) = (uint32_t)workspace->stores.count;
        if (instruction->store.size > 0)
            *ARRAY_PUSH(&workspace->stores) = (uint32_t)i;
        if (form && !is_call_or_return(instruction))
            note_gaps(&workspace->prediction->assumptions, (int)i, form);
    }
}
