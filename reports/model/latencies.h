/* The model's latency for each measured pair of operands. */
#pragma once

#include "reports/model/subjects.h"
#include "reports/x86/probe.h"

/* `operands` is as in `forms`, and `name` as in `latencies`. */
struct probe_end latencies_find_end(struct database *database, const char *operands,
                                    const char *name);

struct latency_plan;

/* Starts the simulations, which go on while the caller does other work. Until they are finished,
 * the caller may read the fields of `mca`, and must ask it nothing. */
struct latency_plan *latencies_start(const struct subjects *subjects, struct database *database,
                                     struct mca *mca, int64_t cpu);
/* Waits, frees the plan, and fills the temporary table `simulated`. A pair that is not in it has
 * the latency of the model's tables, which counts from the address. */
bool latencies_finish(struct latency_plan *plan, const struct subjects *subjects,
                      struct error *error);
