/* Tells whether the process that claimed some jobs can still finish them. */
#pragma once

#include "schema/queue.h"

void owner_identify(struct claim_owner *self);
/* True if it has ended or is stopped, or if the machine has restarted. A process in another pid
 * namespace or on another host cannot be seen, and is not called gone. */
bool owner_is_gone(const struct claim_owner *owner);
/* Whether the process is stopped, or has ended and not been waited for. */
bool owner_is_halted(int64_t pid);
