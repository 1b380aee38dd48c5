/* The process that runs an order's snippets. */
#pragma once

#include "collector/protocol.h"
#include "collector/warmth.h"

/* Shared with the child, because private pages would be copied after every fork. */
struct exchange {
    struct warmth bursts[2];
    struct runner_order order;
    struct runner_report report;
    uint8_t replies[ORDER_MAX_JOBS * sizeof(struct runner_reply)];
    _Alignas(struct runner_request) uint8_t requests[ORDER_MAX_SIZE];
};

_Static_assert(offsetof(struct exchange, replies) ==
                   offsetof(struct exchange, report) + sizeof(struct runner_report),
               "the replies are sent as one with the report");

/* Once, in the server, for its children to inherit. */
bool child_prepare(struct exchange *exchange);
/* In a new child: measures the order's jobs until one faults or leaves the process unfit for the
 * next, fills in the report, and ends the process. */
_Noreturn void child_run(void);
