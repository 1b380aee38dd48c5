/* The job queue. Call these inside a transaction. */
#pragma once

#include "schema/job.h"
#include "schema/sample.h"
#include "support/memory.h"

enum {
    QUEUE_MAX_ATTEMPTS = 6,
};

/* Names a process so that another one can tell whether it still runs. */
struct claim_owner {
    char pid_space[96];
    int64_t pid, pid_start;
};

struct claimed_job {
    int64_t id;
    uint32_t attempts, earlier_samples;
    struct job_code code;
    struct buffer storage; /* holds the code */
    /* For the worker to fill in: */
    bool was_tried; /* if not, it returns to the queue as it was */
    struct sample samples[SAMPLES_PER_ATTEMPT];
    size_t sample_count;
    char *error;       /* owned; fails the job */
    bool is_transient; /* the error may not be the job's own, so it fails only the last attempt */
};

/* Starts zeroed. */
struct claim {
    int64_t token, run_id;
    double quiet_probe; /* the run's, or NAN */
    ARRAY(struct claimed_job) jobs;
};

/* Takes up to `limit` pending jobs, those tried least first. It may get none. */
void queue_claim(struct database *database, int64_t run_id, const struct claim_owner *owner,
                 size_t limit, struct claim *claim);
/* Stores the samples and each job's median, and returns unsettled jobs to the queue. Stores
 * nothing if the claim was taken over. Returns how many jobs are finished for good. */
int64_t queue_finish(struct database *database, const struct claim *claim);
void claim_free(struct claim *claim);

/* Returns to the queue the jobs of owners that `is_gone` names, and of claims that have expired. */
void queue_take_over(struct database *database, int64_t run_id,
                     bool (*is_gone)(const struct claim_owner *owner));
/* Pending and running jobs. */
int64_t queue_unfinished(struct database *database, int64_t run_id);
/* Lowers the run's quiet probe to `probe`. Samples that this shows to have shared the core are
 * rejected, and their jobs return to the queue. */
void queue_report_probe(struct database *database, int64_t run_id, double probe);
/* Rejects a job's samples for `reason`, and returns it to the queue. */
void queue_measure_again(struct database *database, int64_t job_id, const char *reason);
