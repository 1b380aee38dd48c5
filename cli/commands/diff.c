#include "reports/diff.h"
#include "cli/command.h"
#include "cli/options.h"
#include "reports/scope.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct syntax syntax = {
    .usage = "A B",
    .description =
        "Lists what differs beyond the noise between two sets of results, largest first. "
        "Each of A and B is the number of a run in the database, another database (its "
        "newest results), or FILE:RUN.\vFor example:\n"
        "  opsweep diff 1 2\n  opsweep diff old.db new.db\n  opsweep diff fleet.db:3 new.db",
    .fewest_arguments = 2,
    .most_arguments = 2,
    .groups = {&database_options, &format_options}};

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

/* Cuts the run off a name, unless a file has the whole name. */
static struct database *open_named(char *name, const char *default_path, int64_t *run_id,
                                   struct error *error)
{
    char *colon = strrchr(name, ':');
    *run_id = -1;
    if (is_number(name)) {
        *run_id = strtoll(name, NULL, 10);
        return database_open(default_path, DATABASE_READ, error);
    }
    if (access(name, F_OK) != 0 && colon && is_number(colon + 1)) {
        *run_id = strtoll(colon + 1, NULL, 10);
        *colon = 0;
    }
    if (access(name, F_OK) == 0)
        return database_open(name, DATABASE_READ, error);
    error_set(error, "`%s` is neither a run's number nor a file", name);
    return NULL;
}

static bool choose_results(struct database *database, int64_t run_id, char letter,
                           struct error *error)
{
    enum {
        COUNT,
        DESCRIPTION
    };
    const char *path = database_path(database);
    database_begin(database);
    if (run_id >= 0 && !database_integer(database, "run/exists", VALUES(run_id)))
        return database_check(database, error) &&
               error_set(error, "%s has no run %lld; `opsweep status` lists its runs", path,
                         (long long)run_id);
    if (!scope_choose(database, run_id < 0 ? 0 : run_id, SCOPE_SNIPPETS | SCOPE_FACTS, error))
        return false;
    struct query *cpus = database_query(database, "diff/cpus", NO_VALUES);
    if (!query_next(cpus))
        return database_check(database, error);
    struct buffer description = {0};
    buffer_append_printable(&description, query_text_or(cpus, DESCRIPTION, ""));
    bool is_one = query_integer(cpus, COUNT) == 1;
    if (is_one)
        fprintf(stderr, "%c: %s, %s%s\n", letter, path, run_id < 0 ? "up to " : "",
                buffer_text(&description));
    else
        error_set(error, "%s holds several CPUs, so name a run, as in %s:RUN. The newest are %s",
                  path, path, buffer_text(&description));
    buffer_free(&description);
    query_end(cpus);
    return is_one;
}

static struct value figure(double number, const char *text)
{
    return text ? value_text(text) : value_real(number);
}

static void print_diff(const struct diff *diff, enum format format)
{
    static const char *const columns[] = {"form", "metric", "detail", "a",
                                          "b",    "change", "ratio",  "reason"};
    struct rows rows;
    rows_begin(&rows, format);
    TABLE_EACH(column, columns)
        rows_add_column(&rows, *column);
    ARRAY_EACH(change, &diff->changes)
        rows_add(&rows,
                 VALUES(change->form, change->metric, value_text_or_null(change->detail),
                        figure(change->before, change->before_text),
                        figure(change->after, change->after_text), change->after - change->before,
                        change->before > 0.05 ? change->after / change->before : NAN,
                        value_text_or_null(change->reason)));
    rows_end(&rows);
    fflush(stdout);
    fprintf(stderr,
            "%zu %s beyond the noise among %zu shared forms; %zu forms only in A, %zu only in B\n",
            diff->changes.count, diff->changes.count == 1 ? "change" : "changes",
            diff->shared_forms, diff->forms_only_in[0], diff->forms_only_in[1]);
    if (diff->unsettled_figures > 0)
        fprintf(stderr, "%zu %s left out, as unstable on one side or both\n",
                diff->unsettled_figures,
                diff->unsettled_figures == 1 ? "figure is" : "figures are");
}

static int run(int count, char **arguments)
{
    struct options options;
    struct error error;
    struct database *sides[2] = {0};
    struct diff diff = {0};
    options_parse(&options, &syntax, NULL, count, arguments);
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(sides); i++) {
        int64_t run_id = 0;
        sides[i] = open_named(options.arguments.items[i], options.database_path, &run_id, &error);
        ok = sides[i] && choose_results(sides[i], run_id, "AB"[i], &error);
    }
    ok = ok && diff_compute(&diff, sides[0], sides[1], &error);
    if (ok)
        print_diff(&diff, options.format);
    diff_free(&diff);
    TABLE_EACH(side, sides)
        database_close(*side);
    options_free(&options);
    return command_finish(ok, &error);
}

const struct command diff_command = {"diff", "list what changed between two runs or databases", 32,
                                     run};
