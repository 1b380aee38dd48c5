/* A failure's message, written where its cause is known and printed by the command line. */
#pragma once

#include <stdbool.h>

struct error {
    char message[2048];
};

/* Both return false, so that a failing function can end with `return error_set(...)`.
 * An argument may be the error's own message, to put context around it. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* What to do about an errno that a limit of the process causes, after "; ". Otherwise "". */
const char *error_remedy(int number);
/* Appends ": ", the text of errno, and its remedy. */
bool error_set_errno(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
