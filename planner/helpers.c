#include "planner/plan.h"

#include "planner/x86/calibration.h"
#include "schema/query.h"
#include "support/lookup.h"

static const struct helper paced_hold = {HELPER_PACED_VECTOR, FILE_VECTOR, .bits = 128,
                                         .is_sse = true};

void helper_set_free(struct helper_set *set)
{
    free(set->jobs.items);
    free(set->choices.items);
}

static const helper_list *read_choices(struct plan *plan)
{
    enum {
        FAMILY,
        CANDIDATE
    };
    struct helper_set *set = &plan->helpers;
    if (!set->has_choices) {
        struct query *rows =
            database_query(plan->database, "latency/later_choices", VALUES(plan->run_id));
        while (query_next(rows))
            *ARRAY_PUSH(&set->choices) = helper_of_family((uint32_t)query_integer(rows, FAMILY),
                                                          (unsigned)query_integer(rows, CANDIDATE));
        set->has_choices = true;
    }
    return &set->choices;
}

struct snippet *helpers_new_snippet(struct plan *plan)
{
    struct snippet *snippet = plan_new_snippet(plan);
    snippet->choices = read_choices(plan);
    return snippet;
}

struct chain_pace helpers_pace(struct plan *plan)
{
    struct filler_choice choice = plan_filler(plan);
    return (struct chain_pace){
        choice.filler, isnan(choice.slot_cycles) ? 0 : (unsigned)lround(1 / choice.slot_cycles)};
}

static int64_t find_or_add(struct plan *plan, const struct helper *helper);

/* The jobs that it rests on come first, so the solver can take them all in the order of their ids.
 * Returns 0 if the CPU lacks an instruction. */
static int64_t add_job(struct plan *plan, const struct helper *helper, const char *name)
{
    helper_list choices = {0};
    ARRAY_EACH(choice, read_choices(plan))
        *ARRAY_PUSH(&choices) = *choice;
    *ARRAY_PUSH(&choices) = *helper;
    struct snippet snippet = {0};
    snippet_begin(&snippet, &plan->target);
    snippet.choices = &choices;
    struct chain_pace pace =
        helper->kind == HELPER_PACED_VECTOR ? helpers_pace(plan) : (struct chain_pace){0};
    struct job job = {.run_id = plan->run_id,
                      .kind = "helper",
                      .label = name,
                      .data = pace.slots > 0 ? "paced" : NULL,
                      .code = calibration_build(&snippet, helper, &pace)};
    job.copies = snippet.copies;
    /* Thousands of results lean on each helper, so its own must be surer than theirs. */
    job.code.traits |= JOB_NEEDS_PRECISION | JOB_MUST_SETTLE;
    int64_t id = 0;
    if (!snippet.problem && helpers_are_available(plan, &snippet)) {
        struct helper limit;
        int64_t limit_id = helper_find_limit(helper, &limit) ? find_or_add(plan, &limit) : 0;
        id = job_add(plan->database, &job);
        database_execute(plan->database, "latency/add_helper",
                         VALUES(id, helper_family(helper), helper->candidate,
                                helper_is_halved(helper), helper_touches_memory(helper), limit_id));
        helpers_record_uses(plan, &snippet, id);
    }
    snippet_free(&snippet);
    free(choices.items);
    return id;
}

static int64_t find_or_add(struct plan *plan, const struct helper *helper)
{
    ARRAY_EACH(known, &plan->helpers.jobs)
        if (helper_equals(&known->helper, helper))
            return known->id;
    struct buffer name = {0};
    helper_append_name(helper, &name);
    int64_t id = database_integer(plan->database, "latency/find_helper",
                                  VALUES(plan->run_id, buffer_text(&name)));
    if (!id)
        id = add_job(plan, helper, buffer_text(&name));
    *ARRAY_PUSH(&plan->helpers.jobs) = (struct helper_job){*helper, id};
    buffer_free(&name);
    return id;
}

bool helpers_are_available(struct plan *plan, const struct snippet *snippet)
{
    for (size_t i = 0; i < snippet->helper_count; i++)
        if (!find_or_add(plan, &snippet->helpers[i].helper))
            return false;
    return true;
}

void helpers_record_uses(struct plan *plan, const struct snippet *snippet, int64_t job_id)
{
    for (size_t i = 0; i < snippet->helper_count; i++) {
        const struct helper_use *use = &snippet->helpers[i];
        database_execute(
            plan->database, "latency/add_job_helper",
            VALUES(job_id, find_or_add(plan, &use->helper), (double)use->count / snippet->copies));
    }
}

static void try_helpers_of(struct plan *plan, const struct subject *subject)
{
    pairs_list(subject, &plan->pairs);
    ARRAY_EACH(pair, &plan->pairs) {
        /* These two need every helper that the other styles do. */
        struct chain_style style = {.stretch = 1};
        for (int i = 0; i <= pair_can_detour(&subject->form, pair); i++) {
            struct snippet *snippet = plan_new_snippet(plan);
            struct job_code code;
            style.detours = i > 0;
            if (!chain_build(snippet, subject, pair, style, &code))
                continue;
            for (size_t j = 0; j < snippet->helper_count; j++) {
                struct helper head =
                    helper_of_family(helper_family(&snippet->helpers[j].helper), 0);
                if (helper_count_candidates(&head) > 1)
                    find_or_add(plan, &head);
            }
        }
    }
}

/* Forms of one shape need the same helpers. */
static void try_first_candidates(struct plan *plan)
{
    struct lookup shapes = {0};
    struct buffer shape = {0};
    struct buffer reason = {0};
    for (size_t i = 0; i < catalogue_size; i++) {
        if (!selection_includes(plan->selection, &catalogue_entries[i]))
            continue;
        struct subject subject;
        catalogue_decode(&catalogue_entries[i], &subject.form);
        buffer_clear(&shape);
        pairs_append_shape(&subject.form, &shape);
        if (lookup_find(&shapes, buffer_bytes(&shape)) ||
            target_skips(&plan->target, &subject.form, &reason))
            continue;
        lookup_add(&shapes, buffer_bytes(&shape), 0);
        subject_init(&subject, &plan->target, catalogue_entries[i].name);
        try_helpers_of(plan, &subject);
    }
    lookup_free(&shapes);
    buffer_free(&shape);
    buffer_free(&reason);
}

static void try_next_candidates(struct plan *plan)
{
    helper_list next = {0};
    struct query *rows =
        database_query(plan->database, "latency/unfit_families", VALUES(plan->run_id));
    while (query_next(rows))
        *ARRAY_PUSH(&next) = helper_of_family((uint32_t)query_integer(rows, 0), 1);
    ARRAY_EACH(helper, &next)
        if (helper_count_candidates(helper) > 1)
            find_or_add(plan, helper);
    free(next.items);
}

static struct helper saturated_hold(void)
{
    struct helper hold = paced_hold;
    hold.kind = HELPER_HOLD;
    return hold;
}

static bool has_vector_helpers(struct plan *plan)
{
    bool found = false;
    struct query *rows = database_query(plan->database, "latency/families", VALUES(plan->run_id));
    while (query_next(rows)) {
        enum register_file file = helper_of_family((uint32_t)query_integer(rows, 0), 0).file;
        found |= file == FILE_VECTOR || file == FILE_MMX;
    }
    return found;
}

void helpers_plan_trials(struct plan *plan)
{
    if (plan->round == 0) {
        try_first_candidates(plan);
        return;
    }
    try_next_candidates(plan);
    if (has_vector_helpers(plan) && helpers_pace(plan).slots > 0) {
        struct helper hold = saturated_hold();
        find_or_add(plan, &hold);
        find_or_add(plan, &paced_hold);
    }
}

double helpers_saturated_cycles(struct plan *plan)
{
    struct helper hold = saturated_hold();
    return database_real(plan->database, "latency/saturated_cycles",
                         VALUES(plan->run_id, helper_family(&hold), helper_family(&paced_hold)));
}
