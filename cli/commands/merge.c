#include "schema/merge.h"
#include "cli/command.h"
#include "cli/database_command.h"
#include "support/file.h"

#include <sys/stat.h>

static const struct syntax syntax = {
    .usage = "DB...",
    .description = "Adds the runs and comparisons of other databases to the one that --db names, "
                   "which is made if need be. Either all of them go in, or none. A run that is "
                   "already there is not added again.",
    .fewest_arguments = 1,
    .most_arguments = SIZE_MAX,
    .groups = {&database_options, &format_options}};

static void print_counts(const text_list *paths, const struct merge_counts *counts,
                         enum format format)
{
    static const char *const columns[] = {"file", "runs_added", "runs_updated", "runs_present",
                                          "models_added"};
    struct rows rows;
    rows_begin(&rows, format);
    TABLE_EACH(column, columns)
        rows_add_column(&rows, *column);
    for (size_t i = 0; i < paths->count; i++)
        rows_add(&rows, VALUES(paths->items[i], counts[i].added, counts[i].updated,
                               counts[i].present, counts[i].models));
    rows_end(&rows);
}

/* `merge *.db` names the target too, the second time. */
static bool merge(struct database *database, const struct options *options, struct error *error)
{
    text_list paths = {0};
    ARRAY_EACH(path, &options->arguments)
        if (!file_is_same(*path, options->database_path))
            text_list_add(&paths, *path);
    struct merge_counts *counts = memory_allocate(paths.count + 1, sizeof *counts);
    bool ok = merge_databases(database, &paths, counts, error);
    if (ok)
        print_counts(&paths, counts, options->format);
    else
        error_set(error, "%s; nothing was merged", error->message);
    free(counts);
    text_list_free(&paths);
    return ok;
}

/* Before the target is made, so that a mistyped name leaves no empty database behind. */
static bool check_sources(const text_list *paths, struct error *error)
{
    ARRAY_EACH(path, paths) {
        if (stat(*path, &(struct stat){0}) != 0)
            return error_set_errno(error, "cannot read %s", *path);
        if (!database_format(*path, error))
            return false;
    }
    return true;
}

static int run(int count, char **arguments)
{
    struct options options;
    struct error error;
    options_parse(&options, &syntax, NULL, count, arguments);
    if (check_sources(&options.arguments, &error))
        return database_command_work(&options, DATABASE_CREATE, merge);
    options_free(&options);
    return command_finish(false, &error);
}

const struct command merge_command = {"merge", "gather the databases of many machines", 33, run};
