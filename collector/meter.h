/* A meter turns runs of the harness into cycles. It works inside the measuring child. */
#pragma once

#include "schema/sample.h"

#include <stdbool.h>

enum meter_kind {
    METER_CLOCK,
    METER_KIND_COUNT,
};

/* What the worker tells the child's meter. */
struct meter_request {
    uint32_t kind;
};

/* A sample is the difference between a long run and a short one, in which fixed costs cancel. */
struct pace {
    uint64_t short_iterations, long_iterations;
};

struct harness;

struct meter {
    /* Returns why it cannot measure, or NULL. May itself be NULL. */
    const char *(*open)(const struct meter_request *request, const struct harness *harness);
    /* Sets the sample's cycles per body, and rejects it if the meter's own checks fail. */
    void (*read)(const struct harness *harness, const struct pace *pace, struct sample *sample);
    /* `read` gives clock ticks, which the sampler converts with the references around it. */
    bool reads_ticks;
};

extern const struct meter clock_meter;
/* NULL for an unknown kind. */
const struct meter *meter_of_kind(uint32_t kind);
