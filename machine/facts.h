/* The core facts that the predictor reads. docs/core.md defines them. */
#pragma once

#include <stddef.h>

enum fact {
    FACT_DISPATCH_WIDTH,
    FACT_ACCESSES_PER_CYCLE,
    FACT_VECTOR_ACCESSES_PER_CYCLE,
    FACT_STORES_PER_CYCLE,
    FACT_SCATTERED_STORES_PER_CYCLE,
    FACT_STORE_COMMIT_BLOCK,
    FACT_TAKEN_BRANCHES_PER_CYCLE,
    FACT_REORDER_BUFFER,
    FACT_INTEGER_REGISTERS,
    FACT_VECTOR_REGISTERS,
    FACT_STORE_QUEUE,
    FACT_INTEGER_SCHEDULER,
    FACT_VECTOR_SCHEDULER,
    FACT_LOAD_SCHEDULER,
    FACT_L1_LATENCY,
    FACT_STORE_FORWARDING,
    FACT_STORE_FORWARDING_FAILURE,
    FACT_STORE_FORWARDING_FAILURE_INTERVAL,
    FACT_STORE_FORWARDING_SAME_ADDRESS,
    FACT_STORE_FORWARDING_UPDATE,
    FACT_PAGE_ALIASING_PENALTY,
    FACT_LOAD_ACROSS_LINE,
    FACT_VECTOR_LOAD_ACROSS_LINE,
    FACT_LOAD_LATENCY_ACROSS_LINE,
    FACT_STORE_ACROSS_LINE,
    FACT_VECTOR_STORE_ACROSS_LINE,
    FACT_STORE_ACROSS_PAGE,
    FACT_LOADED_PAIR_PENALTY,
    FACT_BYPASS_INTEGER_FADD,
    FACT_BYPASS_INTEGER_FMUL,
    FACT_BYPASS_SHUFFLE_FADD,
    FACT_BYPASS_SHUFFLE_FMUL,
    FACT_BYPASS_LOGIC_FADD,
    FACT_BYPASS_FADD_FMUL,
    FACT_BYPASS_INTEGER_SHUFFLE,
    FACT_BYPASS_INTEGER_IMUL,
    FACT_COUNT,
};

/* Those of which it reads every point. */
enum fact_curve {
    CURVE_LINE,
    CURVE_LOOP,
    CURVE_STORE_LINE,
    CURVE_DEPENDENT_PAIR,
    CURVE_CONSTANT_CHAIN,
    CURVE_COUNT,
};

enum {
    CURVE_MAX_POINTS = 32,
};

/* In order of x. */
struct measured_curve {
    double x[CURVE_MAX_POINTS], cycles[CURVE_MAX_POINTS];
    size_t count;
};

extern const char *const fact_names[FACT_COUNT];
extern const char *const curve_names[CURVE_COUNT];

/* On the line between the nearest points, and level beyond the ends. NAN if it has none. */
double measured_curve_at(const struct measured_curve *curve, double x);
