#include "cli/command.h"
#include "cli/database_command.h"
#include "cli/output_file.h"
#include "reports/exegesis/benchmark.h"
#include "reports/export/formats.h"
#include "reports/scope.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

enum key {
    KEY_TO = 0x200,
    KEY_MODEL,
    KEY_MODE,
    KEY_MCPU,
    KEY_LLVM_BIN,
    KEY_LLVM_SRC,
    KEY_FINDING,
    KEY_TOP,
    KEY_OUTPUT = 'o',
};

struct request {
    const struct export_format *format;
    const char *path;
    struct export_request work;
};

static void refuse_format(const struct argp_state *state, const char *name)
{
    static struct buffer list;
    for (const struct export_format *format = export_formats; format->name; format++)
        buffer_printf(&list, "%s%s", list.size > 0 ? ", " : "", format->name);
    if (name)
        argp_error(state, "--to takes one of %s, not `%s`", buffer_text(&list), name);
    argp_error(state, "expected --to with one of %s", buffer_text(&list));
}

static void check_option(const struct argp_state *state, const struct export_format *chosen,
                         const char *option, bool is_given, unsigned traits)
{
    static struct buffer list;
    if (!is_given || (chosen->traits & traits))
        return;
    for (const struct export_format *format = export_formats; format->name; format++)
        if (format->traits & traits)
            buffer_printf(&list, "%s%s", list.size > 0 ? " or " : "", format->name);
    argp_error(state, "%s is for --to %s", option, buffer_text(&list));
}

static void check_request(const struct argp_state *state, const struct request *request)
{
    const struct export_format *format = request->format;
    const struct export_request *work = &request->work;
    if (!format) {
        refuse_format(state, NULL);
        return;
    }
    check_option(state, format, "--mode", work->mode, EXPORT_TAKES_MODE);
    check_option(state, format, "--finding or --top", work->ranks.count > 0, EXPORT_TAKES_FINDINGS);
    check_option(state, format, "--mcpu", work->mcpu, EXPORT_TAKES_MCPU);
    check_option(state, format, "--llvm-bin", work->llvm_bin, EXPORT_TAKES_LLVM_BIN);
    check_option(state, format, "--llvm-src", work->llvm_src,
                 EXPORT_TAKES_LLVM_SRC | EXPORT_NEEDS_LLVM_SRC);
    if ((format->traits & EXPORT_NEEDS_LLVM_SRC) && !(work->llvm_src && *work->llvm_src))
        argp_error(state,
                   "--to %s needs --llvm-src with the root of an llvm-project tree; "
                   "`scripts/llvm-sources DIR` makes one",
                   format->name);
}

/* Such as "3", or "1-5,9". */
static void add_ranks(const struct argp_state *state, struct export_request *work, const char *text)
{
    text_list ranges = {0};
    text_list_split(&ranges, text, ",");
    if (ranges.count == 0)
        argp_error(state, "--finding takes ranks, such as 3 or 1-5,9");
    ARRAY_EACH(range, &ranges) {
        char *last = *range;
        long first = options_number(state, "--finding", strsep(&last, "-"), 1, INT_MAX);
        *ARRAY_PUSH(&work->ranks) = (struct rank_range){
            first, last ? options_number(state, "--finding", last, first, INT_MAX) : first};
    }
    text_list_free(&ranges);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct request *request = ((struct options *)state->input)->own;
    if (key == KEY_TO) {
        request->format = export_formats;
        while (request->format->name && strcasecmp(request->format->name, text) != 0)
            request->format++;
        if (!request->format->name)
            refuse_format(state, text);
    } else if (key == KEY_MODEL) {
        request->work.model_label = text;
    } else if (key == KEY_MODE) {
        request->work.mode = text;
        if (benchmark_mode_find(text) == BENCHMARK_MODES)
            argp_error(state, "--mode takes latency, inverse_throughput or uops, not `%s`", text);
    } else if (key == KEY_MCPU) {
        request->work.mcpu = text;
    } else if (key == KEY_LLVM_BIN) {
        request->work.llvm_bin = text;
    } else if (key == KEY_OUTPUT) {
        request->path = text;
    } else if (key == KEY_LLVM_SRC) {
        request->work.llvm_src = text;
    } else if (key == KEY_FINDING) {
        add_ranks(state, &request->work, text);
    } else if (key == KEY_TOP) {
        *ARRAY_PUSH(&request->work.ranks) =
            (struct rank_range){1, options_number(state, "--top", text, 1, INT_MAX)};
    } else if (key == ARGP_KEY_END) {
        check_request(state, request);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static char *list_formats(int key, const char *text, void *input)
{
    (void)input;
    if (key != ARGP_KEY_HELP_POST_DOC)
        return (char *)text;
    struct buffer list = {0};
    buffer_append_text(&list, "Formats:");
    for (const struct export_format *format = export_formats; format->name; format++)
        buffer_printf(&list, "\n  %-10s %s", format->name, format->summary);
    return (char *)list.data;
}

static const struct argp own_options = {
    .options =
        (const struct argp_option[]){
            {"to", KEY_TO, "FORMAT", .doc = "One of the formats below"},
            {"output", KEY_OUTPUT, "FILE", .doc = "Write this file, not standard output"},
            {"model", KEY_MODEL, "LABEL",
             .doc = "The stored comparison to mend (default: the newest that no --td or --patch "
                    "changed)"},
            {"finding", KEY_FINDING, "RANKS",
             .doc = "Mend only these findings, such as 3 or 1-5,9"},
            {"top", KEY_TOP, "N", .doc = "Mend only the first N findings"},
            {"mode", KEY_MODE, "MODE",
             .doc = "For exegesis, latency (default), inverse_throughput or uops"},
            {"mcpu", KEY_MCPU, "NAME",
             .doc = "LLVM's name for the CPU (default: the run's). For llvm-model it may be a new "
                    "one"},
            {"llvm-bin", KEY_LLVM_BIN, "DIR",
             .doc = "LLVM's tools (default: the newest installed)"},
            {"llvm-src", KEY_LLVM_SRC, "DIR",
             .doc = "The root of an llvm-project tree, as scripts/llvm-sources makes one"},
            {0}},
    .parser = parse,
    .help_filter = list_formats};

static const struct syntax syntax = {
    .description = "Writes the newest results of each CPU, or those of one run, for other tools.",
    .groups = {&own_options, &database_options, &run_options, &host_options}};

static bool export(struct database *database, const struct options *options, struct error *error)
{
    const struct request *request = options->own;
    struct output_file file;
    if ((!(request->format->traits & EXPORT_HAS_NO_SCOPE) &&
         !scope_choose(database, options->run_id, SCOPE_SNIPPETS, error)) ||
        !output_file_open(&file, request->path, error))
        return false;
    struct export_request work = request->work;
    work.database = database;
    work.output = file.stream;
    work.run_id = options->run_id;
    work.shows_host = options->shows_host;
    return output_file_close(&file, request->format->write(&work, error), error);
}

static int run(int count, char **arguments)
{
    struct request request = {0};
    int status = database_command_run(&syntax, &request, DATABASE_READ, export, count, arguments);
    free(request.work.ranks.items);
    return status;
}

const struct command export_command = {
    "export", "write results as CSV, JSON, XML, TableGen or YAML", 34, run};
