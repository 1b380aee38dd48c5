#include "reports/scope.h"

#include "schema/query.h"

#include <stdio.h>

void scope_fill(struct database *database, int64_t run_id, bool includes_snippets)
{
    database_execute(database, "scope/create", NO_VALUES);
    database_execute(database, "scope/create_summary", NO_VALUES);
    database_execute(database, "scope/clear", NO_VALUES);
    database_execute(database, "scope/fill", VALUES(value_id(run_id), includes_snippets));
}

bool scope_choose(struct database *database, int64_t run_id, bool includes_snippets,
                  struct error *error)
{
    scope_fill(database, run_id, includes_snippets);
    if (database_integer(database, "scope/has_results", NO_VALUES)) {
        int64_t unfinished = database_integer(database, "scope/unfinished_run", NO_VALUES);
        if (unfinished)
            fprintf(stderr,
                    "opsweep: run %lld is unfinished, so some of its results are missing; the "
                    "command that began it resumes it\n",
                    (long long)unfinished);
        return database_check(database, error);
    }
    return database_check(database, error) &&
           error_set(error, "%s has no results%s yet; run `opsweep sweep`", database_path(database),
                     run_id ? " in that run" : "");
}
