#include "cli/block_batch.h"
#include "cli/command.h"
#include "cli/measurement.h"
#include "cli/measurement_ports.h"
#include "cli/measurement_rows.h"
#include "planner/user/hex.h"
#include "planner/user/limits.h"
#include "planner/user/rounds.h"
#include "reports/model/predictions.h"
#include "support/file.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

enum key {
    KEY_FILE = 'f',
    KEY_HEX = 0x200,
    KEY_BLOCKS,
    KEY_SETUP,
    KEY_SETUP_FILE,
    KEY_REGISTER,
    KEY_SYNTAX,
    KEY_ROUNDS,
    KEY_LOOP_SIZE,
    KEY_MAP_PAGES,
    KEY_PORTS,
    KEY_PREDICT,
    KEY_MCPU,
    KEY_LLVM_BIN,
};

struct input {
    int key; /* ARGP_KEY_ARG for assembly */
    const char *text;
};

struct request {
    ARRAY(struct input) inputs;
    const char *blocks;
    struct user_options user;
    uint32_t rounds; /* 0 unless --rounds was given */
    unsigned view;   /* VIEW_PORTS and VIEW_PREDICTION */
    const char *mcpu, *llvm_bin;
};

static void put_arguments_first(struct request *request, const text_list *arguments)
{
    size_t others = request->inputs.count;
    for (size_t i = 0; i < arguments->count; i++) {
        const char *text = arguments->items[i];
        *ARRAY_PUSH(&request->inputs) = (struct input){0};
        struct input *place = &request->inputs.items[i];
        memmove(place + 1, place, others * sizeof *place);
        *place = (struct input){text_equal(text, "-") ? KEY_FILE : ARGP_KEY_ARG, text};
    }
}

static void check_request(struct request *request, const struct argp_state *state)
{
    if (request->blocks && (request->inputs.count > 0 || request->rounds))
        argp_error(state, "--blocks takes no other code, and no --rounds");
    if (request->blocks && request->view)
        argp_error(state,
                   "--blocks takes no --ports or --predict; for LLVM's predictions, add --db "
                   "and then run `opsweep compare --blocks`");
    if (request->blocks || request->inputs.count > 0)
        return;
    if (isatty(STDIN_FILENO) || ungetc(getchar(), stdin) == EOF)
        argp_error(state,
                   "expected assembly, such as 'imul rax, rax', or --file, --hex or --blocks");
    *ARRAY_PUSH(&request->inputs) = (struct input){KEY_FILE, "-"};
}

static void parse_start(int key, const char *text, const struct argp_state *state,
                        struct user_options *user)
{
    struct error error;
    text_list assignments = {0};
    if (key == KEY_REGISTER)
        text_list_split(&assignments, text, ",");
    else if (user->setup.size > 0)
        buffer_append_byte(&user->setup, '\n');
    if (key == KEY_SETUP)
        buffer_append_text(&user->setup, text);
    if (key == KEY_SETUP_FILE && !file_read(text, USER_MAX_SOURCE, &user->setup, &error))
        argp_failure(state, EXIT_FAILURE, 0, "%s", error.message);
    ARRAY_EACH(assignment, &assignments)
        if (!user_options_add_register(user, *assignment, &error))
            argp_error(state, "--reg %s", error.message);
    text_list_free(&assignments);
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct request *request = ((struct options *)state->input)->own;
    switch (key) {
    case KEY_FILE:
    case KEY_HEX:
        *ARRAY_PUSH(&request->inputs) = (struct input){key, text};
        return 0;
    case KEY_BLOCKS:
        if (request->blocks)
            argp_error(state, "--blocks takes one file; join several with cat, and give it -");
        request->blocks = text;
        request->user.is_basic_block = request->user.maps_any_address = true;
        return 0;
    case KEY_SETUP:
    case KEY_SETUP_FILE:
    case KEY_REGISTER:
        parse_start(key, text, state, &request->user);
        return 0;
    case KEY_SYNTAX:
        if (strcasecmp(text, "intel") != 0 && strcasecmp(text, "att") != 0)
            argp_error(state, "--syntax takes intel or att, not `%s`", text);
        request->user.syntax = strcasecmp(text, "att") == 0 ? SYNTAX_ATT : SYNTAX_INTEL;
        return 0;
    case KEY_ROUNDS:
        request->rounds = (uint32_t)options_number(state, "--rounds", text, 1, USER_MAX_ROUNDS);
        return 0;
    case KEY_LOOP_SIZE:
        request->user.loop_instructions =
            (uint32_t)options_number(state, "--loop-size", text, 1, USER_MAX_CODE);
        return 0;
    case KEY_MAP_PAGES:
        request->user.maps_any_address = true;
        return 0;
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
        put_arguments_first(request, &((struct options *)state->input)->arguments);
        check_request(request, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp measure_options = {
    .options =
        (const struct argp_option[]){
            {"file", KEY_FILE, "FILE", .doc = "Assembly from a file, or - for standard input"},
            {"hex", KEY_HEX, "BYTES", .doc = "Machine code, such as 480fafc0"},
            {"blocks", KEY_BLOCKS, "FILE",
             .doc =
                 "A batch of basic blocks, as rows of hex,frequency. With --db it can be resumed"},
            {"setup", KEY_SETUP, "ASM", .doc = "Code to run before the loop, untimed"},
            {"setup-file", KEY_SETUP_FILE, "FILE", .doc = "The same from a file"},
            {"reg", KEY_REGISTER, "NAME=VALUE",
             .doc = "A register's first value, such as rcx=100, k1=0xff or ymm0=1.5f"},
            {"map-pages", KEY_MAP_PAGES, .doc = "Map any address that the code touches"},
            {"syntax", KEY_SYNTAX, "SYNTAX", .doc = "intel or att (default: as the code looks)"},
            {"rounds", KEY_ROUNDS, "N", .doc = "Measure each snippet N times (default: 9)"},
            {"loop-size", KEY_LOOP_SIZE, "N",
             .doc = "Copy the snippet until the loop has N instructions (default: about 384)"},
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
    .groups = {&measure_options, &database_options, &format_options, &meter_options,
               &worker_options}};

static bool read_input(const struct input *input, const char *origin,
                       const struct user_options *user, user_snippets *snippets,
                       struct error *error)
{
    struct buffer content = {0};
    bool ok = false;
    if (input->key == KEY_HEX) {
        ok = (hex_read_bytes(input->text, &content, error) &&
              user_snippets_add_bytes(snippets, buffer_bytes(&content), user, error)) ||
             error_set(error, "--hex: %s", error->message);
    } else if (input->key == KEY_FILE) {
        ok = file_read(input->text, USER_MAX_SOURCE, &content, error) &&
             user_snippets_add_assembly(snippets, buffer_bytes(&content),
                                        text_equal(input->text, "-") ? "stdin" : input->text, true,
                                        user, error);
    } else {
        buffer_append_text(&content, input->text);
        ok =
            user_snippets_add_assembly(snippets, buffer_bytes(&content), origin, false, user,
                                       error) ||
            (access(input->text, R_OK) == 0 &&
             error_set(error, "%s\nTo measure the file of that name, use --file.", error->message));
    }
    buffer_free(&content);
    return ok;
}

static bool read_inputs(const struct request *request, user_snippets *snippets, struct error *error)
{
    for (size_t i = 0; i < request->inputs.count; i++) {
        char origin[32];
        snprintf(origin, sizeof origin, "argument %zu", i + 1);
        if (!read_input(&request->inputs.items[i], origin, &request->user, snippets, error))
            return false;
    }
    return true;
}

/* The model is opened first, so that its absence costs no measuring. */
static bool measure_and_ask(struct pipeline *pipeline, const user_snippets *snippets,
                            const struct request *request, struct error *error)
{
    bool predicts = request->view & VIEW_PREDICTION;
    const char *mcpu = request->mcpu ? request->mcpu : pipeline->groups.items[0].cpu.uarch;
    struct llvm llvm;
    struct mca mca = {0};
    bool ok = (!predicts || (llvm_find(&llvm, request->llvm_bin, error) &&
                             mca_open(&mca, &llvm, mcpu, error))) &&
              measurement_run(pipeline, snippets, &request->user,
                              request->rounds ? request->rounds : DEFAULT_ROUNDS, error) &&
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
    bool ok = read_inputs(request, &snippets, &error) &&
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
    int status = request.blocks
                     ? command_finish(
                           block_batch_run(&options, request.blocks, &request.user, &error), &error)
                     : measure_snippets(&options, &request);
    free(request.inputs.items);
    user_options_free(&request.user);
    options_free(&options);
    return status;
}

const struct command measure_command = {"measure", "measure your own code", 15, run};
