/* A file of basic blocks, a row for each: hexadecimal bytes, and perhaps a frequency. */
#pragma once

#include "planner/user/frequency.h"
#include "support/buffer.h"
#include "support/error.h"
#include "support/text.h"

#include <stdio.h>

/* Starts zeroed but for `stream`, which the caller opens and closes. */
struct block_file {
    FILE *stream;
    size_t line_number;
    bool has_begun; /* a header or a block has been read, so no more titles can come */
    size_t code_column, frequency_column, named_columns;
    char separator;
    enum decimal_mark mark; /* one for all rows */
    bool has_looked_ahead;  /* for it */
    text_list lines; /* read from the stream; those from `lines_taken` on are still to come */
    size_t lines_taken, bytes_held;
    bool has_failed;
    struct error failure;
};

struct block_row {
    size_t line;
    struct buffer code;
    double frequency; /* NAN if the row has none */
    bool is_bad;      /* and the error says why */
    bool is_title;    /* a line before the first block that is not one, and is no header */
    struct error error;
};

/* Reads the next row that is not blank, a comment or the header. False at the end of the file, and
 * after a failure, which leaves `is_bad` set. `row` starts zeroed, and is for reuse. */
bool block_file_next(struct block_file *file, struct block_row *row);
void block_file_free(struct block_file *file, struct block_row *row);
