/* Progress on standard error: a bar on a terminal, and otherwise a plain line now and then. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
    const char *purpose;
    bool is_terminal, has_drawn;
    double started_at, printed_at;
};

void progress_begin(struct progress *progress, const char *purpose);
/* `context` is the `struct progress`. */
void progress_report(void *context, int64_t finished, int64_t total);
/* Clears the bar. */
void progress_end(struct progress *progress);
