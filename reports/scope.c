#include "reports/scope.h"

#include "schema/query.h"

#include <stdio.h>

void scope_fill(struct database *database, int64_t run_id, unsigned extras)
{
    database_execute(database, "scope/create", NO_VALUES);
    database_execute(database, "scope/create_summary", NO_VALUES);
    database_execute(database, "scope/clear", NO_VALUES);
    database_execute(database, "scope/fill",
                     VALUES(value_id(run_id), (extras & SCOPE_SNIPPETS) != 0));
    database_execute(database, "scope/create_facts", NO_VALUES);
    database_execute(database, "scope/create_cpus", NO_VALUES);
    database_execute(database, "scope/clear_facts", NO_VALUES);
    database_execute(database, "scope/fill_facts", VALUES(value_id(run_id)));
}

static void mention_unfinished_run(struct database *database)
{
    enum {
        ID,
        IS_THIS_VERSION
    };
    struct query *runs = database_query(database, "scope/unfinished_run", VALUES(OPSWEEP_VERSION));
    while (query_next(runs))
        fprintf(stderr, "opsweep: run %s is unfinished, so some of its results are missing; %s\n",
                query_text(runs, ID),
                query_integer(runs, IS_THIS_VERSION)
                    ? "the command that began it resumes it"
                    : "another version began it, so `opsweep sweep` starts anew");
}

bool scope_choose(struct database *database, int64_t run_id, unsigned extras, struct error *error)
{
    scope_fill(database, run_id, extras);
    if (database_integer(database, "scope/has_results", NO_VALUES) ||
        (extras & SCOPE_FACTS && database_integer(database, "scope/has_facts", NO_VALUES))) {
        mention_unfinished_run(database);
        return database_check(database, error);
    }
    return database_check(database, error) &&
           error_set(error, "%s has no results%s yet; run `opsweep sweep`", database_path(database),
                     run_id ? " in that run" : "");
}
