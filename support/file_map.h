/* A whole file in memory, without reading more of it than is used. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

/* Starts zeroed. */
struct file_map {
    struct bytes bytes;
    struct buffer copy; /* of what cannot be mapped, such as a pipe */
};

/* "-" is standard input. Only a copy is limited, to `limit` bytes. Close it in any case. */
bool file_map_open(struct file_map *map, const char *path, size_t limit, struct error *error);
void file_map_close(struct file_map *map);
