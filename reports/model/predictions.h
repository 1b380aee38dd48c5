/* What llvm-mca makes of users' snippets and basic blocks. */
#pragma once

#include "reports/llvm/mca.h"

/* Fills the temporary table `predictions` with the cycles per iteration, or the reason why there
 * are none, for each snippet of the run that was measured. Its memory does not grow with the run.
 */
bool predictions_make(struct database *database, int64_t run_id, struct mca *mca,
                      struct error *error);
