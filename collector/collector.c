#include "collector/collector.h"

#include "collector/meter_events.h"
#include "collector/worker.h"
#include "schema/query.h"
#include "schema/queue.h"
#include "support/text.h"

#include <errno.h>
#include <pthread.h>
#include <sys/param.h>
#include <time.h>

enum {
    PROGRESS_INTERVAL_NANOSECONDS = 200000000,
    NANOSECONDS = 1000000000,
};

struct worker_thread {
    struct worker worker;
    pthread_t thread;
    bool is_started;
};

static const struct core_group *find_group(struct database *database, int64_t run_id,
                                           const core_groups *groups, struct error *error)
{
    const struct core_group *found = NULL;
    struct query *run = database_query(database, "collector/run_cpu", VALUES(run_id));
    error_set(error, "there is no run %lld", (long long)run_id);
    while (query_next(run)) {
        ARRAY_EACH(group, groups)
            if (text_equal(group->cpu.signature, query_text(run, 0)))
                found = group;
        error_set(error,
                  "run %lld was planned for %s (%s), and the cores here are %s (%s); collect it "
                  "on that CPU, with Speculative Store Bypass Disable (ssbd) as it was, or start a "
                  "run for this one with `opsweep sweep`",
                  (long long)run_id, query_text(run, 1), query_text(run, 0),
                  groups->items[0].cpu.brand, groups->items[0].cpu.signature);
    }
    return database_check(database, error) ? found : NULL;
}

static void wait_for(struct worker_thread *thread, const struct collection *collection,
                     int64_t total)
{
    for (;;) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_nsec += PROGRESS_INTERVAL_NANOSECONDS;
        deadline.tv_sec += deadline.tv_nsec / NANOSECONDS;
        deadline.tv_nsec %= NANOSECONDS;
        if (pthread_timedjoin_np(thread->thread, NULL, &deadline) != ETIMEDOUT)
            return;
        if (collection->report_progress)
            collection->report_progress(collection->context,
                                        MIN(thread->worker.crew->finished_jobs, total), total);
    }
}

static bool start_worker(struct worker_thread *thread, struct error *error)
{
    errno = pthread_create(&thread->thread, NULL, worker_run, &thread->worker);
    thread->is_started = errno == 0;
    return thread->is_started || error_set_errno(error, "cannot start a worker");
}

/* The first worker borrows the caller's handle, which is what lets a database in memory work. */
static bool run_crew(struct database *database, const struct collection *collection,
                     const struct core_group *group, int64_t total, bool *lost_a_cpu,
                     struct error *error)
{
    const cpu_numbers *cores = &group->cores;
    const int64_t jobs_worth_a_worker = 16;
    size_t count = database_path(database) ? cores->count : 1;
    count = MIN(count, (size_t)(total / jobs_worth_a_worker + 1));
    count = collection->worker_limit ? MIN(count, collection->worker_limit) : count;
    struct crew crew = {.run_id = collection->run_id,
                        .meter = collection->meter,
                        .width = group->cpu.width,
                        .is_interrupted = collection->is_interrupted};
    struct patience patience = collection->patience ? *collection->patience : patience_at_start();
    patience_grant(&patience, (double)total / (double)count);
    struct worker_thread *threads = memory_allocate(count, sizeof *threads);
    struct meter_hold hold;
    meter_hold_events(collection->meter, &hold);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        threads[i].worker =
            (struct worker){.crew = &crew,
                            .cpu = cores->items[i],
                            .patience = patience,
                            .database = i == 0 ? database : database_open_another(database, error)};
        ok = threads[i].worker.database && start_worker(&threads[i], error);
    }
    if (!ok)
        crew.must_stop = true;
    for (size_t i = 0; i < count; i++) {
        struct worker *worker = &threads[i].worker;
        if (threads[i].is_started)
            wait_for(&threads[i], collection, total);
        if (ok && worker->has_failed)
            ok = error_set(error, "%s", worker->error.message);
        if (collection->patience &&
            (i == 0 || worker->patience.ticks < collection->patience->ticks))
            *collection->patience = worker->patience;
        *lost_a_cpu |= worker->lost_its_cpu;
        if (i > 0)
            database_close(worker->database);
    }
    meter_release_events(&hold);
    free(threads);
    return ok;
}

bool collector_run(struct database *database, const struct collection *collection,
                   struct error *error)
{
    bool ok = true;
    bool must_regroup = true;
    while (ok && must_regroup && !*collection->is_interrupted) {
        int64_t total = queue_unfinished(database, collection->run_id);
        if (total == 0)
            return database_check(database, error);
        core_groups groups;
        const struct core_group *group =
            cores_find(collection->cpus, &groups, error)
                ? find_group(database, collection->run_id, &groups, error)
                : NULL;
        must_regroup = false;
        ok = group && run_crew(database, collection, group, total, &must_regroup, error);
        cores_free(&groups);
    }
    return ok;
}
