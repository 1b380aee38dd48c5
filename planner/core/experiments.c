/* Plans the core's facts: each one's first points, and then whichever the solver asks for. */
#include "planner/core/fact.h"
#include "schema/core.h"
#include "schema/query.h"

enum {
    LOOP_INSTRUCTIONS = 512,
    FACTS_PER_FAMILY = 100, /* at most, for their positions */
};

static const char rates[] = "core rates", others[] = "core";

/* In the order of listings. The machine model needs the rates, so every sweep of ports has them. */
static const struct family {
    const struct core_fact *facts;
    const char *experiment;
} families[] = {
    {width_facts, rates},       {access_facts, rates},      {buffer_facts, others},
    {cache_facts, others},      {branch_facts, others},     {front_end_facts, others},
    {forwarding_facts, others}, {crossing_facts, others},   {stack_facts, others},
    {fusion_facts, others},     {splitting_facts, others},  {bypass_facts, others},
    {loop_facts, others},       {scheduling_facts, others},
};

/* Returns why the point cannot be measured, or NULL. */
static const char *add_job(struct plan *plan, struct core_point point)
{
    point.snippet = plan_new_snippet(plan);
    /* A rate can have two speeds, and a difference magnifies errors. */
    if (point.fact->method == METHOD_RATE || point.fact->method == METHOD_EXCESS)
        point.snippet->traits = JOB_NEEDS_PRECISION;
    point.scale = 1;
    point.fact->build(&point);
    if (point.snippet->problem)
        return point.snippet->problem;
    struct job_code code = snippet_finish(point.snippet, LOOP_INSTRUCTIONS);
    int64_t id = plan_add_job(plan, (struct job){.kind = "core", .label = point.fact->name}, &code);
    database_execute(plan->database, "core/add_job",
                     VALUES(id, point.fact->name, point.is_baseline, point.x, point.scale));
    return NULL;
}

/* Returns why none of them can be measured, or NULL. */
static const char *add_first_points(struct plan *plan, struct core_point point)
{
    const struct core_fact *fact = point.fact;
    const char *problem = NULL;
    bool has_points = false;
    for (int series = 0; series <= core_method_has_baseline(fact->method); series++) {
        for (size_t i = 0; i < (series ? 1 : fact->axis.count); i++) {
            point.is_baseline = series;
            point.x = fact->axis.points[i];
            problem = add_job(plan, point);
            has_points = has_points || !problem;
        }
    }
    return has_points ? NULL : problem;
}

static void begin_fact(struct plan *plan, const struct family *family, struct core_point point)
{
    const struct core_fact *fact = point.fact;
    const char *problem = add_first_points(plan, point);
    database_execute(plan->database, "core/add_recipe",
                     VALUES(plan->run_id, fact->name,
                            (family - families) * FACTS_PER_FAMILY + (fact - family->facts),
                            family->experiment, fact->unit, core_method_name(fact->method),
                            fact->parameter, fact->axis.unit, fact->axis.step, fact->if_flat,
                            fact->ceiling, problem));
}

static void add_wanted_points(struct plan *plan, struct core_point point, unsigned pass)
{
    enum {
        IS_BASELINE,
        X
    };
    struct query *wanted =
        database_query(plan->database, "core/wanted", VALUES(plan->run_id, point.fact->name, pass));
    while (query_next(wanted)) {
        point.is_baseline = query_integer(wanted, IS_BASELINE);
        point.x = (unsigned)query_integer(wanted, X);
        add_job(plan, point);
    }
}

/* A point's jobs go in separate passes, so that one disturbance does not meet them all. */
static void plan_round(struct plan *plan, const char *experiment)
{
    struct core_point point = {.filler = plan_filler(plan)};
    for (unsigned pass = 0; pass < (plan->round == 0 ? 1 : CORE_READINGS); pass++) {
        TABLE_EACH(family, families) {
            if (family->experiment != experiment)
                continue;
            for (point.fact = family->facts; point.fact->name; point.fact++) {
                if (plan->round == 0)
                    begin_fact(plan, family, point);
                else
                    add_wanted_points(plan, point, pass);
            }
        }
    }
}

static void plan_rates(struct plan *plan)
{
    plan_round(plan, rates);
}

static void plan_others(struct plan *plan)
{
    plan_round(plan, others);
}

const struct experiment core_experiments[] = {
    {rates, PHASE_CORE, MODE_CORE | MODE_PORTS, 5, plan_rates},
    {others, PHASE_CORE, MODE_CORE, 12, plan_others},
    {0},
};
