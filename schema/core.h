/* What the planner and the solver agree on about the core's facts. */
#pragma once

#include <stdbool.h>

enum {
    CORE_READINGS = 3, /* separate jobs that must agree on each point that decides a fact */
};

/* How a fact is read from its curve of cycles. */
enum core_method {
    METHOD_LEAST,    /* the fastest point */
    METHOD_GREATEST, /* the slowest point */
    METHOD_RATE,     /* one over the fastest point */
    METHOD_EXCESS,   /* the fastest point, less the baseline's */
    METHOD_TEST,     /* 1 if it takes `parameter` times as long as the baseline, 0 if as long */
    METHOD_KNEE,     /* the last x that takes less than `parameter` times as long as the first */
    METHOD_CAPACITY, /* how much of a set of x bytes stays in a cache that it overfills */
    METHOD_CURVE,    /* the last point; every point counts, since the predictor reads them all */
    METHOD_COUNT,
};

const char *core_method_name(enum core_method method);
/* METHOD_COUNT if there is none. */
enum core_method core_method_named(const char *name);
bool core_method_has_baseline(enum core_method method);
