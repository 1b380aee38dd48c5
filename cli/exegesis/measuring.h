/* llvm-exegesis's measuring modes, as sweeps or `measure` runs in a database in memory. */
#pragma once

#include "cli/exegesis/flags.h"
#include "cli/pipeline.h"

/* A snippet that crashes is a benchmark with an error, and no failure of this. Opens the zeroed
 * pipeline; close it in any case, and last, since that ends an interrupted program. */
bool exegesis_measure(struct exegesis_flags *flags, const struct llvm *llvm,
                      struct pipeline *pipeline, benchmarks *list, struct error *error);
