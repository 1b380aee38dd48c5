#include "reports/tablegen/fit.h"

#include "reports/tablegen/issue.h"
#include "reports/tablegen/x86/samples.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* The shares of a figure by which a model may be off. */
static const double latency_slack = 0.05;
static const double throughput_slack = 0.12;
static const double loose_slack = 0.5;
/* In cycles: no throughput is measured more finely. */
static const double throughput_grain = 0.04;
/* A loop that is slower than its ports by less may owe that to the helpers between its copies. */
static const double least_surplus = 0.1;
/* A form that is faster may owe its throughput to having few registers, as with high bytes. */
static const double least_own_case = 0.6;
/* TableGen's tables have 13 bits for uops, and 16 for cycles. */
static const double most_uops = 1000;
static const double most_cycles = 30000;

struct timing timing_unknown(void)
{
    struct timing timing = {.cost.uops = UNKNOWN};
    for (size_t def = 0; def < TIMING_MOST_DEFS; def++)
        timing_set_latency(&timing, def, UNKNOWN);
    return timing;
}

bool sample_is_certain(const struct sample *sample)
{
    const struct machine_form *form = sample->form;
    ARRAY_EACH(pair, &sample->pairs)
        if (!pair->is_settled)
            return false;
    return form->has_ports && form->are_ports_settled && form->is_throughput_settled;
}

bool sample_has_use(const struct sample *sample, size_t use)
{
    ARRAY_EACH(pair, &sample->pairs)
        if (pair->use == (int)use)
            return true;
    return false;
}

static int whole(double cycles)
{
    return (int)lround(fmin(cycles, most_cycles));
}

static int advance_of(const struct timing *timing, const struct sample_pair *pair)
{
    return pair->use == NO_USE ? 0 : timing->advances[pair->use];
}

static size_t count_misfits(const struct timing *timing, const struct sample *sample)
{
    size_t misfits = 0;
    ARRAY_EACH(pair, &sample->pairs) {
        int latency = timing_latency(timing, pair->def);
        double slack = (pair->is_settled ? latency_slack : loose_slack) * pair->cycles;
        misfits += latency == UNKNOWN || fabs(MAX(0, latency - advance_of(timing, pair)) -
                                              pair->cycles) > fmax(0.55, slack);
    }
    return misfits;
}

static enum sched_operand kind_of_use(const struct sched_opcode *opcode, size_t use)
{
    size_t index = opcode->def_count + use;
    if (index < opcode->operands.count)
        return opcode->operands.items[index];
    /* Nothing waits for an immediate, nor for a control register. */
    index -= opcode->operands.count;
    return index < opcode->implicit_uses.count &&
                   !text_matches(opcode->implicit_uses.items[index], "MXCSR")
               ? SCHED_REGISTER
               : SCHED_IMMEDIATE;
}

static bool lacks_its_load(const struct sample *sample)
{
    bool lacks = false;
    for (size_t use = 0; use < TIMING_MOST_USES; use++) {
        if (kind_of_use(sample->opcode, use) != SCHED_BASE)
            continue;
        if (sample_has_use(sample, use))
            return false;
        lacks = sample->reads_memory;
    }
    return lacks;
}

/* Each def takes as long as from its slowest source. */
static void set_latencies(struct timing *timing, const struct sample *sample,
                          const struct machine *machine)
{
    int longest[TIMING_MOST_DEFS];
    int overall = 0;
    TABLE_EACH(latency, longest)
        *latency = UNKNOWN;
    int load = lacks_its_load(sample) ? whole(fmax(0, machine->facts[FACT_L1_LATENCY])) : 0;
    ARRAY_EACH(pair, &sample->pairs) {
        longest[pair->def] = MAX(longest[pair->def], load + whole(pair->cycles));
        overall = MAX(overall, longest[pair->def]);
    }
    for (size_t def = 0; def < TIMING_MOST_DEFS; def++)
        timing_set_latency(timing, def, longest[def] == UNKNOWN ? overall : longest[def]);
}

/* A use has one advance for all defs, so it gets the one that suits most of its pairs, and the
 * first def's among equals. One that was not measured goes with its like. */
static void set_advances(struct timing *timing, const struct sample *sample)
{
    int of_registers = 0;
    int of_base = 0;
    memset(timing->advances, 0, sizeof timing->advances);
    for (size_t use = 0; use < TIMING_MOST_USES; use++) {
        size_t fewest = SIZE_MAX;
        struct timing trial = *timing;
        ARRAY_EACH(pair, &sample->pairs) {
            if (pair->use != (int)use)
                continue;
            trial.advances[use] = timing_latency(timing, pair->def) - whole(pair->cycles);
            if (count_misfits(&trial, sample) < fewest) {
                fewest = count_misfits(&trial, sample);
                *timing = trial;
            }
        }
        if (kind_of_use(sample->opcode, use) == SCHED_REGISTER)
            of_registers = MAX(of_registers, timing->advances[use]);
        else if (kind_of_use(sample->opcode, use) == SCHED_BASE)
            of_base = timing->advances[use];
    }
    for (size_t use = 0; use < TIMING_MOST_USES && sample->reads_memory; use++) {
        enum sched_operand kind = kind_of_use(sample->opcode, use);
        if (!sample_has_use(sample, use))
            timing->advances[use] = kind == SCHED_REGISTER ? of_registers
                                    : kind == SCHED_INDEX  ? of_base
                                                           : 0;
    }
}

static void fit_latencies(struct timing *timing, const struct sample *sample,
                          const struct machine *machine)
{
    size_t misfits = count_misfits(timing, sample);
    if (misfits == 0)
        return;
    /* Other reads may be all that it takes, and then it keeps its class's write. */
    struct timing with_reads = *timing;
    struct timing with_both = *timing;
    set_advances(&with_reads, sample);
    set_latencies(&with_both, sample, machine);
    set_advances(&with_both, sample);
    size_t fewest = count_misfits(&with_both, sample);
    bool keeps_write = lacks_its_load(sample) && count_misfits(&with_reads, sample) <= fewest;
    TABLE_EACH(advance, with_reads.advances)
        keeps_write &= *advance >= 0;
    if (fewest < misfits)
        *timing = keeps_write ? with_reads : with_both;
}

static struct cost ports_of(const struct cost *cost)
{
    struct cost ports = *cost;
    while (ports.hold_count > 0 && ports.holds[ports.hold_count - 1].limit != NO_LIMIT)
        ports.hold_count--;
    return ports;
}

static double least_cycles(const struct cost *cost, const struct machine *machine)
{
    return fmax(cost_throughput(cost), cost->uops * machine->slot_cycles);
}

static bool is_near(double modelled, double measured, double slack)
{
    return fabs(modelled - measured) <= fmax(throughput_grain, slack * fmax(modelled, measured));
}

/* All forms that need a divider, or the microcode's sequencer, must meet on one resource. It has
 * two units, so that it can count half cycles. Any other limit has as few as can give the
 * throughput. */
static struct hold limit_for(const struct sample *sample, double throughput)
{
    struct hold best = {.units = 2, .cycles = MAX(1, whole(2 * throughput))};
    if (sample->divides || sample->form->is_microcoded) {
        best.limit = !sample->divides    ? MICROCODE_LIMIT
                     : sample->is_vector ? VECTOR_DIVIDER
                                         : INTEGER_DIVIDER;
        return best;
    }
    best.limit = sample->is_vector ? VECTOR_LIMIT : INTEGER_LIMIT;
    double least_gap = INFINITY;
    for (int units = 1; units <= MOST_LIMIT_UNITS && least_gap > throughput_slack / 2; units++) {
        int cycles = MAX(1, whole(throughput * units));
        double gap = fabs(cycles / (throughput * units) - 1);
        if (gap < least_gap) {
            least_gap = gap;
            best.units = units;
            best.cycles = cycles;
        }
    }
    return best;
}

/* The slots of microcode are the time for which it holds the front end, which is no exact count. */
static void fit_uops(struct cost *cost, const struct machine_form *form,
                     const struct machine *machine)
{
    double slots = form->slots;
    double slack = form->are_ports_settled ? 0 : loose_slack;
    if (form->is_microcoded && !isnan(slots)) {
        slots = fmin(slots, form->throughput / machine->slot_cycles);
        slack = throughput_slack;
    }
    if (!isnan(slots) && !is_near(cost->uops, slots, slack))
        cost->uops = MAX(1, whole(fmin(slots, most_uops)));
}

static void fit_ports(struct cost *cost, const struct sample *sample, const struct machine *machine)
{
    const struct machine_form *form = sample->form;
    bool is_unknown = cost->uops == UNKNOWN;
    bool counts = form->are_ports_settled || is_unknown;
    fit_uops(cost, form, machine);
    if (is_unknown && !form->has_ports && sample->reads_memory && machine->load_ports)
        cost_add_hold(cost, hold_of_ports(machine->load_ports, 1));
    struct cost measured = {.latency = cost->latency, .uops = cost->uops};
    for (size_t i = 0; i < form->demand_count; i++)
        cost_add_hold(&measured, hold_of_ports(form->demands[i].ports,
                                               MAX(1, whole(form->demands[i].cycles))));
    cost_make_issuable(&measured, &machine->ports);
    struct cost ports = ports_of(cost);
    if (form->has_ports && counts && !cost_has_same_holds(&measured, &ports))
        *cost = measured;
}

static void fit_throughput(struct cost *cost, const struct sample *sample,
                           const struct machine *machine, double slack)
{
    const struct machine_form *form = sample->form;
    double measured = form->throughput;
    slack = form->is_throughput_settled ? slack : loose_slack;
    if (!(measured > 0) || is_near(least_cycles(cost, machine), measured, slack))
        return;
    *cost = ports_of(cost);
    if (!form->has_ports && cost_throughput(cost) > measured)
        cost->hold_count = 0;
    double allowed = least_cycles(cost, machine);
    if (allowed + least_surplus > measured || is_near(allowed, measured, slack) ||
        measured < (1 - throughput_slack) / MOST_LIMIT_UNITS)
        return;
    struct cost limited = *cost;
    cost_add_hold(&limited, limit_for(sample, measured));
    if (fabs(least_cycles(&limited, machine) - measured) < measured - allowed)
        *cost = limited;
}

/* A stack engine follows pushes and pops in the front end. A chain that reads the pointer after
 * each, as its measurement does, shows the cost of that reading. */
static void fit_stack(struct timing *timing, const struct sample *sample,
                      const struct machine *machine)
{
    int def = opcode_stack_def(sample->opcode);
    if (def >= 0 && def < TIMING_MOST_DEFS)
        timing_set_latency(timing, (size_t)def, machine_fact(machine, "stack_engine") == 0);
}

void timing_fit(struct timing *timing, const struct sample *sample, const struct machine *machine)
{
    fit_latencies(timing, sample, machine);
    fit_stack(timing, sample, machine);
    fit_ports(&timing->cost, sample, machine);
    fit_throughput(&timing->cost, sample, machine, throughput_slack);
}

struct cost timing_fit_case(const struct timing *timing, const struct sample *sample,
                            const struct machine *machine)
{
    struct cost cost = timing->cost;
    if (count_misfits(timing, sample) > 0) {
        int longest = UNKNOWN;
        ARRAY_EACH(pair, &sample->pairs)
            if (pair->def == 0 && pair->is_settled)
                longest = MAX(longest, whole(pair->cycles) + advance_of(timing, pair));
        cost.latency = longest == UNKNOWN ? cost.latency : longest;
    }
    fit_ports(&cost, sample, machine);
    if (!cost_equal(&cost, &timing->cost))
        fit_throughput(&cost, sample, machine, throughput_slack);
    else if (fmax(sample->form->throughput, least_cycles(&cost, machine)) > least_own_case)
        fit_throughput(&cost, sample, machine, loose_slack / 2);
    return cost;
}

void timing_fit_case_advances(int extra[TIMING_MOST_USES], const struct timing *timing,
                              const struct cost *cost, const struct sample *sample)
{
    struct timing trial = *timing;
    trial.cost = *cost;
    size_t misfits = count_misfits(&trial, sample);
    set_advances(&trial, sample);
    bool is_better = count_misfits(&trial, sample) < misfits;
    for (size_t use = 0; use < TIMING_MOST_USES; use++)
        extra[use] = is_better && sample_has_use(sample, use)
                         ? trial.advances[use] - timing->advances[use]
                         : 0;
}
