#include "cli/command.h"
#include "cli/database_command.h"

static const struct syntax syntax = {
    .usage = "SQL",
    .description = "Runs one SQL statement that only reads.\vThe views are summary, latest, "
                   "latencies, throughputs, port_usage, port_pressure, counts, failures and "
                   "model_comparison. For example:\n"
                   "  opsweep query \"SELECT * FROM latest WHERE mnemonic = 'imul'\"",
    .fewest_arguments = 1,
    .most_arguments = 1,
    .groups = {&database_options, &format_options}};

static bool print_query(struct database *database, const struct options *options,
                        struct error *error)
{
    rows_print_query(database_query_text(database, options->arguments.items[0]), options->format,
                     "");
    return database_check(database, error);
}

static int run(int count, char **arguments)
{
    return database_command_run(&syntax, NULL, DATABASE_READ, print_query, count, arguments);
}

const struct command query_command = {"query", "run read-only SQL on the results", 21, run};
