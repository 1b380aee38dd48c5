/* A meter turns runs of the harness into cycles. It works inside the measuring child. */
#pragma once

#include "collector/perf/loop.h"
#include "collector/perf/request.h"

enum meter_kind {
    METER_CLOCK,
    METER_CLOCK_WITH_EVENTS, /* apart, so that the plain clock pays nothing for them */
    METER_COUNTERS,
    METER_LBR,
    METER_KIND_COUNT,
};

/* What the worker tells the child's meter. */
struct meter_request {
    uint32_t kind;
    struct counter lbr_trigger;
    struct counter_request counters;
};

struct harness;

struct meter {
    /* Returns why it cannot measure, or NULL. May itself be NULL. */
    const char *(*open)(const struct meter_request *request, const struct harness *harness);
    /* Sets the sample's cycles per body, and rejects it if the meter's own checks fail. */
    void (*read)(const struct harness *harness, const struct pace *pace, struct sample *sample);
    /* `read` gives clock ticks, which the sampler converts with the references around it. */
    bool reads_ticks;
    uint32_t
        sample_cycles; /* how long a sample must be, if the sampler's own length is too short */
};

extern const struct meter clock_meter, clock_meter_with_events, counter_meter, lbr_meter;
/* NULL for an unknown kind. */
const struct meter *meter_of_kind(uint32_t kind);
