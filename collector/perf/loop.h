/* A loop to count: a job's harness, or the known loop that checks a meter. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A sample is the difference between a long run and a short one, in which fixed costs cancel. */
struct pace {
    uint64_t short_iterations, long_iterations;
};

struct counted_loop {
    /* Both are NULL for a loop that is run once and needs nothing before. Otherwise it is begun,
     * and then run each time that `prepare` says so. Only `run` is counted. */
    void (*begin)(const void *context, uint64_t iterations);
    bool (*prepare)(const void *context);
    void (*run)(const void *context, uint64_t iterations);
    const void *context;
    uint32_t bodies;           /* in an iteration */
    uint64_t instructions;     /* in an iteration, or 0 if that is not known */
    uint32_t traits;           /* enum job_trait */
    uint64_t start, back_edge; /* the addresses of its first and last instructions */
};

/* Whether there is a run to make after `runs` of them. */
static inline bool counted_loop_prepare(const struct counted_loop *loop, uint64_t iterations,
                                        uint64_t runs)
{
    if (loop->begin && runs == 0)
        loop->begin(loop->context, iterations);
    return loop->prepare ? loop->prepare(loop->context) : runs == 0;
}
