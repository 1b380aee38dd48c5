#include "collector/worker.h"

#include "collector/attempt.h"
#include "collector/conclusion.h"
#include "collector/owner.h"
#include "support/timer.h"

#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    FIRST_BATCH_SIZE = 16, /* small, so that a short queue is shared among the workers */
    BATCH_SIZE = 2 * ORDER_MAX_JOBS,
    MOST_BLIND_BATCHES = 45, /* ten seconds, with the pauses between them */
};

struct shift {
    struct worker *worker;
    struct claim_owner owner;
    struct claim claim;
    size_t batch_size;
    struct station station;
    struct baseline baseline;
    int blind_batches; /* in a row */
};

/* Waits for counters that another program has taken, and in the end leaves the jobs for later. */
static bool check_counters(struct shift *shift, struct error *error)
{
    ARRAY_EACH(job, &shift->claim.jobs) {
        if (job->fate != FATE_UNTRIED && !conclusion_lacks_counters(job)) {
            shift->blind_batches = 0;
            return true;
        }
    }
    timer_sleep(shift->blind_batches * 10 * station_pause_seconds);
    return ++shift->blind_batches < MOST_BLIND_BATCHES ||
           error_set(error,
                     "another program holds the counters, so nothing can be read; end it and "
                     "the same command resumes, or use --meter clock");
}

static bool measure_batch(struct shift *shift, struct error *error)
{
    const struct worker *worker = shift->worker;
    ARRAY_EACH(job, &shift->claim.jobs)
        job->code.traits |= worker->crew->traits;
    /* A retry waits for what the probe cannot see to pass, longer each time. */
    double attempts = shift->claim.jobs.items[0].attempts;
    if (attempts > 0)
        timer_sleep(attempts * 2e-4);
    shift->batch_size = MIN(2 * shift->batch_size, BATCH_SIZE);
    bool ok = (shift->baseline.quiet_probe > 0 ||
               baseline_establish(&shift->baseline, &shift->station, worker->crew->width,
                                  worker->database, &shift->claim, error)) &&
              attempt_jobs(&shift->station, &worker->crew->meter->request, &shift->baseline,
                           &shift->claim, error) &&
              check_counters(shift, error);
    /* What went wrong as it was told to stop is for the next worker to find. */
    return ok || station_must_stop(&shift->station);
}

static bool still_has_cpu(int cpu)
{
    cpu_set_t thread;
    cpu_set_t process;
    return sched_getaffinity(0, sizeof thread, &thread) == 0 && CPU_COUNT(&thread) == 1 &&
           sched_getaffinity(getpid(), sizeof process, &process) == 0 &&
           CPU_ISSET((size_t)cpu, &thread) && CPU_ISSET((size_t)cpu, &process);
}

/* Hands in the last batch and takes the next, in one transaction. */
static bool exchange_batches(struct shift *shift, bool *is_over, struct error *error)
{
    struct crew *crew = shift->worker->crew;
    struct database *database = shift->worker->database;
    database_begin(database);
    baseline_load(&shift->baseline, database, crew->run_id);
    baseline_follow(&shift->baseline, database, &shift->claim);
    ARRAY_EACH(job, &shift->claim.jobs)
        if (job->fate == FATE_RETRY)
            conclusion_draw(job, &shift->baseline, &shift->station.patience);
    int64_t finished = queue_finish(database, &shift->claim);
    claim_free(&shift->claim);
    *is_over = station_must_stop(&shift->station);
    if (!*is_over) {
        queue_take_over(database, crew->run_id, shift->owner.pid_space, owner_is_gone);
        queue_claim(database, crew->run_id, &shift->owner, shift->batch_size, &shift->claim);
        *is_over = shift->claim.jobs.count == 0 && queue_unfinished(database, crew->run_id) == 0;
    }
    crew->finished_jobs += finished;
    return database_commit(database, error);
}

static bool work(struct shift *shift, struct error *error)
{
    struct worker *worker = shift->worker;
    double idle_seconds = 0;
    for (;;) {
        if (!still_has_cpu(worker->cpu))
            worker->crew->must_stop = worker->lost_its_cpu = true;
        bool is_over = false;
        if (!exchange_batches(shift, &is_over, error))
            return false;
        if (is_over)
            return true;
        /* Others hold the last jobs. Stay, in case they give some back or die. */
        idle_seconds = shift->claim.jobs.count > 0 ? 0 : MIN(idle_seconds * 1.2 + 2e-4, 0.1);
        if (idle_seconds > 0)
            timer_sleep(idle_seconds);
        else if (!measure_batch(shift, error))
            return false;
    }
}

void *worker_run(void *argument)
{
    struct worker *worker = argument;
    /* Signals are for the main thread, and a lost runner must give EPIPE, not SIGPIPE. */
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    cores_pin(worker->cpu);

    struct shift shift = {
        .worker = worker,
        .batch_size = FIRST_BATCH_SIZE,
        .station = {worker->patience, worker->crew->is_interrupted, &worker->crew->must_stop}};
    owner_identify(&shift.owner);
    worker->has_failed = !work(&shift, &worker->error);
    if (worker->has_failed) {
        /* Keep what was measured, if the database allows; if not, the claim is taken over later. */
        worker->crew->must_stop = true;
        bool is_over = false;
        struct error second_error;
        exchange_batches(&shift, &is_over, &second_error);
    }
    claim_free(&shift.claim);
    worker->patience = shift.station.patience;
    station_close(&shift.station);
    return NULL;
}
