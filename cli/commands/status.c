#include "cli/command.h"
#include "cli/database_command.h"

static const struct syntax syntax = {.description = "Lists the runs and the state of their jobs.",
                                     .groups = {&database_options, &run_options, &format_options}};

static bool print_status(struct database *database, const struct options *options,
                         struct error *error)
{
    rows_print_query(database_query(database, "sweep/status", VALUES(value_id(options->run_id))),
                     options->format, "");
    return database_check(database, error);
}

static int run(int count, char **arguments)
{
    return database_command_run(&syntax, NULL, DATABASE_READ, print_status, count, arguments);
}

const struct command status_command = {"status", "list the runs and their progress", 62, run};
