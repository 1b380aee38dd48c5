#include "reports/tablegen/behaviour.h"

#include "reports/tablegen/x86/samples.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    COST_OF_A_BREAK = 3,
};

/* Looks for the conditions that tell an opcode's odd forms from the rest. */
struct search {
    const struct profile *profile;
    const struct machine *machine;
    const struct timing *usual;
    bool *is_covered; /* for each sample: an earlier case has taken it */
};

static bool fits(const struct timing *timing, const struct cost *cost, const struct sample *sample,
                 const struct machine *machine)
{
    struct timing trial = *timing;
    trial.cost = *cost;
    struct cost fitted = timing_fit_case(&trial, sample, machine);
    return cost_equal(&fitted, cost);
}

/* A name without brackets or a high byte is that of the form that stands for all others. Among
 * several, as with conditions, or none, as with `lea`, it is the one that most are like. */
const struct sample *profile_usual_sample(const struct profile *profile,
                                          const struct machine *machine)
{
    const struct sample *best = profile->samples.items;
    size_t best_score = 0;
    for (size_t i = 0; profile->samples.count > 1 && i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        struct timing timing = timing_unknown();
        timing_fit(&timing, sample, machine);
        bool is_plain = !strchr(sample->form->name, '[') && !strstr(sample->form->name, "r8h");
        size_t score = 2U * is_plain + (sample->pairs.count > 0);
        score = (2 * score + sample_is_certain(sample)) * (profile->samples.count + 1);
        ARRAY_EACH(other, &profile->samples)
            score += fits(&timing, &timing.cost, other, machine);
        if (score > best_score) {
            best = sample;
            best_score = score;
        }
    }
    return best;
}

/* No later case can mend a form that this one takes wrongly, so that costs more than it gains. */
static int gain_of(const struct search *search, const struct special_case *choice)
{
    int gain = 0;
    for (size_t i = 0; i < search->profile->samples.count; i++) {
        const struct sample *sample = &search->profile->samples.items[i];
        if (search->is_covered[i] || !condition_holds(&choice->condition, sample))
            continue;
        bool was_right = fits(search->usual, &search->usual->cost, sample, search->machine);
        if (fits(search->usual, &choice->cost, sample, search->machine))
            gain += !was_right;
        else
            gain -= was_right ? COST_OF_A_BREAK : 0;
    }
    return gain;
}

static bool find_case(const struct search *search, struct special_case *best)
{
    int best_gain = 0;
    condition_list conditions = {0};
    for (size_t i = 0; i < search->profile->samples.count; i++) {
        const struct sample *sample = &search->profile->samples.items[i];
        struct special_case choice = {.cost =
                                          timing_fit_case(search->usual, sample, search->machine)};
        if (search->is_covered[i] || cost_equal(&choice.cost, &search->usual->cost))
            continue;
        timing_fit_case_advances(choice.extra_advances, search->usual, &choice.cost, sample);
        conditions.count = 0;
        conditions_of(&conditions, sample);
        ARRAY_EACH(condition, &conditions) {
            choice.condition = *condition;
            if (gain_of(search, &choice) > best_gain) {
                best_gain = gain_of(search, &choice);
                *best = choice;
            }
        }
    }
    free(conditions.items);
    return best_gain > 0;
}

static void add_cases(struct behaviour *behaviour, const struct profile *profile,
                      const struct machine *machine)
{
    struct search search = {profile, machine, &behaviour->timing,
                            memory_allocate(profile->samples.count, sizeof(bool))};
    struct special_case found;
    while (behaviour->case_count < BEHAVIOUR_MOST_CASES && find_case(&search, &found)) {
        for (size_t i = 0; i < profile->samples.count; i++)
            search.is_covered[i] |= condition_holds(&found.condition, &profile->samples.items[i]);
        bool is_joined = false;
        for (size_t i = 0; i < behaviour->case_count && !is_joined; i++)
            is_joined = cost_equal(&behaviour->cases[i].cost, &found.cost) &&
                        condition_join(&behaviour->cases[i].condition, &found.condition);
        if (!is_joined)
            behaviour->cases[behaviour->case_count++] = found;
    }
    free(search.is_covered);
}

/* llvm-mca renames a move, or a swap, whose operands are all registers. */
static bool can_be_renamed(const struct sched_opcode *opcode)
{
    ARRAY_EACH(operand, &opcode->operands)
        if (*operand != SCHED_REGISTER)
            return false;
    size_t writes = opcode->def_count + opcode->implicit_defs.count;
    size_t reads = opcode->operands.count - opcode->def_count + opcode->implicit_uses.count;
    return writes == reads && (writes == 1 || writes == 2);
}

/* What has no result to time, or could not be timed, lasts as long as it keeps the core busy. */
static void fill_unknowns(struct timing *timing)
{
    int latency = timing->cost.latency;
    if (latency == UNKNOWN)
        latency = (int)fmax(1, round(cost_throughput(&timing->cost)));
    for (size_t def = 0; def < TIMING_MOST_DEFS; def++)
        if (timing_latency(timing, def) == UNKNOWN)
            timing_set_latency(timing, def, latency);
    timing->cost.uops = MAX(1, timing->cost.uops);
}

void behaviour_find(struct behaviour *behaviour, const struct timing *base,
                    const struct profile *profile, const struct machine *machine)
{
    const struct sample *usual = profile_usual_sample(profile, machine);
    const struct machine_form *form = usual->form;
    *behaviour = (struct behaviour){*base};
    timing_fit(&behaviour->timing, usual, machine);
    fill_unknowns(&behaviour->timing);
    behaviour->is_eliminated = form->is_eliminated && can_be_renamed(usual->opcode);
    behaviour->breaks_dependency =
        form->is_idiom && condition_same_sources(&behaviour->same_sources, usual->opcode);
    behaviour->is_zero_idiom = behaviour->breaks_dependency && opcode_can_zero(usual->opcode);
    if (behaviour->breaks_dependency && !form->idiom_needs_ports)
        behaviour->cases[behaviour->case_count++] =
            (struct special_case){behaviour->same_sources, {.uops = 1}};
    if (profile->samples.count > 1)
        add_cases(behaviour, profile, machine);
}
