#include "cli/analysis_cpus.h"
#include "cli/analysis_subjects.h"
#include "cli/command.h"
#include "cli/output_file.h"
#include "collector/cores.h"
#include "reports/analysis/row.h"
#include "support/timer.h"

enum key {
    KEY_MEASURE = 0x200,
    KEY_HTML,
    KEY_UARCH,
    KEY_BRIEF,
    KEY_EXPLAIN,
};

struct request {
    struct user_inputs inputs;
    bool measures, is_brief, explains;
    const char *html;
    text_list uarchs;
};

static void check_request(const struct request *request, const struct argp_state *state)
{
    const struct options *options = state->input;
    if (request->is_brief && request->explains)
        argp_error(state, "--brief and --explain contradict each other");
    if (options->selection.events.count > 0)
        argp_error(state, "--events is for `opsweep measure`");
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct request *request = ((struct options *)state->input)->own;
    switch (key) {
    case KEY_MEASURE:
        request->measures = true;
        return 0;
    case KEY_HTML:
        request->html = text;
        return 0;
    case KEY_UARCH:
        text_list_add(&request->uarchs, text);
        return 0;
    case KEY_BRIEF:
        request->is_brief = true;
        return 0;
    case KEY_EXPLAIN:
        request->explains = true;
        return 0;
    case ARGP_KEY_SUCCESS:
        check_request(request, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp analyze_options = {
    .options =
        (const struct argp_option[]){
            {"measure", KEY_MEASURE, .doc = "Also run the code, and show its cycles and the error"},
            {"html", KEY_HTML, "FILE", .doc = "Write a page with the port pressure and a timeline"},
            {"uarch", KEY_UARCH, "NAME",
             .doc = "Only this CPU of the database, such as znver4 or '*Xeon*'. May be repeated"},
            {"brief", KEY_BRIEF, .doc = "Only a row for each loop"},
            {"explain", KEY_EXPLAIN, .doc = "With --blocks, more than a row for each"},
            {0}},
    .parser = parse_option};

static const struct syntax syntax = {
    .usage = "[ASM...]",
    .description =
        "Predicts the cycles that a loop takes, and says why: its bottleneck, its other "
        "limits, and its critical chain. It reads a sweep from the database, for each "
        "CPU there, and runs nothing. JSON has all of it, and CSV a row for each loop.\v"
        "Examples:\n"
        "  opsweep analyze 'imul rax, rax; add rbx, [rdi]'\n"
        "  gcc -O2 -S -o - loop.c | opsweep analyze --loops\n"
        "  opsweep analyze --file a.out --function crc --loops --measure --html crc.html\n"
        "  opsweep analyze --blocks blocks.csv --format csv",
    .most_arguments = SIZE_MAX,
    .groups = {&user_input_options, &analyze_options, &database_options, &run_options,
               &format_options, &meter_options, &worker_options}};

/* The kind of core that would do the measuring. */
static bool find_host(const struct options *options, bool measures, struct cpu *host,
                      struct error *error)
{
    if (!measures) {
        cpu_identify(host);
        return true;
    }
    core_groups groups = {0};
    bool ok = cores_find(options_cpus(options), &groups, error);
    if (ok)
        *host = groups.items[0].cpu;
    cores_free(&groups);
    return ok;
}

static bool explain_other_host(const struct options *options, const struct cpu *host,
                               struct error *error)
{
    struct buffer command = {0};
    analysis_append_sweep_command(&command, options->database_path);
    error_set(error,
              "--measure runs the code on this CPU, %s (%s%s), but the predictions are for "
              "another. `%s` adds a sweep of this one",
              host->brand, host->uarch, host->has_ssbd ? ", SSBD on" : "", buffer_text(&command));
    buffer_free(&command);
    return false;
}

static bool open_page(struct output_file *file, const struct request *request, struct error *error)
{
    ARRAY_EACH(input, &request->inputs.list)
        if (input->kind == INPUT_FILE &&
            !output_file_check_apart(request->html, input->text, error))
            return false;
    return output_file_check_apart(request->html, request->inputs.blocks, error) &&
           output_file_open(file, request->html, error);
}

/* Returns the exit status. */
static int analyze(struct analysis_cpus *cpus, const struct options *options,
                   const struct request *request, struct error *error)
{
    double start = timer_now();
    bool is_blocks = request->inputs.blocks;
    struct output_file file;
    if (request->html && !open_page(&file, request, error))
        return command_finish(false, error);
    struct analysis_page page = {0};
    struct analysis_output output = {
        .analyses = cpus->items,
        .cpu_count = cpus->count,
        .format = options->format,
        .view = (request->measures ? ROW_MEASURED : 0U) | (is_blocks ? ROW_BLOCKS : 0U),
        .prints = !request->html || file.stream != stdout,
        .explains = request->explains || (!request->is_brief && !is_blocks),
        .page = request->html ? &page : NULL};
    bool ok = analysis_subjects_feed(&output, &request->inputs, options, error) &&
              database_check(cpus->database, error);
    analysis_output_end(&output, options->database_path);
    if (ok && is_blocks)
        fprintf(stderr,
                "%zu blocks predicted, %zu of them uncertain, and %zu rows failed in %.1f s.\n",
                output.predicted, output.uncertain, output.failed, timer_now() - start);
    if (ok && request->html)
        analysis_page_write(&page, file.stream);
    if (request->html)
        ok = output_file_close(&file, ok, error);
    analysis_page_free(&page);
    return ok && !is_blocks && output.failed > 0 ? EXIT_FAILURE : command_finish(ok, error);
}

static int run(int count, char **arguments)
{
    struct request request = {0};
    struct options options;
    struct error error;
    struct cpu host;
    struct analysis_cpus cpus = {0};
    options_parse(&options, &syntax, &request, count, arguments);
    bool ok =
        find_host(&options, request.measures, &host, &error) &&
        analysis_cpus_open(&cpus, &options, &request.uarchs, &host, &error) &&
        (!request.measures || cpus.items[0].is_host || explain_other_host(&options, &host, &error));
    int status = ok ? analyze(&cpus, &options, &request, &error) : command_finish(false, &error);
    analysis_cpus_close(&cpus);
    text_list_free(&request.uarchs);
    user_inputs_free(&request.inputs);
    options_free(&options);
    return status;
}

const struct command analyze_command = {"analyze", "say how long a loop takes, and why", 16, run};
