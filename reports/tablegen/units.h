/* The resources of a generated model: the machine's ports, their sets, and its other limits. */
#pragma once

#include "reports/tablegen/cost.h"
#include "reports/tablegen/profile.h"

/* Starts with the first three set, and the rest zeroed. */
struct units {
    const struct machine *machine;
    const char *prefix;      /* of every name, such as Zn4 */
    bool pads_numbers;       /* Port05, as the CPU's performance counters are bound to that name */
    ARRAY(struct hold) used; /* each resource once */
};

/* Appends a resource's name without the prefix, such as FP01. */
void units_append_brief(const struct units *units, struct buffer *text, const struct hold *hold);
/* Appends a TableGen list, and remembers that its resources need defining. */
void units_append_resources(struct units *units, struct buffer *text, const struct cost *cost);
/* Appends that list, the latency, the cycles and the uops, as X86WriteRes takes them. */
void units_append_cost(struct units *units, struct buffer *text, const struct cost *cost);
/* Defines all that were used. Fails if they are more than llvm-mca can follow. */
bool units_append_definitions(struct units *units, struct buffer *text,
                              const struct profiles *profiles, struct error *error);
void units_free(struct units *units);
