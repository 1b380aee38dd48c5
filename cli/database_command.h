/* The frame of a command that works on an existing database and measures nothing. */
#pragma once

#include "cli/options.h"

typedef bool database_work(struct database *database, const struct options *options,
                           struct error *error);

/* Parses the options, opens the database, checks that --run names a run, does the work, and
 * returns the exit status. A reader sees one snapshot throughout. */
int database_command_run(const struct syntax *syntax, void *own, enum database_access access,
                         database_work *work, int count, char **arguments);
/* The same for options that are already parsed, which it frees. */
int database_command_work(struct options *options, enum database_access access,
                          database_work *work);
