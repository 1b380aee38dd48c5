#include "cli/block_batch.h"
#include "cli/command.h"
#include "cli/measurement.h"
#include "cli/measurement_ports.h"
#include "cli/measurement_rows.h"
#include "cli/user_inputs.h"
#include "planner/user/rounds.h"
#include "reports/model/predictions.h"

enum key {
    KEY_DATABASE = 0x200,
    KEY_PORTS,
    KEY_PREDICT,
    KEY_MCPU,
    KEY_LLVM_BIN,
};

struct request {
    struct user_inputs inputs;
    unsigned view; /* VIEW_PORTS and VIEW_PREDICTION */
    const char *mcpu, *llvm_bin;
};

static void check_request(const struct request *request, const struct argp_state *state)
{
    if (request->inputs.blocks && request->view)
        argp_error(state,
                   "--blocks takes no --ports or --predict; for LLVM's predictions, add --db "
                   "and then run `opsweep compare --blocks`");
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct request *request = ((struct options *)state->input)->own;
    switch (key) {
    case KEY_DATABASE:
        return database_options.parser(database_options.options->key, text, state);
    case KEY_PORTS:
        request->view |= VIEW_PORTS;
        return 0;
    case KEY_MCPU:
    case KEY_LLVM_BIN:
    case KEY_PREDICT:
        request->mcpu = key == KEY_MCPU ? text : request->mcpu;
        request->llvm_bin = key == KEY_LLVM_BIN ? text : request->llvm_bin;
        request->view |= VIEW_PREDICTION;
        return 0;
    case ARGP_KEY_SUCCESS:
        check_request(request, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp measure_options = {
    .options =
        (const struct argp_option[]){
            {"db", KEY_DATABASE, "FILE",
             .doc = "Keep the results in this database, where --blocks can be resumed (default: "
                    "none)"},
            {"ports", KEY_PORTS, .doc = "Also show the uops and ports of its instructions"},
            {"predict", KEY_PREDICT, .doc = "Also show the cycles that llvm-mca predicts"},
            {"mcpu", KEY_MCPU, "NAME", .doc = "Predict with this model (default: this CPU's)"},
            {"llvm-bin", KEY_LLVM_BIN, "DIR",
             .doc = "Predict with these tools (default: the newest installed)"},
            {0}},
    .parser = parse_option};

static const struct syntax syntax = {
    .usage = "[ASM...]",
    .description = "Measures the cycles per iteration of your own code, in a sandbox. Several "
                   "snippets, or a file's LLVM-MCA-BEGIN regions, are measured in turns and "
                   "compared with the first. Writes a database only with --db.\v"
                   "Examples:\n"
                   "  opsweep measure 'imul rax, rax'\n"
                   "  opsweep measure --reg rcx=7 'xor edx, edx; div rcx' 'shr rax, 3'\n"
                   "  gcc -O2 -S -o - loop.c | opsweep measure\n"
                   "  opsweep measure --blocks blocks.csv --db blocks.db --format csv",
    .most_arguments = SIZE_MAX,
    .groups = {&user_input_options, &measure_options, &format_options, &meter_options,
               &worker_options}};

/* The model is opened first, so that its absence costs no measuring. */
static bool measure_and_ask(struct pipeline *pipeline, const user_snippets *snippets,
                            const struct request *request, struct error *error)
{
    bool predicts = request->view & VIEW_PREDICTION;
    const char *mcpu = request->mcpu ? request->mcpu : pipeline->groups.items[0].cpu.uarch;
    struct llvm llvm;
    struct mca mca = {0};
    bool ok =
        (!predicts ||
         (llvm_find(&llvm, request->llvm_bin, error) && mca_open(&mca, &llvm, mcpu, error))) &&
        measurement_run(pipeline, snippets, &request->inputs.user,
                        request->inputs.rounds ? request->inputs.rounds : DEFAULT_ROUNDS, error) &&
        (!(request->view & VIEW_PORTS) || measurement_ports_add(pipeline, snippets, error)) &&
        (!predicts || predictions_make(pipeline->database, pipeline->run_id, &mca, error));
    mca_close(&mca);
    return ok;
}

static int measure_snippets(struct options *options, const struct request *request)
{
    struct error error;
    user_snippets snippets = {0};
    struct pipeline pipeline = {0};
    struct measurement_rows table = {0};
    bool ok = user_inputs_read(&request->inputs, &snippets, &error) &&
              measurement_open(&pipeline, options, &error) &&
              measure_and_ask(&pipeline, &snippets, request, &error);
    if (ok) {
        measurement_rows_begin(&table, options,
                               request->view | (snippets.count > 1 ? VIEW_SIDE_BY_SIDE : VIEW_ONE));
        ok = measurement_rows_add(&table, &pipeline, &error);
        measurement_rows_end(&table);
    }
    int status = command_finish(ok, &error);
    pipeline_close(&pipeline);
    user_snippets_free(&snippets);
    return table.failed > 0 ? EXIT_FAILURE : status;
}

static int run(int count, char **arguments)
{
    struct request request = {0};
    struct options options;
    struct error error;
    options_parse(&options, &syntax, &request, count, arguments);
    int status = request.inputs.blocks
                     ? command_finish(block_batch_run(&options, request.inputs.blocks,
                                                      &request.inputs.user, &error),
                                      &error)
                     : measure_snippets(&options, &request);
    user_inputs_free(&request.inputs);
    options_free(&options);
    return status;
}

const struct command measure_command = {"measure", "measure your own code", 15, run};
