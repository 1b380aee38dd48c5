/* The kernel's generic events, which mean the same on every CPU, under the names that perf uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A type and a config of perf_event_attr, without the PMU in the config's upper half. */
struct generic_id {
    uint32_t type;
    uint32_t config;
};

struct generic_event {
    struct generic_id id;
    const char *names[4]; /* the usual one first; sysfs's spellings are among the others */
};

/* The hardware and software events. The cache events are too regular to need a table. */
extern const struct generic_event generic_events[];
extern const size_t generic_event_count;

/* In any letter case. */
bool generic_find(const char *name, struct generic_id *id);
/* Writes the usual name. False for an id that has none. */
bool generic_name(struct generic_id id, char *name, size_t size);
