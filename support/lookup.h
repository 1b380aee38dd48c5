/* A hash table from byte strings to numbers. */
#pragma once

#include "support/buffer.h"

struct lookup_slot {
    uint32_t hash, offset, size; /* of the key; size is one more than its length, and 0 if empty */
    uint32_t value;
};

/* Starts zeroed. */
struct lookup {
    struct lookup_slot *slots;
    size_t count, capacity;
    struct buffer keys;
};

/* NULL if the key is not there. The result lasts until the next addition. */
const uint32_t *lookup_find(const struct lookup *lookup, struct bytes key);
/* The key must not be there yet. */
void lookup_add(struct lookup *lookup, struct bytes key, uint32_t value);
void lookup_free(struct lookup *lookup);
