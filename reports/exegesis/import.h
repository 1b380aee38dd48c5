/* Stores llvm-exegesis's benchmarks as runs of kind 'import', one for each CPU that they name. */
#pragma once

#include "reports/exegesis/benchmark.h"
#include "reports/exegesis/identify.h"
#include "schema/database.h"

/* All or nothing. The temporary table `imported_runs` then has the new runs. `origins` are the
 * files that the benchmarks came from. */
bool import_store(struct database *database, const benchmarks *list,
                  const struct identities *identities, const text_list *origins,
                  struct error *error);
