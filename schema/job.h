/* A job: everything that the collector needs to measure one snippet. */
#pragma once

#include "schema/database.h"
#include "support/buffer.h"

enum {
    LOOP_IN_MEMORY = -1,
    /* Limits, in bytes: */
    JOB_MAX_PAYLOAD = 16 << 20, /* the state, set-up, body and rewind as they are stored */
    JOB_MAX_CODE = 64 << 20,    /* unrolled */
    JOB_MAX_MEMORY = 64 << 20,
    JOB_MAX_ON_DEMAND = 128 << 20,
};

/* What a body does on purpose, which validation must not hold against it, and what to read. */
enum job_trait {
    JOB_MISSES_CACHES = 1 << 0,
    JOB_MISSES_BRANCHES = 1 << 1,
    JOB_COUNTS_PORTS = 1 << 2,    /* read uop and port counters too, where there are any */
    JOB_NEEDS_PRECISION = 1 << 3, /* take more and longer samples */
    JOB_UNTIMED_SETUP = 1 << 4,   /* the set-up code may be slow: start the meter after it */
    JOB_MUST_SETTLE = 1 << 5,     /* many results rest on it: wait and retry for far longer */
    JOB_KEEPS_UNROLL = 1 << 6,    /* however slow the body is */
    /* Has a process to itself, and the median of all its samples as its result. The queue sets this
     * on every job of a run that is not a sweep. */
    JOB_IS_USERS_CODE = 1 << 7,
    /* Each iteration is one trip round the user's own loop, and reads from a tape whether to make
     * it long or short. The result is what a long trip takes more than a short one. */
    JOB_COMPARES_TRIPS = 1 << 8,
    /* Memory and registers are restored before every iteration, with the meter stopped. */
    JOB_ENTERS_ANEW = 1 << 9,
    JOB_LOCKS_MEMORY = 1 << 14, /* some cores count what follows a locked access more than once */
    /* Keep the loop's own jump off the boundaries that the core dislikes. The worker sets this. */
    JOB_PADS_BACK_EDGE = 1 << 15,
};

/* The collector runs `setup`, then loops over `unroll` copies of `body` followed by `rewind`. */
struct job_code {
    struct bytes state; /* restored before every run; the ISA defines its layout */
    struct bytes setup, body, rewind;
    uint32_t unroll;
    int32_t loop_register;      /* free for the loop to count in, or LOOP_IN_MEMORY */
    uint32_t body_instructions; /* executed by one copy, or 0 if that is not known */
    uint32_t rewind_instructions;
    uint32_t traits;
};

struct job {
    int64_t run_id, form_id, pair_id; /* the last two may be 0 */
    const char *kind, *label;
    const char *data; /* NULL means ordinary */
    uint32_t copies;  /* results are cycles per body, divided by this */
    struct job_code code;
};

/* Adds a pending job and returns its id. */
int64_t job_add(struct database *database, const struct job *job);
