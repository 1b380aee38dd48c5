/* The job queue. Call these inside a transaction. */
#pragma once

#include "schema/job.h"
#include "schema/sample.h"
#include "support/memory.h"

/* Names a process so that another one can tell whether it still runs. */
struct claim_owner {
    char pid_space[144];
    int64_t pid, pid_start;
};

enum job_fate {
    FATE_UNTRIED, /* it returns to the queue as it was */
    FATE_RETRY,
    FATE_DONE,
    FATE_FAILED,
};

struct claimed_job {
    int64_t id;
    uint32_t attempts;
    struct job_code code;
    struct buffer storage;        /* holds the code */
    ARRAY(struct sample) samples; /* the worker adds its own */
    size_t stored_samples;        /* the first so many, which come without their counts */
    struct sample_origin origin;
    int64_t copies;
    /* For the worker to fill in: */
    enum job_fate fate;
    double cycles, spread; /* per body */
    char *reason;          /* owned: why it failed or did not settle; NULL for a good result */
};

/* Starts zeroed. */
struct claim {
    int64_t token, run_id;
    ARRAY(struct claimed_job) jobs;
};

/* Takes up to `limit` pending jobs, those tried least first. It may get none. */
void queue_claim(struct database *database, int64_t run_id, const struct claim_owner *owner,
                 size_t limit, struct claim *claim);
/* Stores each job's new samples and its fate, and returns the unfinished ones to the queue. Stores
 * nothing if the claim was taken over. Returns how many jobs are finished for good. */
int64_t queue_finish(struct database *database, const struct claim *claim);
void claim_free(struct claim *claim);

/* Returns to the queue the jobs of owners that `is_gone` names, of claims that have expired, and of
 * those from another pid space than `own_space` whose database handle has been closed. */
void queue_take_over(struct database *database, int64_t run_id, const char *own_space,
                     bool (*is_gone)(const struct claim_owner *owner));
/* Pending and running jobs. */
int64_t queue_unfinished(struct database *database, int64_t run_id);
/* Rejects the run's samples whose probe read above the limit, and reopens their jobs. */
void queue_reject_shared(struct database *database, int64_t run_id, double probe_limit);
/* Returns the run's jobs that did not settle to the queue, with their samples and no attempts. */
void queue_reopen_unstable(struct database *database, int64_t run_id);
/* Rejects a job's samples for `reason`, and returns it to the queue. */
void queue_measure_again(struct database *database, int64_t job_id, const char *reason);
