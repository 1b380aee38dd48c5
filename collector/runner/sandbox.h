/* Confines the runner, and with it every child. Loading a filter costs more than a fork, so the
 * server loads it once, and the calls that only it and a new child may make need a secret key.
 *
 * The runner is linked so that `syscall()` adds the key. The key is in one variable, and in one
 * register for the length of a call. */
#pragma once

#include "collector/protocol.h"

/* Once, in the server: receives the worker's filter and loads it. Returns 0 or an errno. */
int sandbox_enter(void);
/* In a child, before the snippet runs: forgets the key. */
void sandbox_seal(void);
