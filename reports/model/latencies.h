/* The model's latency for each measured pair of operands. */
#pragma once

#include "reports/model/subjects.h"

/* Fills the temporary table `simulated`. A pair that is not in it has the latency of the model's
 * tables, which counts from the address. */
bool latencies_simulate(const struct subjects *subjects, struct database *database, struct mca *mca,
                        struct error *error);
