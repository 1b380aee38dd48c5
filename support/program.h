/* Runs another program, without a shell. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

#include <sys/types.h>

enum {
    PROGRAM_NOT_FOUND = 127, /* the exit status of a limited program that could not start */
};

struct program_limits {
    unsigned cpu_seconds;
    size_t memory, file_size; /* in bytes; the second bounds its output too */
    unsigned descriptors;     /* with the three streams */
};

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
/* The same within limits, and with only PATH and the library path for an environment. Call it while
 * there is only one thread. */
bool program_run_limited(struct program *program, const char *const *arguments, struct bytes input,
                         const struct program_limits *limits, struct error *error);
void program_free(struct program *program);
/* Appends the path of the program NAME or NAME-VERSION on PATH that has the highest version, if
 * there is any. One without a version counts as the oldest. */
void program_find_newest(struct buffer *path, const char *name);
