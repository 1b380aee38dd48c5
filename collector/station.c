#include "collector/station.h"

#include "support/memory.h"
#include "support/timer.h"

#include <assert.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>

enum {
    /* With the pauses between them, these last for ten seconds. */
    MOST_MISHAPS_IN_A_ROW = 150,
    /* Where each takes a while, so many and that time are enough. */
    MOST_SLOW_MISHAPS = 5,
    PATIENCE_SECONDS = 10,
};

double station_pause_seconds = 1e-3;

bool station_must_stop(const struct station *station)
{
    return (station->is_interrupted && *station->is_interrupted) ||
           (station->must_stop && *station->must_stop);
}

/* A snippet makes no system calls, so it has only the signals that the kernel sends for a fault. */
static bool comes_from_outside(const struct runner_reply *reply)
{
    static const int own_signals[] = {SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGTRAP, SIGSYS, SIGXCPU};
    if (reply->outcome != OUTCOME_KILLED)
        return reply->outcome == OUTCOME_FAULTED && reply->fault.code <= SI_USER;
    TABLE_EACH(signal, own_signals)
        if (reply->fault.signal == *signal)
            return false;
    return true;
}

/* Returns how many replies tell of their jobs, and not of the machine. */
static size_t drop_mishap(const struct runner_reply *replies, size_t count, struct error *error)
{
    const struct runner_reply *last = &replies[count - 1];
    if (last->outcome == OUTCOME_NOT_STARTED)
        error_set(error, "cannot fork the measuring process: %s%s", strerror(last->exit_status),
                  error_remedy(last->exit_status));
    else if (comes_from_outside(last))
        error_set(error,
                  "something keeps killing the measuring process (%s), as the kernel does when "
                  "memory is short; after that, the same command resumes",
                  strsignal(last->fault.signal));
    else
        return count;
    return count - 1;
}

size_t station_run(struct station *station, const struct runner_request *requests, size_t count,
                   const struct meter_request *meter, struct error *error)
{
    assert(count > 0);
    if (!station->replies)
        station->replies = memory_allocate(ORDER_MAX_JOBS, sizeof *station->replies);
    struct runner_batch batch = {requests, MIN(count, ORDER_MAX_JOBS), meter, &station->patience,
                                 station->replies};
    double start = timer_now();
    for (int mishaps = 0;; mishaps++) {
        size_t replies = runner_link_run(&station->link, &batch, error);
        size_t done = replies > 0 ? drop_mishap(station->replies, replies, error) : 0;
        if (done > 0 || (replies == 0 && !station->link.may_recover) || station_must_stop(station))
            return done;
        /* A user's code may be what uses up the memory, and must not hold back the rest. */
        if (mishaps >=
            (timer_now() - start > PATIENCE_SECONDS ? MOST_SLOW_MISHAPS : MOST_MISHAPS_IN_A_ROW))
            return replies > 0 && requests->code.traits & JOB_IS_USERS_CODE &&
                   station->replies->outcome != OUTCOME_NOT_STARTED;
        timer_sleep(mishaps * station_pause_seconds);
    }
}

void station_close(struct station *station)
{
    runner_link_close(&station->link);
    free(station->replies);
    station->replies = NULL;
}
