/* Private to the planner: what its stages share, and the stages themselves. */
#pragma once

#include "planner/selection.h"
#include "planner/x86/chain.h"
#include "planner/x86/throughput.h"

struct helper_job {
    struct helper helper;
    int64_t id;
};

struct plan {
    struct database *database;
    int64_t run_id;
    const struct selection *selection;
    struct target target;
    struct snippet snippet;
    pair_list pairs;
    ARRAY(struct helper_job) helper_jobs;
};

/* An empty snippet. There is one, so this ends the last. */
struct snippet *plan_new_snippet(struct plan *plan);
/* Adds the job that the snippet makes; `job` names it. Returns its id. */
int64_t plan_add_job(struct plan *plan, struct job job, const struct job_code *code);
/* Adds the chain that was just built, and a job for each helper that the run lacks. */
void plan_add_chain(struct plan *plan, struct job job, const struct job_code *code);

/* The stages, in order. Each reads the results of those before it. */
void plan_forms(struct plan *plan);
void plan_follow_ups(struct plan *plan);
void plan_remeasurements(struct plan *plan);
void plan_blocker_trials(struct plan *plan);
void plan_blocker_rivalries(struct plan *plan);
void plan_blocked_forms(struct plan *plan);
void plan_unsettled_forms(struct plan *plan);
