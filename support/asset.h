/* Files of the source tree that the build compiles into the program. */
#pragma once

#include <stddef.h>

struct asset {
    const char *path; /* from the top of the source tree */
    const char *data; /* followed by a NUL */
    const char *end;
};

/* The asset must exist. */
const struct asset *asset_get(const char *path) __attribute__((returns_nonnull));
/* Walks the assets under `prefix` in order of path: pass NULL first, then the last result. */
const struct asset *asset_next(const char *prefix, const struct asset *previous);
size_t asset_size(const struct asset *asset);
