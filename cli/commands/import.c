#include "reports/exegesis/import.h"
#include "cli/command.h"
#include "cli/options.h"

enum {
    KEY_LLVM_BIN = 0x200,
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    if (key != KEY_LLVM_BIN)
        return ARGP_ERR_UNKNOWN;
    *(char **)((struct options *)state->input)->own = text;
    return 0;
}

static const struct argp own_options = {
    .options = (const struct argp_option[]){{"llvm-bin", KEY_LLVM_BIN, "DIR",
                                             .doc = "LLVM's tools (default: the newest installed)"},
                                            {0}},
    .parser = parse};

static const struct syntax syntax = {
    .usage = "FILE...",
    .description =
        "Stores the results in llvm-exegesis's YAML files (- is standard input) as a run "
        "for each CPU. They count as a CPU of their own, apart from what opsweep measured.",
    .fewest_arguments = 1,
    .most_arguments = SIZE_MAX,
    .groups = {&own_options, &database_options, &format_options}};

static bool store(const struct options *options, const benchmarks *list,
                  const struct identities *identities, struct error *error)
{
    struct database *database = database_open(options->database_path, DATABASE_CREATE, error);
    bool ok = database && import_store(database, list, identities, &options->arguments, error);
    if (ok)
        rows_print_query(database_query(database, "import/totals", NO_VALUES), options->format, "");
    ok = ok && database_check(database, error);
    database_close(database);
    return ok;
}

static int run(int count, char **arguments)
{
    char *llvm_bin = NULL;
    struct options options;
    struct error error;
    options_parse(&options, &syntax, (void *)&llvm_bin, count, arguments);
    benchmarks list = {0};
    struct identities identities = {0};
    struct llvm llvm;
    bool ok = true;
    ARRAY_EACH(path, &options.arguments)
        ok = ok && benchmarks_read(&list, *path, &error);
    ok = ok && llvm_find(&llvm, llvm_bin, &error) &&
         identities_find(&identities, &llvm, &list, &error) &&
         store(&options, &list, &identities, &error);
    identities_free(&identities);
    benchmarks_free(&list);
    options_free(&options);
    return command_finish(ok, &error);
}

const struct command import_command = {"import", "read llvm-exegesis's results", 35, run};
