/* A made-up kernel for the counter code: a sysfs tree in the test's folder, and system calls whose
 * results the test controls. Its core PMUs use Intel's codes. */
#pragma once

#include "collector/perf/ring.h"
#include "collector/perf/setup.h"

enum {
    FAKE_BODIES = 100, /* in an iteration of the fake loop, at a cycle each */
    FAKE_INSTRUCTIONS = 102,
    FAKE_LOOP_START = 0x10000,
    FAKE_BACK_EDGE = 0x10200,
    FAKE_ATOM_TYPE = 10,
    FAKE_CYCLES_CODE = 0x3c,
    FAKE_INSTRUCTIONS_CODE = 0xc0,
};

struct fake_pmu {
    /* For the test to set: */
    int counters;     /* a larger group does not open */
    int taken;        /* of those by someone else, so that a full group opens and never runs */
    int open_failure; /* an errno for every open */
    bool has_lbr;
    bool multiplexes;
    uint64_t unknown_code;                  /* opens with ENOENT, unless it is 0 */
    void (*after_run)(uint64_t iterations); /* may write records */
    /* For the test to read: */
    int open_descriptors, enabled_groups;
    struct ring ring; /* the kernel's side of the last mapping */
};

extern struct fake_pmu fake_pmu;

/* Replaces the system calls. The tree has the PMU `cpu`, or for a hybrid `cpu_core` on CPUs 0-3 and
 * `cpu_atom` on 4-7. Only cycles and instructions count anything yet. */
void fake_pmu_install(int counters, bool is_hybrid);
/* How much an event with this config counts in each iteration of the fake loop. */
void fake_pmu_set_rate(uint64_t config, double rate);
struct counted_loop fake_pmu_loop(void);
/* A set-up for that model on CPU 0, with the fake loop as its known one. */
void fake_pmu_open_setup(struct counter_setup *setup, const char *uarch);
/* Appends a record to the ring, as the kernel would. */
void fake_pmu_write_record(uint32_t type, const void *payload, size_t size);
