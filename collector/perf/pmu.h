/* The kernel's PMUs, as sysfs describes them. */
#pragma once

#include "collector/perf/request.h"
#include "support/error.h"

#include <stddef.h>

struct pmu {
    char name[64];
    uint32_t type;
    bool is_core; /* it belongs to the cores of one type, and so has the generic events */
};

bool pmu_find(const char *name, struct pmu *pmu);
/* Finds the core PMU of that CPU, or leaves `pmu` zeroed. Returns how many core PMUs there are. */
size_t pmu_find_core(int cpu, struct pmu *pmu);
/* Adds to the counter's configs a list such as "event=0x3c,inv" or "cpu-cycles". */
bool pmu_encode(const struct pmu *pmu, const char *terms, struct counter *counter,
                struct error *error);
