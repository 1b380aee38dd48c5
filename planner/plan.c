#include "planner/plan.h"

#include "schema/query.h"

struct snippet *plan_new_snippet(struct plan *plan)
{
    snippet_begin(&plan->snippet, &plan->target);
    return &plan->snippet;
}

int64_t plan_add_job(struct plan *plan, struct job job, const struct job_code *code)
{
    job.run_id = plan->run_id;
    job.copies = plan->snippet.copies;
    job.code = *code;
    if (selection_has_mode(plan->selection, MODE_PORTS) && !job.pair_id)
        job.code.traits |= JOB_COUNTS_PORTS;
    return job_add(plan->database, &job);
}

static bool is_same_helper(const struct helper *left, const struct helper *right)
{
    return left->kind == right->kind && left->file == right->file &&
           left->element == right->element && left->bits == right->bits &&
           left->is_sse == right->is_sse;
}

static int64_t find_or_add_helper(struct plan *plan, const struct helper *helper)
{
    ARRAY_EACH(known, &plan->helper_jobs)
        if (is_same_helper(&known->helper, helper))
            return known->id;
    struct snippet snippet = {0};
    struct buffer name = {0};
    snippet_begin(&snippet, &plan->target);
    struct job job = {.run_id = plan->run_id,
                      .kind = "helper",
                      .copies = 1,
                      .code = chain_build_helper(&snippet, helper, &name)};
    job.label = buffer_text(&name);
    /* Thousands of results lean on each helper, so its own must be surer than theirs. */
    job.code.traits |= JOB_NEEDS_PRECISION;
    int64_t id =
        database_integer(plan->database, "planner/helper", VALUES(plan->run_id, job.label));
    if (!id)
        id = job_add(plan->database, &job);
    *ARRAY_PUSH(&plan->helper_jobs) = (struct helper_job){*helper, id};
    buffer_free(&name);
    snippet_free(&snippet);
    return id;
}

void plan_add_chain(struct plan *plan, struct job job, const struct job_code *code)
{
    const struct snippet *snippet = &plan->snippet;
    job.kind = "latency";
    int64_t id = plan_add_job(plan, job, code);
    for (size_t i = 0; i < snippet->helper_count; i++) {
        const struct helper_use *use = &snippet->helpers[i];
        if (use->count != 0)
            database_execute(
                plan->database, "planner/add_job_helper",
                VALUES(id, find_or_add_helper(plan, &use->helper), use->count / snippet->copies));
    }
}
