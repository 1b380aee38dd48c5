/* Lays a body out as copies, one after another, and winds back what walks before it leaves the
 * first-level cache. */
#pragma once

#include "planner/user/x86/stage.h"

/* How many copies of so many instructions and bytes the job's loop should have. */
uint32_t copies_wanted(const struct stage *stage, uint32_t instructions, size_t size);
/* Rehearses until it knows how many passes may go by before the walkers are wound back. Returns
 * that number, and leaves the walkers in the stage. */
uint32_t copies_rehearse(struct stage *stage, uint32_t wanted);
/* False if the body's data is out of reach. */
bool copies_lay_out(struct stage *stage, uint32_t wanted, uint32_t period, uint32_t instructions);
