#include "reports/page/page.h"

#include "isa/x86/aliases.h"
#include "reports/model/finding.h"
#include "reports/page/jobs.h"
#include "reports/page/tables.h"
#include "reports/patch/patch.h"
#include "support/asset.h"
#include "support/template.h"
#include "support/text.h"

#include <fnmatch.h>
#include <string.h>

enum {
    FINDINGS_WITH_EVIDENCE = 100,
    /* Records for more are too many to read, and would double the time to write the page. */
    MOST_FORMS_WITH_RECORDS = 500,
};

/* The view groups its rows, so it is quick only when asked for one form at a time. A row of
 * the table is for a list of forms. */
static void write_pressure(FILE *output, struct database *database)
{
    enum {
        IDS,
        FORM,
        RUN
    };
    enum {
        PORT,
        UOPS
    };
    struct page_table table;
    page_table_begin(&table, "pressure", VALUES("forms", "port", "uops"));
    struct query *forms = database_query(database, "page/forms_with_ports", NO_VALUES);
    while (query_next(forms)) {
        struct query *ports = database_query(
            database, "page/pressure", VALUES(query_value(forms, FORM), query_value(forms, RUN)));
        while (query_next(ports))
            page_table_add_row(&table, VALUES(query_value(forms, IDS), query_value(ports, PORT),
                                              query_value(ports, UOPS)));
    }
    page_table_end(&table, output);
}

/* The caller frees the text. */
static char *write_to_text(bool (*write)(FILE *, struct database *, int64_t, int64_t),
                           struct database *database, int64_t model_id, int64_t rank)
{
    char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    if (!memory)
        abort();
    write(memory, database, model_id, rank);
    fclose(memory);
    return text;
}

static bool write_records(FILE *output, struct database *database, int64_t model_id, int64_t rank)
{
    struct error error;
    database_execute(database, "patch/clear_chosen", NO_VALUES);
    database_execute(database, "patch/choose", VALUES(model_id, rank, rank));
    return patch_write_records(
        output, &(struct patch_request){database, model_id, .omits_stub = true}, &error);
}

static void write_evidence(FILE *output, struct database *database)
{
    enum {
        MODEL,
        RANK,
        FORMS
    };
    struct page_table table;
    page_table_begin(&table, "evidence", VALUES("model", "rank", "issue", "records"));
    database_execute(database, "patch/create_chosen", NO_VALUES);
    struct query *findings =
        database_query(database, "page/first_findings", VALUES(FINDINGS_WITH_EVIDENCE));
    while (query_next(findings)) {
        int64_t model_id = query_integer(findings, MODEL);
        int64_t rank = query_integer(findings, RANK);
        char *issue = write_to_text(finding_write_evidence, database, model_id, rank);
        char *records = query_integer(findings, FORMS) > MOST_FORMS_WITH_RECORDS
                            ? text_duplicate("")
                            : write_to_text(write_records, database, model_id, rank);
        page_table_add_row(&table, VALUES(model_id, rank, issue, records));
        free(issue);
        free(records);
    }
    page_table_end(&table, output);
}

static void write_aliases(FILE *output)
{
    struct page_table table;
    text_list pairs = {0};
    aliases_list(&pairs);
    page_table_begin(&table, "aliases", VALUES("alias", "name"));
    for (size_t i = 0; i < pairs.count; i += 2)
        page_table_add_row(&table, VALUES(pairs.items[i], pairs.items[i + 1]));
    page_table_end(&table, output);
    text_list_free(&pairs);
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
    write_aliases(output);
}

/* Any hole but the data is a pattern for files of this folder. */
static void fill_hole(void *page, const char *name, FILE *output)
{
    if (text_equal(name, "data")) {
        write_data(page, output);
        return;
    }
    for (const struct asset *file = NULL; (file = asset_next("reports/page/", file));)
        if (fnmatch(name, file->path, FNM_PATHNAME) == 0)
            fputs(file->data, output);
}

bool page_write(FILE *output, struct page *page, struct error *error)
{
    template_write(output, "reports/page/page.html", fill_hole, page);
    return database_check(page->database, error);
}
