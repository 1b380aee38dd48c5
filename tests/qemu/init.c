/* The only process of an emulated AArch64 machine: runs collector/perf against a real kernel and a
 * PMU that counts instructions exactly. Its cycles equal its instructions, so nothing is timed. */
#include "collector/perf/event_list.h"
#include "collector/perf/reader.h"
#include "collector/perf/setup.h"
#include "support/asset.h"
#include "support/file.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) check(condition, #condition)

enum {
    BODIES = 128,
    INSTRUCTIONS = BODIES + 2,
    ITERATIONS = 300,
    NOBODY = 65534,
    MOST_COUNTERS = 32,
};

void run_known_loop(const void *unused, uint64_t iterations);

static int failures;
static struct error error;
static struct counter_setup setup;
static struct counter_plan plan;
static struct counter_reader reader;

static bool check(bool passed, const char *condition)
{
    printf("%s %s%s%s\n", passed ? "ok    " : "FAILED", condition, passed ? "" : ": ",
           passed ? "" : error.message);
    failures += !passed;
    return passed;
}

/* The one compiled-in file that matters here comes with the initial RAM disk instead. */
const struct asset *asset_get(const char *path)
{
    static struct buffer text;
    static struct asset asset;
    if (!text.size && !file_read(path, SIZE_MAX / 2, &text, &error))
        abort();
    asset = (struct asset){path, buffer_text(&text), buffer_text(&text) + text.size};
    return &asset;
}

const struct asset *asset_next(const char *prefix, const struct asset *previous)
{
    (void)prefix;
    return previous ? NULL : asset_get("generic.ini");
}

static bool open_setup(const char *table_path)
{
    counter_setup_close(&setup);
    bool ok = counter_setup_open(&setup, 0, "neoverse-n1", "", table_path, &error);
    setup.known_loop = (struct counted_loop){
        .run = run_known_loop, .bodies = BODIES, .instructions = INSTRUCTIONS};
    return ok;
}

static bool counters_work(void)
{
    memset(&plan, 0, sizeof plan);
    return counter_setup_check(&setup, &plan, &error);
}

static bool open_reader(const char *events)
{
    text_list names = {0};
    struct buffer omissions = {0};
    event_list_split(&names, events);
    bool ok = counters_work() && counter_setup_add_table(&setup, &plan, &omissions, &error) &&
              counter_setup_add_names(&setup, &names, &plan, &error) &&
              counter_plan_pack(&plan, &error) &&
              counter_reader_open(&reader, &plan.request, true) == 0;
    buffer_free(&omissions);
    text_list_free(&names);
    return ok;
}

static struct sample take(const struct counted_loop *loop)
{
    struct sample sample = {.cycles = NAN};
    counter_reader_sample(&reader, loop, &(struct pace){7, 7 + ITERATIONS}, &sample);
    return sample;
}

/* A timer interrupt may spoil a sample, even here. */
static struct sample take_accepted(void)
{
    struct sample sample = take(&setup.known_loop);
    for (int tries = 0; tries < 8 && sample.rejection != SAMPLE_ACCEPTED; tries++)
        sample = take(&setup.known_loop);
    return sample;
}

static bool is(const char *name, const char *identity, uint32_t type)
{
    struct event event;
    return event_parse(&event, name, EVENT_FROM_USER, &setup.target, &error) &&
           counter_setup_try(&event, &error) && text_equal(event.identity, identity) &&
           event.counter.type == type;
}

static void check_identities(void)
{
    char sysfs_name[128];
    uint32_t core = setup.target.pmu.type;
    snprintf(sysfs_name, sizeof sysfs_name, "%s/cpu_cycles/", setup.target.pmu.name);
    CHECK(text_starts_with(setup.target.pmu.name, "armv8"));
    CHECK(is("cpu-cycles", "cycles", PERF_TYPE_HARDWARE));
    CHECK(is(sysfs_name, "cycles", core));
    CHECK(is("arm_n1::CPU_CYCLES", "cycles", core));
    CHECK(is("cpu/event=0x8/", "instructions", core));
    CHECK(is("r8", "instructions", core));
}

static void check_counts(void)
{
    if (!CHECK(open_reader("page-faults")))
        return;
    struct sample sample = take_accepted();
    CHECK(sample.rejection == SAMPLE_ACCEPTED && sample.counted_bodies == ITERATIONS * BODIES);
    CHECK(sample.counts[1] == ITERATIONS * INSTRUCTIONS);
    CHECK(fabs(sample.cycles * BODIES - INSTRUCTIONS) < 0.1);
    CHECK(sample.counts[plan.request.count - 1] == 0);
    struct counted_loop misplanned = setup.known_loop;
    misplanned.instructions--;
    CHECK(take(&misplanned).rejection == REJECTED_INSTRUCTION_COUNT);
    counter_reader_close(&reader);
}

/* The file's ports are all instructions retired, under codes that differ only in an unused field.
 */
static void check_passes(void)
{
    if (!CHECK(open_setup("ports.ini") && open_reader("")))
        return;
    counter_set ports = counter_plan_select(&plan, ROLE_PORT);
    CHECK(__builtin_popcountll(ports) == 10 && plan.request.with_ports.group_count == 2);
    struct sample sample = take_accepted();
    size_t exact = 0;
    for (size_t i = 0; counter_set_next(ports, &i); i++)
        exact += sample.counts[i] == ITERATIONS * INSTRUCTIONS;
    CHECK(exact == 10);
    counter_reader_close(&reader);
    CHECK(open_setup(NULL));
}

/* Pinned events of the whole CPU come before any thread's, as the NMI watchdog's does. */
static void check_occupied_pmu(void)
{
    if (!CHECK(open_reader("")))
        return;
    struct perf_event_attr rival = {
        .size = sizeof rival, .config = PERF_COUNT_HW_INSTRUCTIONS, .pinned = 1};
    int rivals[MOST_COUNTERS];
    TABLE_EACH(descriptor, rivals)
        *descriptor = (int)syscall(SYS_perf_event_open, &rival, -1, 0, -1, 0);
    struct sample sample = take(&setup.known_loop);
    CHECK(sample.rejection == REJECTED_UNSCHEDULED && isnan(sample.cycles));
    static struct counter_plan refused;
    CHECK(!counter_setup_check(&setup, &refused, &error) && strstr(error.message, "counters"));
    TABLE_EACH(descriptor, rivals)
        close(*descriptor);
    CHECK(take_accepted().rejection == SAMPLE_ACCEPTED);
    counter_reader_close(&reader);
}

static void check_as_user(void)
{
    struct counter trigger;
    check_identities();
    check_counts();
    check_passes();
    CHECK(!counter_setup_check_lbr(&setup, &trigger, &error) &&
          strstr(error.message, "last-branch"));
    CHECK(!open_reader("cpu-migrations") && strstr(error.message, "perf_event_paranoid=1"));
}

/* Debian's kernels have this level. */
static void check_forbidden(void)
{
    CHECK(!counters_work() && strstr(error.message, "perf_event_paranoid is 3"));
}

static void run_unprivileged(const char *paranoid_level, void (*checks)(void))
{
    int setting = open("/proc/sys/kernel/perf_event_paranoid", O_WRONLY | O_CLOEXEC);
    CHECK(file_send(setting, paranoid_level, 1) && close(setting) == 0);
    fflush(stdout);
    if (fork() == 0) {
        if (CHECK(setuid(NOBODY) == 0))
            checks();
        exit(failures > 0);
    }
    int status = 0;
    failures += wait(&status) < 0 || status != 0;
}

int main(void)
{
    if (CHECK(mount("", "/sys", "sysfs", 0, NULL) == 0 &&
              mount("", "/proc", "proc", 0, NULL) == 0 && open_setup(NULL))) {
        run_unprivileged("2", check_as_user);
        run_unprivileged("3", check_forbidden);
        check_occupied_pmu();
    }
    puts(failures ? "some checks failed" : "all checks passed");
    fflush(stdout);
    return reboot(RB_POWER_OFF);
}
