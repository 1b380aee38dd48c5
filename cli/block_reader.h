/* The rows of the file that --blocks names, with messages about them on standard error. */
#pragma once

#include "planner/user/block_file.h"

struct block_reader {
    const char *name; /* for messages */
    struct block_file file;
    struct block_row row;
    bool has_row;
};

/* `path` may be "-". Close the reader in any case. */
bool block_reader_open(struct block_reader *reader, const char *path, struct error *error);
/* Moves to the next row, which may be bad, and tells of titles on the way. At the end of the file
 * it clears `has_row`; it fails only if the file cannot be read. */
bool block_reader_next(struct block_reader *reader, struct error *error);
/* Prints the message with the row's place. */
void block_reader_report(const struct block_reader *reader, const char *message);
void block_reader_close(struct block_reader *reader);
