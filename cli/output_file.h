/* A file that a command writes. It takes its name only when it is whole. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

#include <stdio.h>

struct output_file {
    FILE *stream;
    const char *path;
    struct buffer target; /* empty when writing to standard output, a pipe or a device */
    bool is_beside;       /* the draft is in the target's folder */
};

/* NULL or "-" is standard output. Refuses to replace a database or a read-only file. A file that
 * is replaced keeps its permissions. */
bool output_file_open(struct output_file *file, const char *path, struct error *error);
/* Keeps the file if `is_whole`, and otherwise leaves whatever had its name. Returns whether it was
 * kept, and sets the error only for a failure of its own. */
bool output_file_close(struct output_file *file, bool is_whole, struct error *error);
/* Fails if writing `output` would replace `input`, under any name. Either may be NULL or "-". */
bool output_file_check_apart(const char *output, const char *input, struct error *error);
