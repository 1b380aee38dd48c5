#include "planner/planner.h"

#include "planner/plan.h"
#include "schema/query.h"
#include "schema/queue.h"
#include "schema/run.h"

#include <stdio.h>
#include <sys/param.h>

static const struct stage {
    const char *purpose;
    unsigned modes; /* that need it */
    void (*plan)(struct plan *plan);
} stages[] = {
    {"measuring", MODES_ALL, plan_forms},
    {"other layouts", MODES_ALL, plan_follow_ups},
    {"doubtful results", MODES_ALL, plan_remeasurements},
    {"dispatch slots", MODE_PORTS, plan_blocker_trials},
    {"port sets", MODE_PORTS, plan_blocker_rivalries},
    {"ports", MODE_PORTS, plan_blocked_forms},
    {"unsettled ports", MODE_PORTS, plan_unsettled_forms},
};

static void run_stage(struct database *database, const struct planning *planning,
                      const struct stage *stage)
{
    struct plan plan = {
        .database = database, .run_id = planning->run_id, .selection = planning->selection};
    target_open(&plan.target, planning->assumed_features);
    stage->plan(&plan);
    snippet_free(&plan.snippet);
    free(plan.pairs.items);
    free(plan.helper_jobs.items);
    target_close(&plan.target);
}

bool planner_advance(struct database *database, struct planning *planning, struct error *error)
{
    database_begin(database);
    size_t planned = (size_t)database_integer(database, "planner/stage", VALUES(planning->run_id));
    planning->is_finished = false;
    if (!planning->only_reports && queue_unfinished(database, planning->run_id) == 0) {
        while (planned < COUNT_OF(stages) &&
               !selection_has_mode(planning->selection, stages[planned].modes))
            planned++;
        planning->is_finished = planned >= COUNT_OF(stages);
        if (planning->is_finished)
            run_finish(database, planning->run_id);
        else
            run_stage(database, planning, &stages[planned++]);
        database_execute(database, "planner/set_stage", VALUES(planning->run_id, planned));
    }
    planning->waiting_jobs = queue_unfinished(database, planning->run_id);
    size_t current = MIN(MAX(planned, 1), COUNT_OF(stages));
    size_t count = 0;
    TABLE_EACH(stage, stages)
        count += selection_has_mode(planning->selection, stage->modes);
    snprintf(planning->purpose, sizeof planning->purpose, "%zu/%zu %s", MIN(current, count), count,
             stages[current - 1].purpose);
    return database_commit(database, error);
}
