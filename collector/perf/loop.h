/* A loop to count: a job's harness, or the known loop that checks a meter. */
#pragma once

#include <stdint.h>

/* A sample is the difference between a long run and a short one, in which fixed costs cancel. */
struct pace {
    uint64_t short_iterations, long_iterations;
};

struct counted_loop {
    /* Does what can be done before the count starts. May be NULL. */
    void (*prepare)(const void *context, uint64_t iterations);
    void (*run)(const void *context, uint64_t iterations);
    const void *context;
    uint32_t bodies;           /* in an iteration */
    uint64_t instructions;     /* in an iteration, or 0 if that is not known */
    uint32_t traits;           /* enum job_trait */
    uint64_t start, back_edge; /* the addresses of its first and last instructions */
};
