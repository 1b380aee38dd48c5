/* The code that `measure` and `analyze` are given: its options, and reading it into snippets. */
#pragma once

#include "cli/options.h"
#include "planner/user/snippet.h"

enum user_input_kind {
    INPUT_ASSEMBLY,
    INPUT_FILE,
    INPUT_HEX,
};

struct user_input {
    enum user_input_kind kind;
    const char *text; /* points into the `struct options` or the command line */
};

/* Starts zeroed. After parsing it has either `blocks` or at least one input. */
struct user_inputs {
    ARRAY(struct user_input) list; /* in the order of the output */
    const char *blocks;            /* the path that --blocks gave, or NULL */
    uint32_t rounds;               /* 0 unless --rounds was given */
    struct user_options user;
};

/* ASM, --file, --hex, --blocks, --function, --loops, --syntax, and how the code runs. The
 * command's `own` must begin with a `struct user_inputs`, which is complete at ARGP_KEY_SUCCESS. */
extern const struct argp user_input_options;

/* Reads every input but `blocks`. Free the snippets in any case. */
bool user_inputs_read(const struct user_inputs *inputs, user_snippets *snippets,
                      struct error *error);
void user_inputs_free(struct user_inputs *inputs);
