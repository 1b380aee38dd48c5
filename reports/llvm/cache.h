/* Folders that are slow to make, kept under a digest of all that they are made from. */
#pragma once

#include "support/folder.h"

/* Starts zeroed. */
struct cache_key {
    unsigned long crc, adler;
};

void cache_key_add(struct cache_key *key, struct bytes bytes);
void cache_key_add_text(struct cache_key *key, const char *text);

/* Fills an empty folder, which is renamed afterwards. */
typedef bool cache_maker(void *context, const char *folder, struct error *error);

/* Finds the entry, or makes it. Several processes may do so at once. Making one removes those that
 * were not used for longest. */
bool cache_get(struct path *entry, const char *kind, struct cache_key key, cache_maker *make,
               void *context, struct error *error);
