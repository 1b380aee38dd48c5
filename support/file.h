/* Whole-file and whole-message input and output. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

/* Appends the file, or standard input for "-". Fails as soon as it exceeds `limit` bytes. */
bool file_read(const char *path, size_t limit, struct buffer *content, struct error *error);
/* The first line of a small file such as those in /sys, or false if it cannot be read. */
bool file_read_line(char *line, size_t size, const char *path_format, ...)
    __attribute__((format(printf, 3, 4)));
/* A new file without a name: in $TMPDIR, /var/tmp or /tmp, whichever first has room for `size`
 * bytes, or else in memory. Returns its descriptor, or -1. */
int file_open_temporary(uint64_t size);
/* A path of the folder that holds the file. */
void file_append_folder(struct buffer *folder, const char *path);
/* Whether both exist and are one file. */
bool file_is_same(const char *left, const char *right);
/* Both go on after short transfers and signals. Receiving fails at the end of the stream. */
bool file_send(int descriptor, const void *data, size_t size);
bool file_receive(int descriptor, void *data, size_t size);
