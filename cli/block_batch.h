/* `measure --blocks`: a file of any length, in memory that does not grow with it. */
#pragma once

#include "cli/options.h"
#include "planner/user/snippet.h"

/* Prints a row for each block. Fails if none has a result. `path` may be "-". */
bool block_batch_run(struct options *options, const char *path, const struct user_options *user,
                     struct error *error);
