#include "reports/model/stored.h"

#include "schema/query.h"

#include <stdio.h>

static bool refuse(struct database *database, const char *label, struct error *error)
{
    struct query *labels = database_query(database, "compare/labels", NO_VALUES);
    const char *known = query_next(labels) ? query_text(labels, 0) : NULL;
    if (!database_check(database, error))
        return false;
    if (known && label)
        error_set(error, "%s has no model labelled `%s` for these results; its labels are %s",
                  database_path(database), label, known);
    else
        error_set(error, "%s has no comparison of these results yet; run `opsweep compare`",
                  database_path(database));
    query_end(labels);
    return false;
}

bool stored_check_label(struct database *database, const char *label, struct error *error)
{
    return database_integer(database, "compare/has_label", VALUES(label)) ||
           refuse(database, label, error);
}

bool stored_choose(struct database *database, const char *label, int64_t run_id,
                   enum stored_preference preference, struct error *error)
{
    database_execute(database, "compare/create_shown", NO_VALUES);
    if (!database_execute(database, "compare/show_stored",
                          VALUES(label, value_id(run_id), preference == STORED_AS_IN_THE_SOURCES)))
        return refuse(database, label, error);
    struct buffer line = {0};
    struct query *choice = database_query(database, "compare/choice", NO_VALUES);
    while (query_next(choice) && !run_id) {
        buffer_append_printable(&line, query_text_or(choice, 0, ""));
        fprintf(stderr, "%s\n", buffer_text(&line));
    }
    query_end(choice);
    buffer_free(&line);
    return true;
}
