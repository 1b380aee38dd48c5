#include "reports/page/page.h"

#include "reports/model/finding.h"
#include "reports/page/jobs.h"
#include "reports/page/tables.h"
#include "support/asset.h"
#include "support/template.h"
#include "support/text.h"

#include <string.h>

enum {
    FINDINGS_WITH_EVIDENCE = 100,
};

/* The view groups its rows, so it is quick only when asked for one form at a time. A row of
 * the table is for a list of forms. */
static void write_pressure(FILE *output, struct database *database)
{
    struct page_table table;
    page_table_begin(&table, "pressure", VALUES("forms", "port", "uops"));
    struct query *forms = database_query(database, "page/forms_with_ports", NO_VALUES);
    while (query_next(forms)) {
        struct query *ports = database_query(database, "page/pressure",
                                             VALUES(query_value(forms, 1), query_value(forms, 2)));
        while (query_next(ports))
            page_table_add_row(&table, VALUES(query_value(forms, 0), query_value(ports, 0),
                                              query_value(ports, 1)));
    }
    page_table_end(&table, output);
}

static void write_evidence(FILE *output, struct database *database)
{
    struct page_table table;
    page_table_begin(&table, "evidence", VALUES("model", "rank", "text"));
    struct query *findings =
        database_query(database, "page/first_findings", VALUES(FINDINGS_WITH_EVIDENCE));
    while (query_next(findings)) {
        char *text = NULL;
        size_t size = 0;
        FILE *memory = open_memstream(&text, &size);
        if (!memory)
            abort();
        finding_write_evidence(memory, database, query_integer(findings, 0),
                               query_integer(findings, 1));
        fclose(memory);
        page_table_add_row(&table,
                           VALUES(query_value(findings, 0), query_value(findings, 1), text));
        free(text);
    }
    page_table_end(&table, output);
}

static void write_data(const struct page *page, FILE *output)
{
    static const char *const queries[] = {
        "page/forms",   "page/pairs",    "page/throughputs", "page/models",        "page/resources",
        "page/classes", "page/modelled", "page/verdicts",    "page/modelledPairs", "page/findings",
        "page/members", "page/facts",    "page/curves",      "page/instruments"};
    struct page_table about;
    page_table_begin(&about, "about", VALUES("version", "firstModel"));
    page_table_add_row(&about, VALUES(OPSWEEP_VERSION, page->model_id));
    page_table_end(&about, output);
    database_execute(page->database, "page/choose_models", NO_VALUES);
    page_table_write_query(output, "cpus",
                           database_query(page->database, "page/cpus", VALUES(page->shows_host)));
    TABLE_EACH(query, queries)
        page_table_write_query(output, strchr(*query, '/') + 1,
                               database_query(page->database, *query, NO_VALUES));
    page_jobs_write(output, page->database);
    write_pressure(output, page->database);
    write_evidence(output, page->database);
}

/* Any hole but the data names a kind of file in this folder. */
static void fill_hole(void *page, const char *name, FILE *output)
{
    if (text_equal(name, "data")) {
        write_data(page, output);
        return;
    }
    for (const struct asset *file = NULL; (file = asset_next("reports/page/", file));)
        if (text_matches(file->path, name))
            fputs(file->data, output);
}

bool page_write(FILE *output, struct page *page, struct error *error)
{
    template_write(output, "reports/page/page.html", fill_hole, page);
    return database_check(page->database, error);
}
