#include "collector/perf/generic.h"

#include "support/text.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <strings.h>

/* clang-format off */
#define HARDWARE(name) {PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name}
#define SOFTWARE(name) {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name}
/* clang-format on */

const struct generic_event generic_events[] = {
    {HARDWARE(CPU_CYCLES), {"cycles", "cpu-cycles", "cpu_cycles"}},
    {HARDWARE(INSTRUCTIONS), {"instructions", "inst_retired"}},
    {HARDWARE(CACHE_REFERENCES), {"cache-references"}},
    {HARDWARE(CACHE_MISSES), {"cache-misses"}},
    {HARDWARE(BRANCH_INSTRUCTIONS), {"branches", "branch-instructions"}},
    {HARDWARE(BRANCH_MISSES), {"branch-misses"}},
    {HARDWARE(BUS_CYCLES), {"bus-cycles", "bus_cycles"}},
    {HARDWARE(STALLED_CYCLES_FRONTEND), {"stalled-cycles-frontend", "idle-cycles-frontend"}},
    {HARDWARE(STALLED_CYCLES_BACKEND), {"stalled-cycles-backend", "idle-cycles-backend"}},
    {HARDWARE(REF_CPU_CYCLES), {"ref-cycles"}},
    {SOFTWARE(CPU_CLOCK), {"cpu-clock"}},
    {SOFTWARE(TASK_CLOCK), {"task-clock"}},
    {SOFTWARE(PAGE_FAULTS), {"page-faults", "faults"}},
    {SOFTWARE(CONTEXT_SWITCHES), {"context-switches", "cs"}},
    {SOFTWARE(CPU_MIGRATIONS), {"cpu-migrations", "migrations"}},
    {SOFTWARE(PAGE_FAULTS_MIN), {"minor-faults"}},
    {SOFTWARE(PAGE_FAULTS_MAJ), {"major-faults"}},
    {SOFTWARE(ALIGNMENT_FAULTS), {"alignment-faults"}},
    {SOFTWARE(EMULATION_FAULTS), {"emulation-faults"}},
};
const size_t generic_event_count = COUNT_OF(generic_events);

/* A cache event's config has a byte each for the cache, the operation and whether it missed. */
static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                     "iTLB",      "branch",    "node"};
static const char *const accesses[][2] = {
    {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};

static bool name_cache_event(uint32_t config, char *name, size_t size)
{
    uint32_t cache = config & 0xff;
    uint32_t operation = config >> 8 & 0xff;
    uint32_t result = config >> 16;
    if (cache >= COUNT_OF(caches) || operation >= COUNT_OF(accesses) || result > 1)
        return false;
    snprintf(name, size, "%s-%s", caches[cache], accesses[operation][result]);
    return true;
}

static bool find_cache_event(const char *name, struct generic_id *id)
{
    for (uint32_t cache = 0; cache < COUNT_OF(caches); cache++) {
        for (uint32_t access = 0; access < 2 * COUNT_OF(accesses); access++) {
            char known[32];
            *id =
                (struct generic_id){PERF_TYPE_HW_CACHE, cache | access / 2 << 8 | access % 2 << 16};
            if (name_cache_event(id->config, known, sizeof known) && strcasecmp(name, known) == 0)
                return true;
        }
    }
    return false;
}

bool generic_find(const char *name, struct generic_id *id)
{
    TABLE_EACH(event, generic_events) {
        for (const char *const *known = event->names; *known; known++) {
            *id = event->id;
            if (strcasecmp(name, *known) == 0)
                return true;
        }
    }
    return find_cache_event(name, id);
}

bool generic_name(struct generic_id id, char *name, size_t size)
{
    TABLE_EACH(event, generic_events) {
        if (event->id.type == id.type && event->id.config == id.config) {
            text_copy(name, size, event->names[0]);
            return true;
        }
    }
    return id.type == PERF_TYPE_HW_CACHE && name_cache_event(id.config, name, size);
}
