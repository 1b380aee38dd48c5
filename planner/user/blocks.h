/* Plans the rows of a file of basic blocks. Call these inside a transaction. */
#pragma once

#include "planner/user/block_file.h"
#include "planner/user/snippet.h"

/* Adds the row's form, with one job, or else with the reason why it is skipped. In that case it
 * sets the row's `is_bad` and its error. */
void blocks_add(struct database *database, int64_t run_id, struct block_row *row,
                const struct user_options *options);
/* How many rows the run has. */
int64_t blocks_count(struct database *database, int64_t run_id);
