/* llvm-mca issues all of an instruction's uops at once, each on a port of its own, and chooses
 * those greedily. If it finds none for some set even on an idle core, it waits for ever. */
#pragma once

#include "machine/ports.h"
#include "reports/tablegen/cost.h"

/* Moves the cycles of each set that would find no port to the least busy one of its ports. */
void cost_make_issuable(struct cost *cost, const struct port_table *table);
