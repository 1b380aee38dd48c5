#include "support/lookup.h"

#include "support/memory.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 1024,
};

/* A word at a time, since most keys are addresses. */
static uint32_t hash_of(struct bytes key)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = key.size;
    size_t at = 0;
    for (uint64_t word = 0; at + sizeof word <= key.size; at += sizeof word) {
        memcpy(&word, key.data + at, sizeof word);
        hash = (hash ^ word) * odd;
        hash ^= hash >> 32;
    }
    for (; at < key.size; at++)
        hash = (hash ^ key.data[at]) * odd;
    return (uint32_t)(hash * odd >> 32);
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
