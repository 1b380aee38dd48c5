/* The C and maths libraries that opsweep itself runs with. The loader has chosen their IFUNCs and
 * set their variables for this CPU, which no file shows and which running a user's file outside the
 * sandbox must never be needed to find out. */
#pragma once

#include "planner/user/x86/elf/binary.h"

enum host_library {
    HOST_C,
    HOST_MATHS,
    HOST_LIBRARY_COUNT,
};

/* A binary's counterpart in this process. */
struct host_twin {
    void *handle; /* NULL if it has none */
    uint64_t bias;
    const uint8_t *thread_data;
    size_t thread_size;
    const void *segments;
    size_t segment_count;
};

/* The library that would give a program this function, if it is one that only computes. Else it
 * returns HOST_LIBRARY_COUNT. */
enum host_library host_find_function(const char *name);
const char *host_library_path(enum host_library library);
/* Finds it by the build ID. */
void host_twin_find(struct host_twin *twin, const struct binary *binary);
/* The function that the loader chose for an IFUNC, as an address of the binary; or 0. */
uint64_t host_twin_choose(const struct host_twin *twin, const struct binary *binary,
                          const struct binary_symbol *symbol);
/* What the word at an address of the binary holds now, with a pointer into the library as an
 * address of the binary. False if it cannot be read, or may point elsewhere. */
bool host_twin_read(const struct host_twin *twin, const struct binary *binary, uint64_t address,
                    uint64_t *word, bool *is_pointer);
