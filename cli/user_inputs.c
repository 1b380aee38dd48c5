#include "cli/user_inputs.h"

#include "planner/user/hex.h"
#include "planner/user/limits.h"
#include "support/file.h"
#include "support/file_map.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

enum key {
    KEY_FILE = 'f',
    KEY_HEX = 0x180,
    KEY_BLOCKS,
    KEY_FUNCTION,
    KEY_LOOPS,
    KEY_SETUP,
    KEY_SETUP_FILE,
    KEY_REGISTER,
    KEY_BUFFER,
    KEY_SYNTAX,
    KEY_ROUNDS,
    KEY_LOOP_SIZE,
    KEY_MAP_PAGES,
};

static void put_arguments_first(struct user_inputs *inputs, const text_list *arguments)
{
    size_t others = inputs->list.count;
    for (size_t i = 0; i < arguments->count; i++) {
        const char *text = arguments->items[i];
        *ARRAY_PUSH(&inputs->list) = (struct user_input){0};
        struct user_input *place = &inputs->list.items[i];
        memmove(place + 1, place, others * sizeof *place);
        *place = (struct user_input){text_equal(text, "-") ? INPUT_FILE : INPUT_ASSEMBLY, text};
    }
}

static void check_inputs(struct user_inputs *inputs, const struct argp_state *state)
{
    if (inputs->blocks && (inputs->list.count > 0 || inputs->rounds))
        argp_error(state, "--blocks takes no other code, and no --rounds");
    if (inputs->blocks && (inputs->user.functions.count > 0 || inputs->user.finds_loops))
        argp_error(state, "--blocks takes no --function or --loops");
    if (inputs->blocks || inputs->list.count > 0)
        return;
    if (isatty(STDIN_FILENO) || ungetc(getchar(), stdin) == EOF)
        argp_error(state,
                   "expected assembly, such as 'imul rax, rax', or --file, --hex or --blocks");
    *ARRAY_PUSH(&inputs->list) = (struct user_input){INPUT_FILE, "-"};
}

static void parse_setup(int key, const char *text, const struct argp_state *state,
                        struct buffer *setup)
{
    struct error error;
    if (setup->size > 0)
        buffer_append_byte(setup, '\n');
    if (key == KEY_SETUP)
        buffer_append_text(setup, text);
    else if (!file_read(text, USER_MAX_SOURCE, setup, &error))
        argp_failure(state, EXIT_FAILURE, 0, "%s", error.message);
}

static void parse_assignments(int key, const char *text, const struct argp_state *state,
                              struct user_options *user)
{
    struct error error;
    text_list assignments = {0};
    text_list_split(&assignments, text, ",");
    ARRAY_EACH(assignment, &assignments) {
        if (key == KEY_REGISTER && !user_options_add_register(user, *assignment, &error))
            argp_error(state, "--reg %s", error.message);
        if (key == KEY_BUFFER && !user_options_add_buffer(user, *assignment, &error))
            argp_error(state, "--buffer %s", error.message);
    }
    text_list_free(&assignments);
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct options *options = state->input;
    struct user_inputs *inputs = options->own;
    switch (key) {
    case KEY_FILE:
    case KEY_HEX:
        *ARRAY_PUSH(&inputs->list) =
            (struct user_input){key == KEY_FILE ? INPUT_FILE : INPUT_HEX, text};
        return 0;
    case KEY_BLOCKS:
        if (inputs->blocks)
            argp_error(state, "--blocks takes one file; join several with cat, and give it -");
        inputs->blocks = text;
        inputs->user.is_basic_block = inputs->user.maps_any_address = true;
        return 0;
    case KEY_FUNCTION:
        if (!*text)
            argp_error(state, "--function needs a name");
        text_list_add(&inputs->user.functions, text);
        return 0;
    case KEY_LOOPS:
        inputs->user.finds_loops = true;
        return 0;
    case KEY_SETUP:
    case KEY_SETUP_FILE:
        parse_setup(key, text, state, &inputs->user.setup);
        return 0;
    case KEY_REGISTER:
    case KEY_BUFFER:
        parse_assignments(key, text, state, &inputs->user);
        return 0;
    case KEY_SYNTAX:
        if (strcasecmp(text, "intel") != 0 && strcasecmp(text, "att") != 0)
            argp_error(state, "--syntax takes intel or att, not `%s`", text);
        inputs->user.syntax = strcasecmp(text, "att") == 0 ? SYNTAX_ATT : SYNTAX_INTEL;
        return 0;
    case KEY_ROUNDS:
        inputs->rounds = (uint32_t)options_number(state, "--rounds", text, 1, USER_MAX_ROUNDS);
        return 0;
    case KEY_LOOP_SIZE:
        inputs->user.loop_instructions =
            (uint32_t)options_number(state, "--loop-size", text, 1, USER_MAX_CODE);
        return 0;
    case KEY_MAP_PAGES:
        inputs->user.maps_any_address = true;
        return 0;
    case ARGP_KEY_END:
        put_arguments_first(inputs, &options->arguments);
        check_inputs(inputs, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp user_input_options = {
    .options =
        (const struct argp_option[]){
            {"file", KEY_FILE, "FILE",
             .doc = "Assembly, a listing, or an ELF object, program or library; - for standard "
                    "input"},
            {"hex", KEY_HEX, "BYTES", .doc = "Machine code, such as 480fafc0"},
            {"blocks", KEY_BLOCKS, "FILE", .doc = "Basic blocks, as rows of hex,frequency"},
            {"function", KEY_FUNCTION, "NAME",
             .doc = "Only this function; its row is one call. May be repeated"},
            {"loops", KEY_LOOPS, .doc = "A row for each innermost loop, with one pass of it"},
            {"setup", KEY_SETUP, "ASM", .doc = "Code to run before the loop, untimed"},
            {"setup-file", KEY_SETUP_FILE, "FILE", .doc = "The same from a file"},
            {"reg", KEY_REGISTER, "NAME=VALUE",
             .doc = "A register's first value, such as rcx=100, k1=0xff or ymm0=1.5f"},
            {"buffer", KEY_BUFFER, "REG=BYTES[:FILL]",
             .doc = "Point a register at memory of its own, of zeros, random, float or double"},
            {"syntax", KEY_SYNTAX, "SYNTAX", .doc = "intel or att (default: as the code looks)"},
            {"map-pages", KEY_MAP_PAGES, .doc = "Map any address that the code touches"},
            {"rounds", KEY_ROUNDS, "N", .doc = "Measure each snippet N times (default: 9)"},
            {"loop-size", KEY_LOOP_SIZE, "N",
             .doc = "Copy the snippet until the loop has N instructions (default: about 384)"},
            {0}},
    .parser = parse_option};

static bool read_input(const struct user_input *input, const char *origin,
                       const struct user_options *user, user_snippets *snippets,
                       struct error *error)
{
    struct buffer content = {0};
    struct file_map file = {0};
    bool ok = false;
    if (input->kind == INPUT_HEX) {
        ok = (hex_read_bytes(input->text, &content, error) &&
              user_snippets_add_bytes(snippets, buffer_bytes(&content), user, error)) ||
             error_set(error, "--hex: %s", error->message);
    } else if (input->kind == INPUT_FILE) {
        ok = file_map_open(&file, input->text, USER_MAX_SOURCE, error) &&
             user_snippets_add_assembly(snippets, file.bytes,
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
    file_map_close(&file);
    buffer_free(&content);
    return ok;
}

bool user_inputs_read(const struct user_inputs *inputs, user_snippets *snippets,
                      struct error *error)
{
    for (size_t i = 0; i < inputs->list.count; i++) {
        char origin[32];
        snprintf(origin, sizeof origin, "argument %zu", i + 1);
        if (!read_input(&inputs->list.items[i], origin, &inputs->user, snippets, error))
            return false;
    }
    return true;
}

void user_inputs_free(struct user_inputs *inputs)
{
    free(inputs->list.items);
    user_options_free(&inputs->user);
}
