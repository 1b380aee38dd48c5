/* The messages between a worker and its runner: the sandbox's filter, answered by an errno, and
 * then one reply to each request. Both ends come from the same build, so the structs travel as they
 * are. */
#pragma once

#include "collector/meter.h"
#include "schema/job.h"

#include <linux/filter.h>

enum {
    RUNNER_SOCKET = 3,          /* the runner's descriptor */
    JOB_TIME_LIMIT_SECONDS = 2, /* of CPU time */
};

struct sandbox_filter {
    uint64_t key;
    uint16_t length;
    struct sock_filter program[160];
};

/* The state, set-up, body and rewind follow, in that order. */
struct runner_request {
    _Alignas(16) struct job_code code; /* only the sizes of its bytes mean anything */
    struct meter_request meter;
    double quiet_probe;
};

enum outcome {
    OUTCOME_EXITED, /* the child ended without saying how it went */
    OUTCOME_MEASURED,
    OUTCOME_FAULTED, /* the snippet raised a signal, or ran out of time */
    OUTCOME_REFUSED, /* the job could not be set up */
    OUTCOME_KILLED,  /* by a signal that it could not catch */
    OUTCOME_NOT_STARTED,
};

enum code_part {
    PART_ELSEWHERE,
    PART_SETUP,
    PART_BODY,
    PART_REWIND,
};

struct fault {
    int32_t signal, code;
    uint64_t data_address, instruction_address;
    uint32_t part; /* enum code_part */
    uint32_t offset;
    uint32_t is_out_of_pages; /* to map on demand */
    /* Of a system call that the sandbox stopped: */
    int32_t call;
    uint32_t call_architecture;
    int32_t first_argument;
};

/* The snippet can write to this, so the worker trusts none of it. */
struct runner_reply {
    uint32_t outcome;
    int32_t exit_status;
    struct fault fault;
    char problem[160];
    uint32_t sample_count;
    struct sample samples[SAMPLES_PER_ATTEMPT];
};
