/* The uops and ports of users' snippets, as `analyze` finds them from a sweep of their forms. */
#pragma once

#include "cli/pipeline.h"
#include "planner/user/snippet.h"

/* Adds a sweep of those forms, and stores the sums with the snippets of the pipeline's finished
 * run, which stays the run in hand. A snippet with a form whose ports are unknown gets the reason.
 */
bool measurement_ports_add(struct pipeline *pipeline, const user_snippets *snippets,
                           struct error *error);
