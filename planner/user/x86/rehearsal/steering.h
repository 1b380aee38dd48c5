/* Makes a loop end after as many passes as the first-level cache has room for. */
#pragma once

#include "planner/user/x86/rehearsal/rehearsal.h"

/* Rehearses a loop, and changes its bound or its data until one exit leaves it in time. Returns
 * that exit's address, or 0 if there is none that can be relied on. */
uint64_t steering_choose_exit(struct rehearsal *rehearsal);
/* Takes back those changes. */
void steering_undo(struct rehearsal *rehearsal);
