#include "reports/export/formats.h"
#include "schema/query.h"

bool export_json(const struct export_request *request, struct error *error)
{
    struct query *rows =
        database_query(request->database, "export/json", VALUES(request->shows_host));
    fputc('[', request->output);
    for (const char *separator = "\n"; query_next(rows); separator = ",\n")
        fprintf(request->output, "%s%s", separator, query_text(rows, 0));
    fputs("\n]\n", request->output);
    return database_check(request->database, error);
}
