/* The memory that a job's state describes, in this process. */
#pragma once

#include "isa/x86/state.h"

/* Maps private, zeroed pages over a range that is free. */
bool regions_map_range(uint64_t start, uint64_t end, int protection);
/* `regions` is what follows the registers in a state, and must last. Returns why it could not map
 * them, or NULL. */
const char *regions_map(struct bytes regions);
/* Frees the job's ranges for the next job. False if they cannot all be taken back. */
bool regions_release(void);
/* Fills what the snippet can write to with its first contents. */
void regions_restore(void);
/* For a signal handler: maps the address's page if it lies in a window and the limit allows. */
bool regions_map_on_demand(uint64_t address);
/* Whether the limit allows no more of them. */
bool regions_are_exhausted(void);

static inline uint8_t *pointer_to(uint64_t address)
{
    return (uint8_t *)address; /* NOLINT(performance-no-int-to-ptr): jobs choose addresses */
}
