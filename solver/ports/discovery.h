/* From measurements of the candidate blockers to the CPU's port sets. */
#pragma once

#include "solver/ports/model.h"

/* Needs each blocker's `cycles` and `slot_cycles`. Finds the width, and who is usable. */
void discovery_screen(struct port_model *model, const char *uarch);
/* Then needs `slowdown`. Groups the blockers that compete alike, and gives each group its ports. */
void discovery_find_sets(struct port_model *model);
