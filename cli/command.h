/* A subcommand. cli/commands/NAME.c defines NAME_command, and the build lists them all. */
#pragma once

#include "support/error.h"

enum {
    EXIT_USAGE = 2,
};

struct command {
    const char *name;
    const char *summary;
    int position; /* in the list that --help prints */
    /* `arguments[0]` is "opsweep NAME". Returns the exit status. */
    int (*run)(int count, char **arguments);
};

/* Written by the build. Ends with NULL. */
extern const struct command *const commands[];

/* Prints the error unless `ok`, and returns the exit status. */
int command_finish(bool ok, const struct error *error);
/* Prints the error and returns EXIT_USAGE. */
int command_refuse(const struct error *error);
