#include "collector/worker.h"

#include "collector/owner.h"
#include "collector/quiet.h"
#include "collector/reply.h"
#include "collector/runner_link.h"
#include "support/statistics.h"
#include "support/text.h"
#include "support/timer.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    FIRST_BATCH_SIZE = 16, /* small, so that a short queue is shared among the workers */
    BATCH_SIZE = 128,
    RUNNER_LOSSES_IN_A_ROW = 2 * QUEUE_MAX_ATTEMPTS + 8,
};

static const double survey_seconds = 0.001;
static const double batch_seconds = 1;
static const double full_patience_seconds = 0.05;

struct shift {
    struct worker *worker;
    struct claim_owner owner;
    struct claim claim;
    size_t batch_size;
    struct runner_link runner;
    unsigned runner_losses;
    double seen_probe; /* the quiet level in the latest readings, or NAN */
    double patience;   /* how long to wait for a busy sibling; shrinks while waiting is in vain */
};

static bool must_stop(const struct crew *crew)
{
    return crew->must_stop || *crew->is_interrupted;
}

static bool is_hopeless(const struct claimed_job *job)
{
    for (size_t i = 0; i < job->sample_count; i++)
        if (job->samples[i].rejection == SAMPLE_ACCEPTED)
            return false;
    return job->sample_count > 0;
}

static void fail_job(struct claimed_job *job, const char *error, bool is_transient)
{
    job->error = text_duplicate(error);
    job->is_transient = is_transient;
}

static bool measure_job(struct shift *shift, struct claimed_job *job, struct error *error)
{
    struct runner_request request = {.code = job->code,
                                     .meter = shift->worker->crew->meter->request,
                                     .quiet_probe = shift->claim.quiet_probe};
    struct runner_reply reply;
    if (job->storage.size > JOB_MAX_PAYLOAD) {
        fail_job(job, "its code and data are larger than the limit", false);
    } else if (!runner_link_measure(&shift->runner, &request, &reply, error)) {
        /* Losing every runner is the machine's trouble, and must not be written down as a job's. */
        if (++shift->runner_losses == RUNNER_LOSSES_IN_A_ROW)
            return false;
        if (shift->runner_losses > 1)
            return true;
        fail_job(job, error->message, true);
    } else if (reply.outcome == OUTCOME_NOT_STARTED) {
        return error_set(error,
                         "cannot fork the measuring process: %s; raise `ulimit -u` or free "
                         "some memory",
                         strerror(reply.exit_status));
    } else {
        shift->runner_losses = 0;
        reply_apply(&reply, job);
    }
    job->was_tried = true;
    if (is_hopeless(job))
        shift->patience = quiet_wait(shift->claim.quiet_probe, shift->patience)
                              ? MIN(2 * shift->patience + 1e-4, full_patience_seconds)
                              : shift->patience * 0.9;
    return true;
}

/* The lower quartile over a whole batch, so that no single job can set the run's baseline. */
static double quiet_level(const struct claim *claim)
{
    ARRAY(double) probes = {0};
    ARRAY_EACH(job, &claim->jobs)
        for (size_t i = 0; i < job->sample_count; i++)
            *ARRAY_PUSH(&probes) = job->samples[i].probe;
    double level = claim->jobs.count >= FIRST_BATCH_SIZE && probes.count >= 4 * claim->jobs.count
                       ? statistics_quantile(probes.items, probes.count, 0.25)
                       : NAN;
    free(probes.items);
    return level;
}

static bool measure_batch(struct shift *shift, struct error *error)
{
    /* A retry waits for the disturbance to pass, longer each time. */
    double attempts = shift->claim.jobs.items[0].attempts;
    if (attempts > 0)
        timer_sleep(attempts * attempts * attempts * 2e-4);
    double deadline = timer_now() + batch_seconds;
    ARRAY_EACH(job, &shift->claim.jobs) {
        if (must_stop(shift->worker->crew) || timer_now() > deadline)
            break;
        if (!measure_job(shift, job, error))
            return false;
    }
    shift->seen_probe = quiet_level(&shift->claim);
    shift->batch_size = MIN(2 * shift->batch_size, BATCH_SIZE);
    return true;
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
    int64_t finished = queue_finish(database, &shift->claim);
    queue_report_probe(database, crew->run_id, shift->seen_probe);
    claim_free(&shift->claim);
    *is_over = must_stop(crew);
    if (!*is_over) {
        queue_take_over(database, crew->run_id, owner_is_gone);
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

    struct shift shift = {.worker = worker,
                          .batch_size = FIRST_BATCH_SIZE,
                          .patience = full_patience_seconds,
                          .seen_probe = quiet_survey(survey_seconds).quiet_probe};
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
    runner_link_close(&shift.runner);
    return NULL;
}
