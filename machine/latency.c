#include "machine/latency.h"

#include <math.h>
#include <string.h>

double latency_in_whole_cycles(double cycles)
{
    if (!(cycles >= 0))
        return cycles;
    double whole = (double)(int64_t)(cycles + 0.5);
    return fabs(cycles - whole) < 0.2 ? whole : cycles;
}

/* For a pair without a figure: the slowest of the form's other pairs that are of its kind. */
static double guess(struct workspace *workspace, uint32_t instruction, bool is_from_address)
{
    const struct machine_form *form = workspace->body->instructions[instruction].form;
    double cycles = NAN;
    for (size_t i = 0; form && i < form->latencies.count; i++) {
        const struct form_latency *row = &form->latencies.items[i];
        if (row->data <= DATA_SMALL && !row->is_upper_bound &&
            (!form->loads || (strchr(row->source.text, '.') != NULL) == is_from_address))
            cycles = fmax(cycles, row->cycles);
    }
    if (!isnan(cycles))
        return cycles;
    if (form)
        assumption_add(&workspace->prediction->assumptions, ASSUMED_FIGURE, (int)instruction,
                       "a latency of `%s` is unknown: one cycle", form->name);
    return is_from_address ? workspace->load_latency + 1 : 1;
}

/* Only one pair is measured so. */
static const struct form_latency *paced_row(const struct machine_form *form)
{
    ARRAY_EACH(row, &form->latencies)
        if (row->data == DATA_PACED && row->cycles < 1.8)
            return row;
    return NULL;
}

bool latency_is_paced(const struct machine_form *form)
{
    return form && paced_row(form);
}

double latency_between(struct workspace *workspace, uint32_t instruction,
                       const struct end_name *source, enum input_role role,
                       const struct end_name *destination)
{
    const struct loop_instruction *own = &workspace->body->instructions[instruction];
    const struct form_latency *row =
        own->form ? machine_form_latency(own->form, source, destination,
                                         role == INPUT_OLD ? DATA_FALSE_DEPENDENCY : own->data)
                  : NULL;
    if (row && row->is_independent)
        return NAN;
    if (!row || isnan(row->cycles))
        return role == INPUT_OLD
                   ? NAN
                   : latency_in_whole_cycles(guess(workspace, instruction, role == INPUT_ADDRESS));
    if (row->is_eliminated)
        return 0;
    if (!row->is_settled)
        assumption_add(&workspace->prediction->assumptions, ASSUMED_FIGURE, (int)instruction,
                       "a latency of `%s` did not settle", own->form->name);
    const struct form_latency *large =
        own->largeness > 0 ? machine_form_latency(own->form, source, destination, DATA_LARGE) : row;
    double cycles = latency_in_whole_cycles(
        row->cycles + fmax(0, own->largeness * (large->cycles - row->cycles)));
    return workspace->is_paced && role == INPUT_VALUE && paced_row(own->form) ? fmin(cycles, 1)
                                                                              : cycles;
}

/* A chain can only time the way there and back, so each direction takes half. */
double latency_of_bypass(const struct machine *machine, enum domain from, enum domain to)
{
    static const struct {
        enum domain one, other;
        enum fact fact;
    } trips[] = {{DOMAIN_INTEGER, DOMAIN_FLOAT_ADD, FACT_BYPASS_INTEGER_FADD},
                 {DOMAIN_INTEGER, DOMAIN_FLOAT_MULTIPLY, FACT_BYPASS_INTEGER_FMUL},
                 {DOMAIN_SHUFFLE, DOMAIN_FLOAT_ADD, FACT_BYPASS_SHUFFLE_FADD},
                 {DOMAIN_SHUFFLE, DOMAIN_FLOAT_MULTIPLY, FACT_BYPASS_SHUFFLE_FMUL},
                 {DOMAIN_LOGIC, DOMAIN_FLOAT_ADD, FACT_BYPASS_LOGIC_FADD},
                 {DOMAIN_FLOAT_ADD, DOMAIN_FLOAT_MULTIPLY, FACT_BYPASS_FADD_FMUL},
                 {DOMAIN_INTEGER, DOMAIN_SHUFFLE, FACT_BYPASS_INTEGER_SHUFFLE},
                 {DOMAIN_INTEGER, DOMAIN_INTEGER_MULTIPLY, FACT_BYPASS_INTEGER_IMUL}};
    if (from == to || from == DOMAIN_NONE || to == DOMAIN_NONE)
        return 0;
    TABLE_EACH(trip, trips)
        if ((trip->one == from && trip->other == to) || (trip->one == to && trip->other == from))
            return fmax(0, latency_in_whole_cycles(machine->facts[trip->fact])) / 2;
    return 0;
}
