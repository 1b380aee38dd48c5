#include "cli/compare_output.h"

#include "cli/output_file.h"
#include "reports/model/finding.h"
#include "reports/page/page.h"

#include <errno.h>
#include <sys/stat.h>

enum {
    FINDINGS_IN_A_TABLE = 30,
    TEXT_WIDTH = 100,
};

/* The columns of compare/brief_findings and compare/ranks. */
enum brief_column {
    BRIEF_FIGURES,
    BRIEF_CAUSE,
};

enum rank_column {
    RANK_MODEL,
    RANK_NUMBER,
    RANK_METRIC,
    RANK_IS_OF_SEVERAL_MODELS,
};

static void print_lines(FILE *stream, struct query *query)
{
    struct buffer line = {0};
    while (query_next(query)) {
        buffer_clear(&line);
        buffer_append_printable(&line, query_text_or(query, 0, ""));
        fprintf(stream, "%s\n", buffer_text(&line));
    }
    buffer_free(&line);
}

static void print_table(struct query *query)
{
    if (rows_print_query(query, FORMAT_TABLE, ""))
        putchar('\n');
}

/* A cause is too long for a cell, so it stands wrapped under its figures. */
static void print_findings(struct database *database, int64_t model_id, int64_t top)
{
    bool has_any = false;
    struct buffer figures = {0};
    struct query *findings =
        database_query(database, "compare/brief_findings", VALUES(model_id, top));
    for (; query_next(findings); has_any = true) {
        if (!has_any)
            print_lines(stdout, database_query(database, "compare/legend", VALUES(model_id)));
        buffer_clear(&figures);
        buffer_append_printable(&figures, query_text_or(findings, BRIEF_FIGURES, ""));
        buffer_append_byte(&figures, '\n');
        buffer_append_wrapped(&figures, query_text_or(findings, BRIEF_CAUSE, ""), "      ",
                              "      ", TEXT_WIDTH);
        fputs(buffer_text(&figures), stdout);
    }
    buffer_free(&figures);
    if (has_any) {
        putchar('\n');
        print_lines(stdout, database_query(database, "compare/hints", VALUES(model_id)));
    }
}

static void print_tables(struct database *database, int64_t top)
{
    struct query *models = database_query(database, "compare/shown", NO_VALUES);
    for (bool is_first = true; query_next(models); is_first = false) {
        int64_t id = query_integer(models, 0);
        fputs(is_first ? "" : "\n", stdout);
        print_lines(stdout, database_query(database, "compare/heading", VALUES(id)));
        putchar('\n');
        print_table(database_query(database, "compare/counts", VALUES(id)));
        print_table(database_query(database, "compare/facts", VALUES(id)));
        print_findings(database, id, top);
    }
}

void compare_output_mention_label(struct database *database, int64_t model_id, const char *label)
{
    print_lines(stderr, database_query(database, "compare/other_label", VALUES(model_id, label)));
}

static bool print_evidence(struct database *database, int64_t rank, struct error *error)
{
    bool is_found = false;
    struct query *models = database_query(database, "compare/shown", NO_VALUES);
    while (query_next(models))
        is_found |= finding_write_evidence(stdout, database, query_integer(models, 0), rank);
    return database_check(database, error) &&
           (is_found || error_set(error, "there is no finding %lld; `opsweep compare` lists them",
                                  (long long)rank));
}

/* A reproducer's file is named for its rank and metric, and for its model if there are several. */
static bool write_reproducers(struct database *database, const char *folder, int64_t top,
                              struct error *error)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return error_set_errno(error, "cannot make the folder %s", folder);
    bool ok = true;
    struct buffer path = {0};
    struct query *findings = database_query(database, "compare/ranks", VALUES(top));
    while (ok && query_next(findings)) {
        int64_t model_id = query_integer(findings, RANK_MODEL);
        int64_t rank = query_integer(findings, RANK_NUMBER);
        buffer_clear(&path);
        buffer_printf(&path, "%s/", folder);
        if (query_integer(findings, RANK_IS_OF_SEVERAL_MODELS))
            buffer_printf(&path, "model%lld-", (long long)model_id);
        buffer_printf(&path, "%04lld-%s.c", (long long)rank, query_text(findings, RANK_METRIC));
        struct output_file file;
        ok = output_file_open(&file, buffer_text(&path), error);
        if (ok) {
            bool has_code = finding_write_reproducer(file.stream, database, model_id, rank);
            ok = output_file_close(&file, has_code, error) || !has_code;
        }
    }
    query_end(findings);
    buffer_free(&path);
    return ok;
}

static bool write_page(struct database *database, const char *path, bool shows_host,
                       struct error *error)
{
    struct output_file file;
    struct page page = {database, database_integer(database, "compare/first_shown", NO_VALUES),
                        shows_host};
    return output_file_open(&file, path, error) &&
           output_file_close(&file, page_write(file.stream, &page, error), error);
}

static bool check_regressions(struct database *database, const char *path, enum format format,
                              struct error *error)
{
    if (query_next(database_query(database, "compare/first_stranger", NO_VALUES))) {
        fprintf(stderr, "%s lists forms that were not compared, such as ", path);
        print_lines(stderr, database_query(database, "compare/first_stranger", NO_VALUES));
    }
    size_t count =
        rows_print_query(database_query(database, "compare/regressions", NO_VALUES), format, "");
    if (!database_check(database, error))
        return false;
    if (count > 0)
        return error_set(error, "%zu %s not accepted by %s; mend the model, or add %s to the file",
                         count, count == 1 ? "difference is" : "differences are", path,
                         count == 1 ? "it" : "them");
    fprintf(stderr, "No difference beyond those that %s accepts.\n", path);
    return true;
}

bool compare_output_write(struct database *database, const struct compare_output *output,
                          const struct options *options, struct error *error)
{
    enum format format = options->format;
    int64_t top = output->top ? output->top : INT64_MAX;
    if ((output->html_path &&
         !write_page(database, output->html_path, options->shows_host, error)) ||
        (output->reproducer_folder &&
         !write_reproducers(database, output->reproducer_folder, top, error)))
        return false;
    if (format != FORMAT_TABLE || output->accepted_path || output->baseline ||
        output->lists_differences)
        print_lines(stderr, database_query(database, "compare/warnings", NO_VALUES));
    if (output->accepted_path && database_integer(database, "scope/unfinished_run", NO_VALUES))
        return error_set(error, "--accepted cannot pass a sweep that is unfinished; finish it, or "
                                "choose another with --run");
    if (output->accepted_path)
        return check_regressions(database, output->accepted_path, format, error);
    if (output->finding)
        return print_evidence(database, output->finding, error);
    if (output->html_path && text_equal(output->html_path, "-"))
        return true;
    if (output->baseline) {
        rows_print_query(database_query(database, "compare/changes", VALUES(output->baseline)),
                         format, "");
        fflush(stdout);
        print_lines(stderr,
                    database_query(database, "compare/change_counts", VALUES(output->baseline)));
    } else if (output->lists_differences) {
        rows_print_query(database_query(database, "compare/differences", NO_VALUES), format, "");
    } else if (format == FORMAT_TABLE) {
        print_tables(database, output->top ? top : FINDINGS_IN_A_TABLE);
    } else {
        rows_print_query(database_query(database, "compare/findings", VALUES(top)), format, "");
    }
    return true;
}
