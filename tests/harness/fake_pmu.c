#include "tests/harness/fake_pmu.h"

#include "collector/perf/system.h"
#include "tests/harness/test.h"

#include <errno.h>
#include <unistd.h>

enum {
    FIXED_COST = 37, /* what every event counts around a run */
};

struct fake_event {
    struct perf_event_attr attributes;
    bool is_open, is_enabled;
    int leader, size; /* of its group, which only a leader knows */
    uint64_t value, time_enabled, time_running;
};

struct fake_pmu fake_pmu;
static struct fake_event events[512];
static struct {
    uint64_t config;
    double rate;
} rates[64];
static size_t rate_count;

void fake_pmu_set_rate(uint64_t config, double rate)
{
    rates[rate_count].config = config;
    rates[rate_count++].rate = rate;
}

static double rate_of(const struct perf_event_attr *attributes)
{
    static const uint64_t codes[] = {FAKE_CYCLES_CODE, FAKE_INSTRUCTIONS_CODE};
    uint64_t config = attributes->config & PERF_HW_EVENT_MASK;
    if (attributes->type == PERF_TYPE_HARDWARE && config < COUNT_OF(codes))
        config = codes[config];
    for (size_t i = rate_count; i-- > 0;)
        if (rates[i].config == config)
            return rates[i].rate;
    return 0;
}

static int open_failure(const struct perf_event_attr *attributes, int leader)
{
    if (fake_pmu.open_failure)
        return fake_pmu.open_failure;
    if (!attributes->exclude_kernel)
        return EACCES;
    if (fake_pmu.unknown_code && attributes->config == fake_pmu.unknown_code)
        return ENOENT;
    if (attributes->branch_sample_type && !fake_pmu.has_lbr)
        return EOPNOTSUPP;
    return leader >= 0 && (attributes->pinned || events[leader].size == fake_pmu.counters) ? EINVAL
                                                                                           : 0;
}

/* A member's descriptor is above those of its group's earlier members, which orders a read. */
static int fake_open(struct perf_event_attr *attributes, int leader)
{
    errno = open_failure(attributes, leader);
    if (errno)
        return -1;
    int descriptor = (int)COUNT_OF(events) - 1;
    while (descriptor > 0 && !events[descriptor - 1].is_open)
        descriptor--;
    REQUIRE(!events[descriptor].is_open);
    events[descriptor] = (struct fake_event){
        .attributes = *attributes, .is_open = true, .leader = leader < 0 ? descriptor : leader};
    events[events[descriptor].leader].size++;
    fake_pmu.open_descriptors++;
    return descriptor;
}

static int fake_control(int descriptor, unsigned long request)
{
    bool enables = request == PERF_EVENT_IOC_ENABLE;
    fake_pmu.enabled_groups += enables - events[descriptor].is_enabled;
    events[descriptor].is_enabled = enables;
    return 0;
}

static ssize_t fake_read(int descriptor, void *data, size_t size)
{
    const struct fake_event *leader = &events[descriptor];
    uint64_t *words = data;
    if (leader->size > fake_pmu.counters - fake_pmu.taken)
        return 0;
    if (!leader->attributes.read_format) {
        *words = leader->value;
        return sizeof *words;
    }
    REQUIRE(size >= (3 + leader->size) * sizeof *words);
    *words++ = leader->size;
    *words++ = leader->time_enabled;
    *words++ = leader->time_running;
    TABLE_EACH(event, events)
        if (event->is_open && event->leader == descriptor)
            *words++ = event->value;
    return (char *)words - (char *)data;
}

static int fake_close(int descriptor)
{
    REQUIRE(events[descriptor].is_open);
    fake_control(descriptor, PERF_EVENT_IOC_DISABLE);
    events[descriptor].is_open = false;
    fake_pmu.open_descriptors--;
    return 0;
}

static void *fake_map(int descriptor, size_t size)
{
    (void)descriptor;
    uint8_t *start = memory_allocate(1, size);
    fake_pmu.ring = (struct ring){.control = (struct perf_event_mmap_page *)start,
                                  .data = start + getpagesize(),
                                  .size = size - getpagesize()};
    return start;
}

static int fake_unmap(void *address, size_t size)
{
    (void)size;
    free(address);
    return 0;
}

static void append_to_ring(const void *data, size_t size)
{
    struct ring *ring = &fake_pmu.ring;
    for (size_t i = 0; i < size; i++) {
        uint8_t *target = (uint8_t *)ring->data + ring->control->data_head++ % ring->size;
        memcpy(target, (const uint8_t *)data + i, 1);
    }
}

void fake_pmu_write_record(uint32_t type, const void *payload, size_t size)
{
    struct perf_event_header header = {.type = type, .size = sizeof header + size};
    append_to_ring(&header, sizeof header);
    append_to_ring(payload, size);
}

static void run_loop(const void *context, uint64_t iterations)
{
    (void)context;
    TABLE_EACH(event, events) {
        if (!event->is_open || !events[event->leader].is_enabled)
            continue;
        event->value += FIXED_COST + (uint64_t)(rate_of(&event->attributes) * (double)iterations);
        event->time_enabled += 2 * iterations;
        event->time_running += fake_pmu.multiplexes ? iterations : 2 * iterations;
    }
    if (fake_pmu.after_run)
        fake_pmu.after_run(iterations);
}

struct counted_loop fake_pmu_loop(void)
{
    return (struct counted_loop){.run = run_loop,
                                 .bodies = FAKE_BODIES,
                                 .instructions = FAKE_INSTRUCTIONS,
                                 .start = FAKE_LOOP_START,
                                 .back_edge = FAKE_BACK_EDGE};
}

static void write_pmu(const char *name, const char *type, const char *cpus)
{
    const char *const files[][2] = {
        {"type", type},
        {"cpus", cpus},
        {"format/event", "config:0-7,32-35\n"},
        {"format/umask", "config:8-15\n"},
        {"format/inv", "config:23\n"},
        {"format/offcore_rsp", "config1:0-63\n"},
        {"events/cpu-cycles", "event=0x3c\n"},
        {"events/instructions", "event=0xc0\n"},
        {"events/branch-misses", "event=0xc5\n"},
        {"events/slots", "event=0x00,umask=0x4\n"},
    };
    TABLE_EACH(file, files) {
        char path[256];
        snprintf(path, sizeof path, "sys/bus/event_source/devices/%s/%s", name, (*file)[0]);
        if ((*file)[1])
            test_write_file(path, (*file)[1]);
    }
}

void fake_pmu_install(int counters, bool is_hybrid)
{
    static const struct perf_system system = {".",        fake_open, fake_control, fake_read,
                                              fake_close, fake_map,  fake_unmap};
    perf_system = &system;
    fake_pmu = (struct fake_pmu){.counters = counters};
    memset(events, 0, sizeof events);
    rate_count = 0;
    fake_pmu_set_rate(FAKE_CYCLES_CODE, FAKE_BODIES);
    fake_pmu_set_rate(FAKE_INSTRUCTIONS_CODE, FAKE_INSTRUCTIONS);
    write_pmu(is_hybrid ? "cpu_core" : "cpu", "4\n", is_hybrid ? "0-3\n" : NULL);
    if (is_hybrid)
        write_pmu("cpu_atom", "10\n", "4-7\n");
    write_pmu("uncore_imc", "17\n", NULL);
    test_write_file("proc/sys/kernel/perf_event_paranoid", "2\n");
    test_write_file("proc/sys/kernel/nmi_watchdog", "0\n");
}

void fake_pmu_open_setup(struct counter_setup *setup, const char *uarch)
{
    struct error error;
    REQUIRE(counter_setup_open(setup, 0, uarch, "Vendor:00:00:0", NULL, &error));
    setup->known_loop = fake_pmu_loop();
}
