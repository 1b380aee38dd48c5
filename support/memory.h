/* Allocation and growable arrays. Running out of memory ends the program, so none of these fail. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(table) (sizeof(table) / sizeof((table)[0]))
#define TABLE_EACH(item, table)                                                                    \
    for (__typeof__ (&(table)[0])(item) = (table); (item) < (table) + COUNT_OF(table); (item)++)

/* Zero-filled. */
void *memory_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
/* Returns `items`, moved if need be, with room for `needed` of them. */
void *memory_reserve(void *items, size_t *capacity, size_t needed, size_t size)
    __attribute__((returns_nonnull));

/* Starts zeroed; release it with free(array.items). */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
/* Evaluates to a pointer to the new, uninitialised last item. */
#define ARRAY_PUSH(array)                                                                          \
    ((array)->items = memory_reserve((array)->items, &(array)->capacity, (array)->count + 1,       \
                                     sizeof *(array)->items),                                      \
     &(array)->items[(array)->count++])
#define ARRAY_EACH(item, array)                                                                    \
    for (__auto_type(item) = (array)->items; (item) && (item) < (array)->items + (array)->count;   \
         (item)++)
