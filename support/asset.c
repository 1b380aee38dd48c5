#include "support/asset.h"

#include "support/text.h"

#include <stdio.h>

/* Written by cmake/Assets.cmake. Ends with a NULL path. */
extern const struct asset embedded_assets[];

const struct asset *asset_get(const char *path)
{
    for (const struct asset *asset = embedded_assets; asset->path; asset++)
        if (text_equal(asset->path, path))
            return asset;
    fprintf(stderr, "opsweep: internal error: %s is not compiled in\n", path);
    abort();
}

const struct asset *asset_next(const char *prefix, const struct asset *previous)
{
    for (const struct asset *asset = previous ? previous + 1 : embedded_assets; asset->path;
         asset++)
        if (text_starts_with(asset->path, prefix))
            return asset;
    return NULL;
}

size_t asset_size(const struct asset *asset)
{
    return (size_t)(asset->end - asset->data);
}
