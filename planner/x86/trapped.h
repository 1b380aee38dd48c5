/* Instructions whose time in a virtual machine may be the hypervisor's, and not the CPU's. */
#pragma once

#include "planner/x86/rules.h"

/* The mnemonic of the first such instruction in the code, or NULL. */
const char *trapped_find(const struct target *target, struct bytes code);
