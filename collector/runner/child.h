/* The process that runs one snippet. */
#pragma once

#include "collector/protocol.h"

/* Once, in the server, for its children to inherit. Faults will be reported in `reply`. */
bool child_prepare(struct runner_reply *reply);
/* In a new child: measures, fills in the reply, and ends the process. */
_Noreturn void child_run(const struct runner_request *request, const uint8_t *payload);
