/* Runs another program, without a shell. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

#include <sys/types.h>

struct program {
    pid_t pid;
    int output_file, errors_file;
    /* Set by program_wait: */
    int exit_status; /* 128 plus the signal, if one killed it */
    struct buffer output, errors;
};

/* Starts `arguments[0]`, found on PATH, with `input` as its standard input. The list ends with
 * NULL. Several programs may run at once. Call program_free even after a failure. */
bool program_start(struct program *program, const char *const *arguments, struct bytes input,
                   struct error *error);
/* Fails only if the outcome cannot be read: a non-zero exit status is for the caller to judge. */
bool program_wait(struct program *program, struct error *error);
/* Starts and waits. */
bool program_run(struct program *program, const char *const *arguments, struct bytes input,
                 struct error *error);
void program_free(struct program *program);
