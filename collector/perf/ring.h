/* The buffer in which the kernel leaves a sampling event's records. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    RING_MAX_RECORD = 4096,
};

struct ring {
    struct perf_event_mmap_page *control;
    const uint8_t *data;
    size_t size;   /* of the data: a power of two */
    uint64_t lost; /* records that the kernel dropped or that made no sense; the caller resets it */
};

struct ring_record {
    struct perf_event_header header;
    uint64_t words[RING_MAX_RECORD / sizeof(uint64_t) - 1];
};

/* Maps `pages` (a power of two) of data. Returns 0 or an errno. */
int ring_open(struct ring *ring, int descriptor, size_t pages);
/* Copies out the oldest sample record and frees its room. False when none is left. */
bool ring_next_sample(struct ring *ring, struct ring_record *record);
void ring_close(struct ring *ring);
