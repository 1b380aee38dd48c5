/* Reads a user's assembly or bytes into snippets that are ready to become jobs. Each ISA implements
 * this in its folder. */
#pragma once

#include "isa/x86/trace.h"
#include "schema/job.h"
#include "support/text.h"

enum assembly_syntax {
    SYNTAX_AUTO,
    SYNTAX_INTEL,
    SYNTAX_ATT,
};

/* What holds for every snippet of a run. Starts zeroed. */
struct user_options {
    enum assembly_syntax syntax;
    struct buffer setup; /* assembly that runs before the loop, untimed */
    text_list registers, buffers;
    text_list functions;        /* the names of those to measure; none means all */
    bool finds_loops;           /* a snippet for each innermost loop */
    uint32_t loop_instructions; /* at least this many in the loop; 0 lets the planner choose */
    bool maps_any_address;
    bool is_basic_block; /* never a function, and subnormal numbers are flushed to zero */
};

/* Takes NAME=VALUE, which overrides any annotation. */
bool user_options_add_register(struct user_options *options, const char *assignment,
                               struct error *error);
/* Takes REGISTER=BYTES[:zeros|random|float|double]. */
bool user_options_add_buffer(struct user_options *options, const char *request,
                             struct error *error);
/* Whether the set-up code assembles. */
bool user_options_check(const struct user_options *options, struct error *error);
void user_options_free(struct user_options *options);

enum snippet_shape {
    SNIPPET_STRAIGHT, /* repeated as it is written */
    SNIPPET_LOOP,     /* one pass of a loop */
    SNIPPET_CALL,     /* one call of a function */
};

struct user_snippet {
    char *name;             /* unique in its list */
    struct buffer original; /* the user's bytes, once */
    uint32_t instructions;  /* in those */
    char *note;             /* how it was read, where that may surprise; or NULL */
    const char *refusal;    /* why it cannot be run, or NULL */
    enum snippet_shape shape;
    struct trace trace;
    struct job_code code;
    uint32_t copies;                  /* of the original in the code's body */
    struct buffer state, setup, body; /* hold the code */
};

/* Starts zeroed. */
typedef ARRAY(struct user_snippet) user_snippets;

/* Adds to its note, after a semicolon if it has one. */
void user_snippet_add_note(struct user_snippet *snippet, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Takes text or an ELF file, and adds a snippet for each region, function or loop, or else one for
 * all of it. `origin` names the input in errors, and a file's snippet too; other text is its own
 * name. Free the list in any case. */
bool user_snippets_add_assembly(user_snippets *snippets, struct bytes text, const char *origin,
                                bool is_file, const struct user_options *options,
                                struct error *error);
/* Adds a snippet that is named by its bytes in hexadecimal. */
bool user_snippets_add_bytes(user_snippets *snippets, struct bytes code,
                             const struct user_options *options, struct error *error);
void user_snippets_free(user_snippets *snippets);
/* Appends the text's machine code, in which labels need not be defined. */
bool user_code_assemble(const char *text, const char *origin, struct buffer *code,
                        struct error *error);
