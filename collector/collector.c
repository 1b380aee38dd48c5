#include "collector/collector.h"

#include "collector/meter_events.h"
#include "collector/worker.h"
#include "schema/query.h"
#include "schema/queue.h"
#include "support/text.h"
#include "support/timer.h"

#include <errno.h>
#include <pthread.h>
#include <sys/param.h>

enum {
    LOOKS_PER_REPORT = 8,
};

/* How soon a process that has just started gets its cores. */
static const double look_seconds = 0.025;

/* Jobs at the start of the collection, and of the crew. */
struct tally {
    int64_t total, left;
};

struct worker_thread {
    struct worker worker;
    pthread_t thread;
    bool is_started;
};

static const struct core_group *find_group(struct database *database, int64_t run_id,
                                           const core_groups *groups, struct error *error)
{
    enum {
        SIGNATURE,
        CPU_MODEL
    };
    const struct core_group *found = NULL;
    struct query *run = database_query(database, "collector/run_cpu", VALUES(run_id));
    error_set(error, "there is no run %lld", (long long)run_id);
    while (query_next(run)) {
        ARRAY_EACH(group, groups)
            if (text_equal(group->cpu.signature, query_text(run, SIGNATURE)))
                found = group;
        error_set(error,
                  "run %lld was planned for %s (%s), and the cores here are %s (%s); collect it "
                  "on that CPU, with Speculative Store Bypass Disable (ssbd) as it was, or start a "
                  "run for this one with `opsweep sweep`",
                  (long long)run_id, query_text(run, CPU_MODEL), query_text(run, SIGNATURE),
                  groups->items[0].cpu.brand, groups->items[0].cpu.signature);
    }
    return database_check(database, error) ? found : NULL;
}

/* Stops the crew, and returns true, if its cores are no longer the process's share. */
static bool wait_for(struct worker_thread *thread, const struct collection *collection,
                     const cpu_numbers *cores, int64_t total)
{
    struct crew *crew = thread->worker.crew;
    cpu_numbers share = {0};
    bool has_changed = false;
    for (int looks = 1;; looks++) {
        struct timespec deadline = timer_deadline(look_seconds);
        if (pthread_timedjoin_np(thread->thread, NULL, &deadline) != ETIMEDOUT)
            break;
        core_share_read(collection->share, &share);
        if (!cores_are_same(&share, cores))
            crew->must_stop = has_changed = true;
        if (collection->report_progress && looks % LOOKS_PER_REPORT == 0)
            collection->report_progress(collection->context, MIN(crew->finished_jobs, total),
                                        total);
    }
    free(share.items);
    return has_changed;
}

static bool start_worker(struct worker_thread *thread, struct error *error)
{
    errno = pthread_create(&thread->thread, NULL, worker_run, &thread->worker);
    thread->is_started = errno == 0;
    return thread->is_started || error_set_errno(error, "cannot start a worker");
}

/* The first worker borrows the caller's handle, which is what lets a database in memory work. */
static bool run_crew(struct database *database, const struct collection *collection,
                     const struct core_group *group, struct tally *tally, bool *must_regroup,
                     struct error *error)
{
    const int64_t jobs_worth_a_worker = 16;
    size_t limit = database_path(database) ? group->cores.count : 1;
    core_share_request(collection->share, &group->cores,
                       collection->worker_limit ? MIN(limit, collection->worker_limit) : limit);
    cpu_numbers cores = {0};
    core_share_read(collection->share, &cores);
    size_t count = MIN(cores.count, (size_t)(tally->left / jobs_worth_a_worker + 1));
    struct crew crew = {.run_id = collection->run_id,
                        .meter = collection->meter,
                        .width = group->cpu.width,
                        .traits = group->cpu.has_jump_erratum ? JOB_PADS_BACK_EDGE : 0,
                        .is_interrupted = collection->is_interrupted,
                        .finished_jobs = tally->total - tally->left};
    struct patience patience = collection->patience ? *collection->patience : patience_at_start();
    if (!*must_regroup)
        patience_grant(&patience, (double)tally->left / (double)count);
    *must_regroup = false;
    struct worker_thread *threads = memory_allocate(count, sizeof *threads);
    struct meter_hold hold;
    meter_hold_events(collection->meter, &hold);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        threads[i].worker =
            (struct worker){.crew = &crew,
                            .cpu = cores.items[i],
                            .patience = patience,
                            .database = i == 0 ? database : database_open_another(database, error)};
        ok = threads[i].worker.database && start_worker(&threads[i], error);
    }
    if (!ok)
        crew.must_stop = true;
    for (size_t i = 0; i < count; i++) {
        struct worker *worker = &threads[i].worker;
        if (threads[i].is_started)
            *must_regroup |= wait_for(&threads[i], collection, &cores, tally->total);
        if (ok && worker->has_failed)
            ok = error_set(error, "%s", worker->error.message);
        if (collection->patience &&
            (i == 0 || worker->patience.ticks < collection->patience->ticks))
            *collection->patience = worker->patience;
        *must_regroup |= worker->lost_its_cpu;
        if (i > 0)
            database_close(worker->database);
    }
    meter_release_events(&hold);
    free(threads);
    free(cores.items);
    return ok;
}

bool collector_run(struct database *database, const struct collection *collection,
                   struct error *error)
{
    bool ok = true;
    bool must_regroup = false;
    struct tally tally = {0};
    do {
        tally.left = queue_unfinished(database, collection->run_id);
        tally.total = MAX(tally.total, tally.left);
        if (tally.left == 0 || *collection->is_interrupted)
            return database_check(database, error);
        core_groups groups;
        const struct core_group *group =
            cores_find(collection->cpus, &groups, error)
                ? find_group(database, collection->run_id, &groups, error)
                : NULL;
        ok = group && run_crew(database, collection, group, &tally, &must_regroup, error);
        cores_free(&groups);
    } while (ok && must_regroup);
    return ok;
}
