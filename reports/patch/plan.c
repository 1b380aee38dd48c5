#include "reports/patch/plan.h"

static struct timing timing_in(const struct behaviour *plan, const struct wish *wish)
{
    struct timing timing = plan->timing;
    for (size_t i = plan->case_count; i-- > 0 && wish->sample;)
        if (condition_holds(&plan->cases[i].condition, wish->sample))
            timing_set_cost(&timing, &plan->cases[i].cost);
    return timing;
}

static unsigned count_unmet(const struct draft *draft, const struct request *request,
                            const struct behaviour *plan)
{
    unsigned count = 0;
    ARRAY_EACH(wish, &request->wishes) {
        struct timing timing = timing_in(plan, wish);
        count += wish_count_unmet(wish, &draft->setting, &timing);
    }
    return count;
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

/* Adds the case that meets most further wishes, if any does. The usual form keeps its timing. */
static bool add_case(const struct draft *draft, const struct request *request,
                     const struct wish *usual, struct behaviour *plan)
{
    struct behaviour best = *plan;
    unsigned before = count_unmet(draft, request, plan);
    unsigned fewest = before;
    condition_list conditions = {0};
    ARRAY_EACH(wish, &request->wishes) {
        struct timing timing = timing_in(plan, wish);
        if (!wish->sample || wish_count_unmet(wish, &draft->setting, &timing) == 0)
            continue;
        wish_fit(wish, &draft->setting, &timing);
        conditions.count = 0;
        conditions_of(&conditions, wish->sample);
        ARRAY_EACH(condition, &conditions) {
            if (condition_holds(condition, usual->sample))
                continue;
            struct behaviour trial =
                with_case(plan, (struct special_case){*condition, timing.cost});
            unsigned unmet = count_unmet(draft, request, &trial);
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
static unsigned plan_around(struct behaviour *plan, const struct draft *draft,
                            const struct sched_opcode *opcode, const struct wish *usual)
{
    const struct request *request = &draft->requests[opcode - draft->schedule->opcodes.items];
    *plan = (struct behaviour){draft_timing(draft, schedule_list(opcode), usual->write)};
    wish_fit(usual, &draft->setting, &plan->timing);
    plan->breaks_dependency = add_idiom(plan, opcode, usual);
    while (add_case(draft, request, usual, plan))
        continue;
    return count_unmet(draft, request, plan);
}

/* Where all forms are special cases, as those of `lea` are, any may be the one that the others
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
    unsigned after = plan_around(plan, draft, opcode, usual);
    ARRAY_EACH(other, &request->wishes) {
        struct behaviour trial;
        unsigned unmet =
            usual->is_plain || after == 0 ? after : plan_around(&trial, draft, opcode, other);
        if (unmet < after)
            *plan = trial;
        after = unmet < after ? unmet : after;
    }
    bool is_better =
        plan->breaks_dependency || after < before || (usual->is_plain && !is_usual_met);
    if (!request->is_follower)
        draft->unmet += is_better ? after : before;
    return is_better;
}
