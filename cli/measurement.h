/* Takes users' snippets through the pipeline, as a run of kind 'measure'. */
#pragma once

#include "cli/pipeline.h"
#include "planner/user/snippet.h"

/* Opens the file that --db names, or else a database in memory. Close the pipeline in any case. */
bool measurement_open(struct pipeline *pipeline, struct options *options, struct error *error);
/* `blocks` identifies a file of blocks, whose unfinished run is then resumed. It may be NULL. */
bool measurement_begin(struct pipeline *pipeline, const struct user_options *user,
                       const char *blocks, struct error *error);
/* Measures the blocks that have been planned, each until its rounds agree, and finishes the run. */
bool measurement_run_blocks(struct pipeline *pipeline, struct error *error);
/* Begins a run, measures the snippets in interleaved rounds on one core, and finishes it. A snippet
 * that crashes is a result, and no failure of this. */
bool measurement_run(struct pipeline *pipeline, const user_snippets *snippets,
                     const struct user_options *user, uint32_t rounds, struct error *error);
