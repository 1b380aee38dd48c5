#include "collector/attempt.h"

#include "collector/conclusion.h"
#include "collector/reply.h"
#include "collector/stand_in.h"
#include "support/text.h"
#include "support/timer.h"

#include <math.h>
#include <signal.h>
#include <sys/param.h>

enum {
    /* A sweep's code hardly ever faults, and users' blocks often do. */
    TRIES_AFTER_A_FAULT = 4,
    TRIES_AFTER_A_FAULT_OF_USERS_CODE = 1,
};

static const double longest_seconds = 1;

struct turn {
    struct claimed_job *job;
    uint32_t group; /* only neighbours of one group share a process */
    uint64_t rank;
};

enum {
    GROUP_PLAIN,
    GROUP_COUNTS_PORTS, /* opens other counters */
    GROUP_ALONE,
};

/* Replicas of an experiment are neighbours in the queue, and must not meet the same accident. So
 * jobs that must settle each get a process, in a scrambled order. */
static struct turn turn_of(struct claimed_job *job, const struct meter_request *meter)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint32_t traits = job->code.traits;
    uint64_t id = (uint64_t)job->id;
    if (traits & (JOB_IS_USERS_CODE | JOB_MUST_SETTLE))
        return (struct turn){job, GROUP_ALONE, traits & JOB_IS_USERS_CODE ? id : id * golden_ratio};
    bool counts_ports = meter->kind != METER_CLOCK && traits & JOB_COUNTS_PORTS;
    return (struct turn){job, counts_ports ? GROUP_COUNTS_PORTS : GROUP_PLAIN, id};
}

static int compare_turns(const void *left, const void *right)
{
    const struct turn *first = left;
    const struct turn *second = right;
    return first->group != second->group
               ? (int)first->group - (int)second->group
               : (first->rank > second->rank) - (first->rank < second->rank);
}

static void write_request(const struct claimed_job *job, const struct baseline *baseline,
                          struct runner_request *request)
{
    *request = (struct runner_request){
        .code = job->code, .probe = baseline->probe, .quiet_probe = baseline->quiet_probe};
    request->earlier_count = (uint32_t)conclusion_evidence(job, request->earlier);
}

/* A hang is dear to repeat. But a virtual machine's pause can pass for CPU time. */
static int tries_after(const struct runner_reply *reply, uint32_t traits)
{
    bool is_users = traits & JOB_IS_USERS_CODE;
    if (reply->outcome == OUTCOME_KILLED && is_users)
        return 0;
    if (reply->fault.signal == SIGPROF || reply->fault.signal == SIGXCPU)
        return !is_users;
    return is_users ? TRIES_AFTER_A_FAULT_OF_USERS_CODE : TRIES_AFTER_A_FAULT;
}

static void withdraw_failure(struct claimed_job *job)
{
    free(job->reason);
    job->reason = NULL;
    job->fate = FATE_UNTRIED;
}

/* If a harmless job cannot be set up either, the machine lacks memory or counters. */
static bool confirm_refusal(struct station *station, const struct meter_request *meter,
                            struct claimed_job *job, struct error *error)
{
    struct buffer storage = {0};
    struct runner_request control = {
        .code = stand_in_job(&storage), .quiet_probe = NAN, .fixed_samples = 1};
    control.code.traits = job->code.traits & JOB_COUNTS_PORTS;
    bool ok = station_run(station, &control, 1, meter, error) > 0 &&
              (station->replies->outcome != OUTCOME_REFUSED ||
               error_set(error, "no job can run: even a harmless one %s", job->reason));
    buffer_free(&storage);
    if (!ok)
        withdraw_failure(job);
    return ok;
}

/* Something else may have left the process unfit, so a fault counts only if it comes again in new
 * ones. */
static bool confirm_fault(struct station *station, const struct meter_request *meter,
                          const struct runner_request *request, size_t position,
                          struct claimed_job *job, struct error *error)
{
    const double pause_seconds = 2e-3;
    int tries = tries_after(&station->replies[position], job->code.traits);
    for (int try = 0; try < tries && job->fate == FATE_FAILED; try++) {
        withdraw_failure(job);
        if (try > 0)
            timer_sleep(try * pause_seconds);
        if (station_must_stop(station) || station_run(station, request, 1, meter, error) == 0)
            return false;
        reply_apply(station->replies, job);
    }
    return job->fate != FATE_FAILED || station->replies->outcome != OUTCOME_REFUSED ||
           confirm_refusal(station, meter, job, error);
}

/* Returns how many of the turns it took, or 0 if nothing can run or the station must stop. */
static size_t take_turns(struct station *station, const struct meter_request *meter,
                         const struct turn *turns, const struct runner_request *requests,
                         size_t most, struct error *error)
{
    size_t count = 1;
    while (count < most && turns[0].group != GROUP_ALONE && turns[count].group == turns[0].group)
        count++;
    size_t done = station_run(station, requests, count, meter, error);
    for (size_t i = 0; i < done; i++) {
        reply_apply(&station->replies[i], turns[i].job);
        if (turns[i].job->fate == FATE_FAILED)
            return confirm_fault(station, meter, &requests[i], i, turns[i].job, error) ? i + 1 : 0;
    }
    return done;
}

bool attempt_jobs(struct station *station, const struct meter_request *meter,
                  const struct baseline *baseline, struct claim *claim, struct error *error)
{
    struct turn *turns = memory_allocate(claim->jobs.count, sizeof *turns);
    struct runner_request *requests = memory_allocate(claim->jobs.count, sizeof *requests);
    size_t count = 0;
    ARRAY_EACH(job, &claim->jobs) {
        if (job->storage.size <= JOB_MAX_PAYLOAD) {
            turns[count++] = turn_of(job, meter);
        } else {
            job->fate = FATE_FAILED;
            job->reason = text_duplicate("its code and data are larger than the limit");
        }
    }
    qsort(turns, count, sizeof *turns, compare_turns);
    for (size_t i = 0; i < count; i++)
        write_request(turns[i].job, baseline, &requests[i]);
    double deadline = timer_now() + longest_seconds;
    size_t done = ORDER_MAX_JOBS;
    for (size_t next = 0; next < count && done > 0; next += done) {
        if (station_must_stop(station) || timer_now() > deadline)
            break;
        /* While processes end early, most of a long order would be sent in vain. */
        size_t most = MIN(count - next, 8 * done);
        done = take_turns(station, meter, turns + next, requests + next, most, error);
    }
    free(turns);
    free(requests);
    return done > 0;
}
