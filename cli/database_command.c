#include "cli/database_command.h"

#include "cli/command.h"

static bool check_run(struct database *database, const struct options *options, struct error *error)
{
    if (!options->run_id || database_integer(database, "run/exists", VALUES(options->run_id)))
        return true;
    return database_check(database, error) &&
           error_set(error, "%s has no run %lld; `opsweep status` lists its runs",
                     options->database_path, (long long)options->run_id);
}

int database_command_work(struct options *options, enum database_access access, database_work *work)
{
    struct error error;
    struct database *database = database_open(options->database_path, access, &error);
    if (database && access == DATABASE_READ)
        database_begin(database);
    bool ok = database && check_run(database, options, &error) && work(database, options, &error) &&
              database_check(database, &error);
    database_close(database);
    options_free(options);
    return command_finish(ok, &error);
}

int database_command_run(const struct syntax *syntax, void *own, enum database_access access,
                         database_work *work, int count, char **arguments)
{
    struct options options;
    options_parse(&options, syntax, own, count, arguments);
    return database_command_work(&options, access, work);
}
