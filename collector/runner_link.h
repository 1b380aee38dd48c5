/* A worker's end of the connection to its runner process. */
#pragma once

#include "collector/protocol.h"

#include <sys/types.h>

/* Starts zeroed. */
struct runner_link {
    pid_t pid;
    int socket;
    struct buffer message;
    bool may_recover; /* from its last failure: a loss, or a shortage that may pass */
};

struct runner_batch {
    const struct runner_request *requests;
    size_t count;                      /* at least one */
    const struct meter_request *meter; /* NULL for the clock */
    struct patience *patience;         /* is spent and earned */
    struct runner_reply *replies;      /* room for `count` */
};

/* Has one new process measure the batch's jobs in order, and returns how many replies it gave: at
 * least one, and only the last may be a failure. The runner starts if need be, on the calling
 * thread's CPU. Returns 0 if it cannot start or is lost, and then the next call starts another. */
size_t runner_link_run(struct runner_link *link, const struct runner_batch *batch,
                       struct error *error);
/* The same for one job and the clock, without waiting for a quiet core. */
bool runner_link_measure(struct runner_link *link, const struct runner_request *request,
                         struct runner_reply *reply, struct error *error);
void runner_link_close(struct runner_link *link);
