/* A worker's end of the connection to its runner process. */
#pragma once

#include "collector/protocol.h"

#include <sys/types.h>

/* Starts zeroed. */
struct runner_link {
    pid_t pid;
    int socket;
    struct buffer message;
};

/* Has the runner measure one job, starting it first if need be; it inherits the calling thread's
 * CPU. Fails if the runner cannot start or is lost, and then the next call starts another. */
bool runner_link_measure(struct runner_link *link, const struct runner_request *request,
                         struct runner_reply *reply, struct error *error);
void runner_link_close(struct runner_link *link);
