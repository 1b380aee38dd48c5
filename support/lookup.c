#include "support/lookup.h"

#include "support/memory.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 1024,
};

/* FNV-1a. */
static uint32_t hash_of(struct bytes key)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < key.size; i++)
        hash = (hash ^ key.data[i]) * 16777619U;
    return hash;
}

const uint32_t *lookup_find(const struct lookup *lookup, struct bytes key)
{
    uint32_t hash = hash_of(key);
    for (size_t i = hash; lookup->count > 0; i++) {
        const struct lookup_slot *slot = &lookup->slots[i & (lookup->capacity - 1)];
        if (slot->size == 0)
            break;
        if (slot->hash == hash && slot->size == key.size + 1 &&
            (key.size == 0 || memcmp(lookup->keys.data + slot->offset, key.data, key.size) == 0))
            return &slot->value;
    }
    return NULL;
}

static void place(struct lookup_slot *slots, size_t capacity, struct lookup_slot slot)
{
    size_t i = slot.hash;
    while (slots[i & (capacity - 1)].size != 0)
        i++;
    slots[i & (capacity - 1)] = slot;
}

static void grow(struct lookup *lookup)
{
    size_t capacity = lookup->capacity ? 2 * lookup->capacity : FIRST_CAPACITY;
    struct lookup_slot *slots = memory_allocate(capacity, sizeof *slots);
    for (size_t i = 0; i < lookup->capacity; i++)
        if (lookup->slots[i].size != 0)
            place(slots, capacity, lookup->slots[i]);
    free(lookup->slots);
    lookup->slots = slots;
    lookup->capacity = capacity;
}

void lookup_add(struct lookup *lookup, struct bytes key, uint32_t value)
{
    if (2 * ++lookup->count > lookup->capacity)
        grow(lookup);
    place(lookup->slots, lookup->capacity,
          (struct lookup_slot){hash_of(key), (uint32_t)lookup->keys.size, (uint32_t)key.size + 1,
                               value});
    buffer_append(&lookup->keys, key.data, key.size);
}

void lookup_free(struct lookup *lookup)
{
    free(lookup->slots);
    buffer_free(&lookup->keys);
    *lookup = (struct lookup){0};
}
