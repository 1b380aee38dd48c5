#include "reports/scope.h"

#include "schema/query.h"

bool scope_choose(struct database *database, int64_t run_id, bool includes_snippets,
                  struct error *error)
{
    database_execute(database, "scope/create", NO_VALUES);
    database_execute(database, "scope/create_summary", NO_VALUES);
    database_execute(database, "scope/clear", NO_VALUES);
    if (database_execute(database, "scope/fill", VALUES(value_id(run_id), includes_snippets)) > 0)
        return true;
    return database_check(database, error) &&
           error_set(error, "%s has no results%s yet; run `opsweep sweep`", database_path(database),
                     run_id ? " in that run" : "");
}
