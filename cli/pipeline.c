#include "cli/pipeline.h"

#include "cli/progress.h"
#include "collector/collector.h"
#include "collector/host.h"
#include "collector/meter_events.h"
#include "planner/planner.h"
#include "schema/queue.h"
#include "solver/solver.h"

#include <signal.h>
#include <stdio.h>
#include <sys/param.h>

static atomic_bool is_interrupted;
static volatile sig_atomic_t interrupting_signal;

static void note_interrupt(int signal)
{
    interrupting_signal = signal;
    is_interrupted = true;
}

/* A second signal ends the program at once, which is as safe for the database and less tidy. */
static void catch_interrupts(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    database_heed(&is_interrupted);
    TABLE_EACH(signal, signals) {
        struct sigaction action;
        sigaction(*signal, NULL, &action);
        if (action.sa_handler == SIG_IGN && *signal == SIGHUP)
            continue; /* under nohup */
        action = (struct sigaction){.sa_handler = note_interrupt, .sa_flags = (int)SA_RESETHAND};
        sigaction(*signal, &action, NULL);
    }
}

bool pipeline_is_interrupted(void)
{
    return is_interrupted;
}

/* Fails on an interrupt, with the results so far stored. */
static bool stop_if_interrupted(const struct pipeline *pipeline, struct error *error)
{
    if (!is_interrupted)
        return true;
    if (!database_path(pipeline->database))
        return error_set(error, "interrupted");
    return solver_update(pipeline->database, pipeline->run_id, error) &&
           error_set(error, "interrupted; the same command resumes");
}

static bool choose_meter(struct pipeline *pipeline, const struct core_group *group,
                         struct error *error)
{
    const struct options *options = pipeline->options;
    pipeline->group = group;
    return meter_choose(&pipeline->meter, options->meter, &options->selection.events, group, error);
}

bool pipeline_open(struct pipeline *pipeline, struct options *options, const char *path,
                   enum database_access access, struct error *error)
{
    *pipeline = (struct pipeline){.options = options, .patience = patience_at_start()};
    if (!cores_find(options_cpus(options), &pipeline->groups, error))
        return false;
    size_t cores = 0;
    ARRAY_EACH(group, &pipeline->groups) {
        if (!choose_meter(pipeline, group, error))
            return false;
        cores += group->cores.count;
    }
    if (options->workers > cores)
        fprintf(stderr, "opsweep: using %zu workers, one on each physical core\n", cores);
    pipeline->database = database_open(path, access, error);
    catch_interrupts();
    return pipeline->database != NULL;
}

void pipeline_close(struct pipeline *pipeline)
{
    database_close(pipeline->database);
    core_share_close(&pipeline->share);
    cores_free(&pipeline->groups);
    if (is_interrupted && !pipeline->is_complete) {
        fflush(stdout);
        raise(interrupting_signal);
    }
}

enum run_choice {
    RUN_FIND, /* leaves `run_id` 0 if there is no unfinished one */
    RUN_FIND_OR_ADD,
    RUN_ADD,
};

static bool take_run(struct pipeline *pipeline, const struct core_group *group, const char *kind,
                     const char *settings, enum run_choice choice, struct error *error)
{
    if (group != pipeline->group && !choose_meter(pipeline, group, error))
        return false;
    pipeline->patience = patience_at_start();
    struct host host;
    host_read(&host);
    struct run_record run = host_describe_run(&host, &group->cpu, &pipeline->meter);
    run.kind = kind;
    run.settings = settings;
    database_begin(pipeline->database);
    pipeline->run_id = choice == RUN_ADD ? 0 : run_find_unfinished(pipeline->database, &run);
    if (!pipeline->run_id && choice != RUN_FIND)
        pipeline->run_id = run_add(pipeline->database, &run);
    if (pipeline->repeats > 1)
        database_execute(pipeline->database, "run/join_series",
                         VALUES(pipeline->run_id, pipeline->repeats));
    return database_commit(pipeline->database, error);
}

/* A container gets a new host name each time that it starts. */
static void mention_other_host(const struct pipeline *pipeline)
{
    enum {
        ID,
        HOST
    };
    struct query *run =
        database_query(pipeline->database, "run/unfinished_elsewhere", VALUES(pipeline->run_id));
    while (query_next(run)) {
        struct buffer host = {0};
        buffer_append_printable(&host, query_text(run, HOST));
        fprintf(
            stderr,
            "opsweep: run %lld is unfinished too, but of the host %s. A container resumes its runs "
            "only if it keeps its host name, as with `docker run --hostname`.\n",
            (long long)query_integer(run, ID), buffer_text(&host));
        buffer_free(&host);
    }
}

bool pipeline_begin_run(struct pipeline *pipeline, const struct core_group *group, const char *kind,
                        const char *settings, bool resumes, struct error *error)
{
    if (!take_run(pipeline, group, kind, settings, resumes ? RUN_FIND_OR_ADD : RUN_ADD, error) ||
        !meter_record_events(&pipeline->meter, pipeline->database, pipeline->run_id, error))
        return false;
    bool is_new =
        !database_integer(pipeline->database, "sweep/has_begun", VALUES(pipeline->run_id));
    if (!pipeline->is_quiet)
        fprintf(stderr, "%s run %lld on %s (%s%s%s) with the %s meter: %s\n",
                is_new ? "Starting" : "Resuming", (long long)pipeline->run_id, group->cpu.brand,
                group->cpu.uarch, *group->cpu.core_type ? ", " : "", group->cpu.core_type,
                pipeline->meter.name, pipeline->meter.reason);
    if (is_new && resumes && !pipeline->has_begun)
        mention_other_host(pipeline);
    if (group->cpu.has_ssbd && !pipeline->has_begun)
        fputs("opsweep: Speculative Store Bypass Disable is on, which slows loads that follow "
              "stores. These results are kept apart from those without it; see `opsweep doctor`.\n",
              stderr);
    pipeline->has_begun = true;
    if (database_integer(pipeline->database, "run/first_meets_unknown_ssbd",
                         VALUES(pipeline->run_id)))
        fputs(
            "opsweep: this CPU's earlier runs did not record Speculative Store Bypass Disable, and "
            "`latest` takes it to have been off. If they ran in a container, sweep everything "
            "again.\n",
            stderr);
    return true;
}

bool pipeline_begin_sweep(struct pipeline *pipeline, const struct core_group *group,
                          struct error *error)
{
    struct buffer settings = {0};
    selection_write_settings(&pipeline->options->selection, &settings);
    bool ok = pipeline_begin_run(pipeline, group, "sweep", buffer_text(&settings), true, error);
    buffer_free(&settings);
    return ok;
}

bool pipeline_find_due_groups(struct pipeline *pipeline, uint32_t *due, struct error *error)
{
    struct buffer settings = {0};
    selection_write_settings(&pipeline->options->selection, &settings);
    bool ok = true;
    *due = 0;
    for (enum run_choice choice = RUN_FIND; ok && !*due; choice = RUN_FIND_OR_ADD) {
        for (size_t i = 0; ok && i < pipeline->groups.count; i++) {
            ok = take_run(pipeline, &pipeline->groups.items[i], "sweep", buffer_text(&settings),
                          choice, error);
            *due |= pipeline->run_id ? 1U << i : 0;
        }
    }
    buffer_free(&settings);
    return ok;
}

/* Leaves `summary` as it is, unless the run is finished. */
static bool plan_round(struct pipeline *pipeline, int64_t *waiting_jobs, struct error *error)
{
    struct planning planning = {.run_id = pipeline->run_id,
                                .selection = &pipeline->options->selection};
    while (planning.waiting_jobs == 0 && !planning.is_finished) {
        /* Another process may finish the last jobs after the solver has looked. */
        planning.only_reports = queue_unfinished(pipeline->database, pipeline->run_id) > 0;
        if (!stop_if_interrupted(pipeline, error) ||
            !solver_advance(pipeline->database, pipeline->run_id, error) ||
            !planner_advance(pipeline->database, &planning, error))
            return false;
    }
    *waiting_jobs = planning.waiting_jobs;
    text_copy(pipeline->purpose, sizeof pipeline->purpose, planning.purpose);
    return true;
}

bool pipeline_plan(struct pipeline *pipeline, int64_t *waiting_jobs, struct error *error)
{
    return plan_round(pipeline, waiting_jobs, error) &&
           solver_update(pipeline->database, pipeline->run_id, error);
}

static bool collect_round(struct pipeline *pipeline, struct progress *progress, struct error *error)
{
    struct collection collection = {.run_id = pipeline->run_id,
                                    .meter = &pipeline->meter,
                                    .cpus = options_cpus(pipeline->options),
                                    .worker_limit = pipeline->options->workers,
                                    .share = &pipeline->share,
                                    .patience = &pipeline->patience,
                                    .is_interrupted = &is_interrupted,
                                    .report_progress = pipeline->is_quiet ? NULL : progress_report,
                                    .context = progress};
    return collector_run(pipeline->database, &collection, error) &&
           stop_if_interrupted(pipeline, error);
}

bool pipeline_collect(struct pipeline *pipeline, const char *purpose, struct error *error)
{
    struct progress progress;
    progress_begin(&progress);
    progress.purpose = purpose;
    bool ok = collect_round(pipeline, &progress, error);
    progress_end(&progress);
    return ok;
}

/* Asking costs more than a short round takes. */
static void expect_later_jobs(struct pipeline *pipeline, struct progress *progress,
                              int64_t waiting_jobs)
{
    const int64_t long_round = 2000;
    if (waiting_jobs < long_round || pipeline->is_quiet)
        progress->later_jobs = MAX(progress->later_jobs - waiting_jobs, 0);
    else
        progress->later_jobs =
            database_integer(pipeline->database, "sweep/later_jobs", VALUES(pipeline->run_id));
}

bool pipeline_complete(struct pipeline *pipeline, struct error *error)
{
    struct progress progress;
    progress_begin(&progress);
    progress.purpose = pipeline->purpose;
    int64_t waiting_jobs = 0;
    bool ok = plan_round(pipeline, &waiting_jobs, error);
    while (ok && waiting_jobs > 0) {
        expect_later_jobs(pipeline, &progress, waiting_jobs);
        ok = collect_round(pipeline, &progress, error);
        progress.earlier_jobs += waiting_jobs;
        ok = ok && plan_round(pipeline, &waiting_jobs, error);
    }
    progress_end(&progress);
    return ok;
}
