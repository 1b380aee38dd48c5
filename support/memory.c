#include "support/memory.h"

#include <stdio.h>

static void *allocated_or_exit(void *memory)
{
    if (!memory) {
        fputs("opsweep: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *memory_allocate(size_t count, size_t size)
{
    return allocated_or_exit(calloc(count ? count : 1, size));
}

void *memory_reserve(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (items && needed <= *capacity)
        return items;
    *capacity = needed + needed / 2 + 16;
    return allocated_or_exit(reallocarray(items, *capacity, size));
}
