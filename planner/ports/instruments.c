/* The experiments that choose the filler and the blockers, and find the port sets. */
#include "planner/ports/experiments.h"
#include "planner/x86/blockers.h"
#include "schema/query.h"

enum {
    ROUND_ALONE = 24,
    /* Thousands of results lean on each of these experiments, and now and then a process is off for
     * all its samples. So the solver takes the median of this many. */
    REPLICAS = 3,
};

struct filler_choice plan_filler(struct plan *plan)
{
    enum {
        FORM,
        CYCLES,
        IS_CHOSEN
    };
    struct filler_choice choice = {.slot_cycles = NAN};
    struct query *row = database_query(plan->database, "ports/filler", VALUES(plan->run_id));
    while (query_next(row))
        choice = (struct filler_choice){filler_named(query_text(row, FORM)),
                                        query_real(row, CYCLES), query_integer(row, IS_CHOSEN)};
    return choice;
}

static void add_candidates(struct plan *plan)
{
    for (enum filler filler = 0; filler < FILLER_COUNT; filler++)
        database_execute(plan->database, "ports/add_blocker",
                         VALUES(plan->run_id, filler_name(filler), "filler", 0));
    candidate_list candidates = {0};
    blockers_list_candidates(&plan->target, &candidates);
    ARRAY_EACH(candidate, &candidates)
        database_execute(plan->database, "ports/add_blocker",
                         VALUES(plan->run_id, candidate->form, candidate->kind,
                                blockers_vector_class(catalogue_form(candidate->form))));
    free(candidates.items);
}

static void add_alone(struct plan *plan, const struct planned_blocker *blocker)
{
    struct trial none = trial_of_blocker(blocker, 0);
    none.traits |= JOB_NEEDS_PRECISION;
    trial_add(plan, "alone", &none, blocker, ROUND_ALONE);
}

/* A replica of each job comes before the second of any, so that one burst of noise hits only one.
 */
static void add_replicas(struct plan *plan, void (*add)(struct plan *, const struct bench *,
                                                        const struct planned_blocker *))
{
    struct bench bench;
    bench_load(&bench, plan);
    for (int replica = 0; replica < REPLICAS; replica++)
        ARRAY_EACH(blocker, &bench.blockers)
            add(plan, &bench, blocker);
    bench_free(&bench);
}

static void add_filler_trial(struct plan *plan, const struct bench *bench,
                             const struct planned_blocker *filler)
{
    if (!planned_blocker_is(filler, "filler"))
        return;
    add_alone(plan, filler);
    ARRAY_EACH(witness, &bench->blockers) {
        struct trial one = trial_of_blocker(witness, 1);
        if (blockers_is_witness(witness->subject.form.name))
            trial_add(plan, "slots", &one, filler, ROUND_ALONE - 1);
    }
}

void plan_filler_trials(struct plan *plan)
{
    add_candidates(plan);
    add_replicas(plan, add_filler_trial);
}

static void add_screening(struct plan *plan, const struct bench *bench,
                          const struct planned_blocker *blocker)
{
    if (!bench->filler || planned_blocker_is(blocker, "filler"))
        return;
    struct trial one = trial_of_blocker(blocker, 1);
    add_alone(plan, blocker);
    if (!blockers_is_witness(blocker->subject.form.name))
        trial_add_blocked(plan, "slots", &one, bench->filler);
}

void plan_blocker_trials(struct plan *plan)
{
    if (database_integer(plan->database, "ports/has_forms", VALUES(plan->run_id)))
        add_replicas(plan, add_screening);
}

static bool can_compete(const struct planned_blocker *left, const struct planned_blocker *right)
{
    bool has_memory = planned_blocker_is_memory(left) || planned_blocker_is_memory(right);
    if (planned_blocker_is(right, "filler") ||
        (has_memory && !planned_blocker_is(left, right->kind)))
        return false;
    const struct form *forms[] = {&left->subject.form, &right->subject.form};
    bool has_branch = forms[0]->branch != BRANCH_NONE || forms[1]->branch != BRANCH_NONE;
    return !isnan(left->cycles) && !isnan(right->cycles) &&
           !(has_branch && (forms[0]->flags_written || forms[1]->flags_written));
}

/* Two cycles' worth, so that either blocker of a pair would take as long alone. */
static unsigned copies_in_a_pair(const struct planned_blocker *blocker)
{
    return (unsigned)fmax(1, round(2 / blocker->cycles));
}

static void add_rivalries(struct plan *plan, const struct bench *bench,
                          const struct planned_blocker *left)
{
    struct trial trial = trial_of_blocker(left, isnan(left->cycles) ? 0 : copies_in_a_pair(left));
    trial.traits = 0;
    for (const struct planned_blocker *right = bench->blockers.items; right < left; right++)
        if (can_compete(left, right))
            trial_add(plan, "together", &trial, right, copies_in_a_pair(right));
}

static bool needs_signature(const struct planned_blocker *subject,
                            const struct planned_blocker *blocker)
{
    bool stand_apart = (planned_blocker_is_memory(subject) || planned_blocker_is_memory(blocker)) &&
                       subject->ports != blocker->ports;
    return subject->is_chosen && blocker->is_chosen && subject->ports && blocker->ports &&
           !stand_apart && blockers_can_meet(&subject->subject.form, &blocker->subject.form);
}

/* These show how one uop of the subject's set reads on this core. */
static void add_signatures(struct plan *plan, const struct bench *bench,
                           const struct planned_blocker *subject)
{
    struct trial trial = trial_of_blocker(subject, 1);
    ARRAY_EACH(blocker, &bench->blockers)
        if (needs_signature(subject, blocker))
            trial_add_blocked(plan, "blocked", &trial, blocker);
}

void plan_port_sets(struct plan *plan)
{
    add_replicas(plan, plan->round == 0 ? add_rivalries : add_signatures);
}
