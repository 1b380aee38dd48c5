#include "reports/patch/plan.h"

static struct timing timing_in(const struct behaviour *plan, const struct wish *wish)
{
    struct timing timing = plan->timing;
    for (size_t i = plan->case_count; i-- > 0 && wish->sample;)
        if (condition_holds(&plan->cases[i].condition, wish->sample))
            timing_set_cost(&timing, &plan->cases[i].cost);
    return timing;
}

/* What the form has, changed only as it wishes. */
static struct timing own_timing(const struct draft *draft, const struct sched_opcode *opcode,
                                const struct wish *wish)
{
    struct timing timing = draft_timing(draft, schedule_list(opcode), wish->write);
    wish_fit(wish, &draft->setting, &timing);
    return timing;
}

/* One opcode's forms, and what each would have if it were alone. */
struct forms {
    const struct draft *draft;
    const struct sched_opcode *opcode;
    const struct request *request;
    struct timing *timings;
};

/* Where the model tells an opcode's forms apart, each keeps even the figures that it does not mind.
 */
static unsigned count_for(const struct forms *forms, const struct behaviour *plan, size_t index)
{
    const struct wish *wish = &forms->request->wishes.items[index];
    struct timing timing = timing_in(plan, wish);
    const struct cost *own = &forms->timings[index].cost;
    bool must_keep = schedule_list(forms->opcode)->writes.items[0]->is_variant;
    unsigned unmet = wish_count_unmet(wish, &forms->draft->setting, &timing);
    return unmet ? unmet
                 : must_keep &&
                       (timing.cost.uops != own->uops || !cost_has_same_holds(&timing.cost, own));
}

/* With `before`, it is UINT_MAX if any form is worse off than under that plan. */
static unsigned count_unmet(const struct forms *forms, const struct behaviour *plan,
                            const struct behaviour *before)
{
    unsigned sum = 0;
    for (size_t i = 0; i < forms->request->wishes.count; i++) {
        unsigned count = count_for(forms, plan, i);
        if (before && count > 0 && count > count_for(forms, before, i))
            return UINT_MAX;
        sum += count;
    }
    return sum;
}

static struct behaviour with_case(const struct behaviour *plan, struct special_case added)
{
    struct behaviour trial = *plan;
    for (size_t i = 0; i < trial.case_count; i++)
        if (cost_equal(&trial.cases[i].cost, &added.cost) &&
            condition_join(&trial.cases[i].condition, &added.condition))
            return trial;
    if (trial.case_count < BEHAVIOUR_MOST_CASES)
        trial.cases[trial.case_count++] = added;
    return trial;
}

/* Adds the case that meets most further wishes, if any does. The usual form keeps its timing, and
 * with `harms_none` no form loses by it. */
static bool add_case(const struct forms *forms, const struct wish *usual, bool harms_none,
                     struct behaviour *plan)
{
    struct behaviour best = *plan;
    unsigned before = count_unmet(forms, plan, NULL);
    unsigned fewest = before;
    condition_list conditions = {0};
    for (size_t i = 0; i < forms->request->wishes.count; i++) {
        const struct sample *sample = forms->request->wishes.items[i].sample;
        conditions.count = 0;
        if (sample && count_for(forms, plan, i) > 0)
            conditions_of(&conditions, sample);
        ARRAY_EACH(condition, &conditions) {
            if (condition_holds(condition, usual->sample))
                continue;
            struct behaviour trial =
                with_case(plan, (struct special_case){*condition, forms->timings[i].cost});
            unsigned unmet = count_unmet(forms, &trial, harms_none ? plan : NULL);
            best = unmet < fewest ? trial : best;
            fewest = unmet < fewest ? unmet : fewest;
        }
    }
    free(conditions.items);
    *plan = best;
    return fewest < before;
}

/* An idiom that needs no port is a case of its own. */
static bool add_idiom(struct behaviour *plan, const struct sched_opcode *opcode,
                      const struct wish *usual)
{
    struct condition same_sources;
    if (usual->idiom <= 0 || !usual->sample || usual->sample->form->idiom_needs_ports ||
        schedule_list(opcode)->writes.items[0]->is_variant ||
        !condition_same_sources(&same_sources, opcode))
        return false;
    plan->cases[plan->case_count++] = (struct special_case){same_sources, {.uops = 1}};
    return true;
}

/* Returns how many wishes stay unmet. */
static unsigned plan_around(struct behaviour *plan, const struct forms *forms,
                            const struct wish *usual)
{
    *plan = (struct behaviour){forms->timings[usual - forms->request->wishes.items]};
    plan->breaks_dependency = add_idiom(plan, forms->opcode, usual);
    while (add_case(forms, usual, true, plan) || add_case(forms, usual, false, plan))
        continue;
    return count_unmet(forms, plan, NULL);
}

/* Of forms that are alike, as those of `lea` or `cmov` are, any may be the one that the others
 * depart from. A follower goes where its class goes, unless a chosen finding is about its leader.
 */
bool plan_opcode(struct behaviour *plan, struct draft *draft, const struct sched_opcode *opcode)
{
    const struct request *request = &draft->requests[opcode - draft->schedule->opcodes.items];
    const struct wish *usual = request->wishes.items;
    if (request->wishes.count == 0 || (request->is_follower && !usual->is_chosen))
        return false;
    unsigned before = 0;
    bool is_usual_met = false;
    ARRAY_EACH(wish, &request->wishes) {
        struct timing timing = draft_timing(draft, schedule_list(opcode), wish->write);
        before += wish_count_unmet(wish, &draft->setting, &timing);
        is_usual_met |= wish == usual && before == 0;
    }
    if (before == 0 && usual->idiom <= 0)
        return false;
    struct forms forms = {draft, opcode, request,
                          memory_allocate(request->wishes.count, sizeof *forms.timings)};
    for (size_t i = 0; i < request->wishes.count; i++)
        forms.timings[i] = own_timing(draft, opcode, &request->wishes.items[i]);
    unsigned after = plan_around(plan, &forms, usual);
    bool is_alone = true;
    ARRAY_EACH(other, &request->wishes) {
        if (other == usual || other->is_plain != usual->is_plain)
            continue;
        struct behaviour trial = *plan;
        unsigned unmet = after > 0 ? plan_around(&trial, &forms, other) : 0;
        *plan = unmet < after ? trial : *plan;
        after = unmet < after ? unmet : after;
        is_alone = false;
    }
    free(forms.timings);
    bool is_better = plan->breaks_dependency || after < before || (is_alone && !is_usual_met);
    if (!request->is_follower)
        draft->unmet += is_better ? after : before;
    return is_better;
}
