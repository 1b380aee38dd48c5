#include "cli/command.h"
#include "cli/database_command.h"
#include "cli/output_file.h"
#include "reports/page/page.h"
#include "reports/scope.h"

enum {
    KEY_HTML = 0x200,
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    char **path = ((struct options *)state->input)->own;
    if (key == KEY_HTML)
        *path = text;
    else if (key == ARGP_KEY_END && (!*path || !**path))
        argp_error(state, "expected --html FILE");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp own_options = {
    .options =
        (const struct argp_option[]){
            {"html", KEY_HTML, "FILE", .doc = "The page to write, or - for standard output"}, {0}},
    .parser = parse};

static const struct syntax syntax = {
    .description =
        "Writes the newest results of each CPU, and any stored comparisons with LLVM, as "
        "one HTML page that works offline.",
    .groups = {&own_options, &database_options, &run_options, &host_options}};

static bool report(struct database *database, const struct options *options, struct error *error)
{
    struct output_file file;
    struct page page = {database, .shows_host = options->shows_host};
    return scope_choose(database, options->run_id, SCOPE_SNIPPETS | SCOPE_FACTS, error) &&
           output_file_open(&file, *(char **)options->own, error) &&
           output_file_close(&file, page_write(file.stream, &page, error), error);
}

static int run(int count, char **arguments)
{
    char *path = NULL;
    return database_command_run(&syntax, &path, DATABASE_READ, report, count, arguments);
}

const struct command report_command = {"report", "write the results as a page to browse", 31, run};
