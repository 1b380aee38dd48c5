/* Everything that the counter code asks of the kernel, in one table that tests can replace. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

struct perf_event_attr;

/* Each behaves as its system call does, errno included. Events count the calling thread. */
struct perf_system {
    const char *root; /* what comes before /sys and /proc */
    int (*open)(struct perf_event_attr *attributes, int leader);
    int (*control)(int descriptor, unsigned long request);
    ssize_t (*read)(int descriptor, void *data, size_t size);
    int (*close)(int descriptor);
    void *(*map)(int descriptor, size_t size);
    int (*unmap)(void *address, size_t size);
};

extern const struct perf_system perf_kernel;
/* `perf_kernel`, unless a test has put another here. */
extern const struct perf_system *perf_system;
