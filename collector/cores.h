/* The cores that this process may measure on. */
#pragma once

#include "collector/cpu_list.h"
#include "isa/x86/cpu.h"
#include "support/error.h"
#include "support/memory.h"

#include <sched.h>

typedef ARRAY(int) cpu_numbers;

/* Cores of one type. A run uses one group. */
struct core_group {
    struct cpu cpu;
    cpu_numbers cores; /* one logical CPU of each physical core, the highest first */
};

typedef ARRAY(struct core_group) core_groups;

/* Keeps one logical CPU of each physical core, by the topology under `sysfs_root`. */
void cores_drop_siblings(const cpu_set_t *allowed, const char *sysfs_root, cpu_numbers *cores);
/* A number that the threads of one physical core share. */
int cores_physical(int cpu, const char *sysfs_root);
bool cores_are_same(const cpu_numbers *left, const cpu_numbers *right);
/* Groups the cores in this process's affinity mask, and in `wanted` unless that is NULL.
 * Performance cores come first. Fails if there are none. */
bool cores_find(const cpu_set_t *wanted, core_groups *groups, struct error *error);
void cores_free(core_groups *groups);
/* Pins the calling thread. */
bool cores_pin(int cpu);
