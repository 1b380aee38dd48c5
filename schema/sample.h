/* One measurement of a snippet, with the evidence of whether to trust it. */
#pragma once

#include <stdint.h>

enum {
    SAMPLES_PER_ATTEMPT = 24,
    /* A probe this many hundredths of the quiet one means that a sibling thread was running. */
    BUSY_PROBE_PERCENT = 105,
};

enum rejection {
    SAMPLE_ACCEPTED,
    REJECTED_CONTEXT_SWITCH,
    REJECTED_PAGE_FAULT,
    REJECTED_BUSY_SIBLING,
    REJECTED_CLOCK_DRIFT,
    REJECTED_NOT_POSITIVE,
    REJECTION_COUNT,
};

struct sample {
    double cycles; /* per body; NAN if the meter read nothing */
    double drift;  /* the share by which the core clock changed */
    double probe;  /* cycles per no-op, which a busy sibling thread raises */
    uint32_t context_switches, page_faults;
    uint32_t rejection; /* enum rejection */
};

/* NULL for an accepted sample. */
const char *rejection_reason(enum rejection rejection);
