/* Tells whether the process that claimed some jobs can still finish them. */
#pragma once

#include "schema/queue.h"

void owner_identify(struct claim_owner *self);
/* True if it has ended or is stopped, or if the machine has restarted. A process in another pid
 * namespace cannot be seen, so its claims last until they expire. */
bool owner_is_gone(const struct claim_owner *owner);
