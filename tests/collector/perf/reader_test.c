/* Choosing a meter, packing and validating, on a made-up Skylake. */
#include "collector/meter_choice.h"
#include "collector/perf/event_list.h"
#include "collector/perf/reader.h"
#include "tests/harness/fake_pmu.h"
#include "tests/harness/test.h"

#include <errno.h>

enum {
    UOPS_CODE = 0x10e,
    PORT_0_CODE = 0x1a1,
    PORT_7_CODE = 0x80a1,
    LOAD_MISS_CODE = 0x8d1,
    ITLB_MISS_CODE = 0x185,
    RESOURCES = 9,
    MISS_EVENTS = 7,
    ITERATIONS = 200,
};

static struct meter_choice choice;
static struct counter_reader reader;

static void install(int counters)
{
    fake_pmu_install(counters, false);
    fake_pmu_set_rate(UOPS_CODE, 101);
    fake_pmu_set_rate(PORT_0_CODE, 25);
    fake_pmu_set_rate(PORT_7_CODE, 50);
}

/* The meter and its reason, or else the error. */
static const char *choose(const char *wanted, const char *events)
{
    static struct error error;
    struct counter_setup setup;
    text_list names = {0};
    event_list_split(&names, events);
    fake_pmu_open_setup(&setup, "skylake");
    int descriptors = fake_pmu.open_descriptors;
    if (meter_choose_here(&choice, wanted, &names, &setup, &error))
        error_set(&error, "%s: %s", choice.name, choice.reason);
    CHECK_INTEGER(fake_pmu.open_descriptors, descriptors);
    counter_setup_close(&setup);
    text_list_free(&names);
    return error.message;
}

static void open_reader(bool with_ports)
{
    CHECK_CONTAINS(choose("counters", ""), "counters: they counted");
    REQUIRE(counter_reader_open(&reader, &choice.request.counters, with_ports) == 0);
}

static struct sample take(uint32_t traits)
{
    struct counted_loop loop = fake_pmu_loop();
    loop.traits = traits;
    struct sample sample = {.cycles = NAN};
    counter_reader_sample(&reader, &loop, &(struct pace){10, 10 + ITERATIONS}, &sample);
    CHECK_INTEGER(fake_pmu.enabled_groups, 0);
    return sample;
}

static double count_of(const struct sample *sample, uint64_t config)
{
    for (size_t i = 0; i < choice.request.counters.count; i++)
        if (choice.request.counters.counters[i].config == config)
            return sample->counts[i];
    return INFINITY;
}

static void samples_hold_differences_without_the_fixed_cost(void)
{
    install(5);
    open_reader(true);
    struct sample sample = take(0);
    CHECK_INTEGER(sample.rejection, SAMPLE_ACCEPTED);
    CHECK_NEAR(sample.cycles, 1, 0);
    CHECK_INTEGER(sample.counted_bodies, ITERATIONS * FAKE_BODIES);
    CHECK_INTEGER(count_of(&sample, FAKE_INSTRUCTIONS_CODE), ITERATIONS * FAKE_INSTRUCTIONS);
    CHECK_INTEGER(count_of(&sample, PORT_0_CODE), ITERATIONS * 25);
    CHECK_INTEGER(count_of(&sample, PORT_7_CODE), ITERATIONS * 50);
    counter_reader_close(&reader);
    open_reader(false);
    sample = take(0);
    CHECK(isnan(count_of(&sample, UOPS_CODE)));
    counter_reader_close(&reader);
    CHECK_INTEGER(fake_pmu.open_descriptors, 0);
}

/* Whatever the room, and even where a group that opens cannot run. */
static void passes_are_as_few_as_can_be_and_every_event_gets_its_turn(void)
{
    for (int room = 2; room <= 20; room++) {
        install(room + room % 2);
        fake_pmu.taken = room % 2;
        open_reader(true);
        const struct counter_request *request = &choice.request.counters;
        CHECK_INTEGER(request->count, 2 + RESOURCES + MISS_EVENTS);
        /* Instructions are in each pass, and validation needs one more place somewhere. */
        CHECK_INTEGER(counter_schedule_passes(&request->with_ports),
                      ceil((RESOURCES + 2.0) / (room - 1)));
        CHECK_INTEGER(counter_schedule_passes(&request->plain), room == 2 ? 2 : 1);
        counter_set heard = 0;
        for (int i = 0; i < MISS_EVENTS; i++) {
            struct sample sample = take(0);
            CHECK_INTEGER(sample.rejection, SAMPLE_ACCEPTED);
            for (size_t counter = 0; counter < request->count; counter++) {
                heard |= isnan(sample.counts[counter]) ? 0 : COUNTER_BIT(counter);
                CHECK(request->counters[counter].duty >= DUTY_CACHE_MISSES ||
                      !isnan(sample.counts[counter]));
            }
        }
        CHECK(heard == COUNTER_BIT(request->count) - 1);
        counter_reader_close(&reader);
    }
}

static void a_group_that_did_not_count_throughout_gives_no_number(void)
{
    install(4);
    open_reader(false);
    fake_pmu.multiplexes = true;
    struct sample sample = take(0);
    CHECK(sample.rejection == REJECTED_MULTIPLEXED && isnan(sample.cycles));
    CHECK(isnan(count_of(&sample, FAKE_INSTRUCTIONS_CODE)));
    fake_pmu.multiplexes = false;
    fake_pmu.taken = 3;
    sample = take(0);
    CHECK(sample.rejection == REJECTED_UNSCHEDULED && isnan(sample.cycles));
    fake_pmu.taken = 0;
    CHECK_INTEGER(take(0).rejection, SAMPLE_ACCEPTED);
}

static void one_instruction_too_many_rejects_a_sample(void)
{
    install(4);
    open_reader(false);
    fake_pmu_set_rate(FAKE_INSTRUCTIONS_CODE, FAKE_INSTRUCTIONS + 1.0 / ITERATIONS);
    CHECK_TEXT(rejection_reason(take(0).rejection), "instruction count");
}

static enum rejection with_extra_instructions(int extra, uint32_t traits)
{
    fake_pmu_set_rate(FAKE_INSTRUCTIONS_CODE,
                      FAKE_INSTRUCTIONS + (extra + 0.01) / (10 + ITERATIONS));
    return take(traits).rejection;
}

static void a_long_sample_may_have_interrupts_and_a_lock_may_overcount(void)
{
    install(4);
    open_reader(false);
    CHECK_INTEGER(with_extra_instructions(300, JOB_LOCKS_MEMORY), SAMPLE_ACCEPTED);
    CHECK_INTEGER(with_extra_instructions(-300, JOB_LOCKS_MEMORY), REJECTED_INSTRUCTION_COUNT);
    fake_pmu_set_rate(FAKE_CYCLES_CODE, 1e6 / ITERATIONS);
    CHECK_INTEGER(with_extra_instructions(4, 0), SAMPLE_ACCEPTED);
    CHECK_INTEGER(with_extra_instructions(-4, 0), SAMPLE_ACCEPTED);
    CHECK_INTEGER(with_extra_instructions(8, 0), REJECTED_INSTRUCTION_COUNT);
}

static void groups_are_packed_where_the_watchdog_runs(void)
{
    install(4);
    int cpus[] = {7, 6, 1, 0};
    struct core_group group = {.cores = {cpus, COUNT_OF(cpus)}};
    CHECK_INTEGER(meter_trial_cpu(&group), 7);
    test_write_file("proc/sys/kernel/watchdog_cpumask", "0-2\n");
    CHECK_INTEGER(meter_trial_cpu(&group), 1);
}

static void misses_reject_unless_few_or_expected(void)
{
    static const struct {
        uint64_t code;
        enum rejection rejection;
        enum job_trait excuse;
    } cases[] = {{LOAD_MISS_CODE, REJECTED_CACHE_MISSES, JOB_MISSES_CACHES},
                 {ITLB_MISS_CODE, REJECTED_TLB_MISSES, JOB_MISSES_CACHES},
                 {PERF_COUNT_HW_BRANCH_MISSES, REJECTED_BRANCH_MISSES, JOB_MISSES_BRANCHES}};
    TABLE_EACH(row, cases) {
        install(12);
        open_reader(false);
        fake_pmu_set_rate(row->code, 0.02);
        CHECK_INTEGER(take(0).rejection, SAMPLE_ACCEPTED);
        fake_pmu_set_rate(row->code, 1);
        CHECK_INTEGER(take(0).rejection, row->rejection);
        CHECK_INTEGER(take(row->excuse).rejection, SAMPLE_ACCEPTED);
    }
}

static void lasting_misses_reject_between_their_turns(void)
{
    install(3);
    open_reader(false);
    fake_pmu_set_rate(ITLB_MISS_CODE, 1);
    for (int i = 0; i < 2 * MISS_EVENTS; i++)
        CHECK_INTEGER(take(0).rejection, REJECTED_TLB_MISSES);
    fake_pmu_set_rate(ITLB_MISS_CODE, 0);
    for (int i = 0; i < MISS_EVENTS; i++)
        take(0);
    CHECK_INTEGER(take(0).rejection, SAMPLE_ACCEPTED);
}

static void check_unavailable(const char *cause)
{
    CHECK_CONTAINS(choose("counters", ""), "the counters meter is not available");
    CHECK_CONTAINS(choose("counters", ""), cause);
    CHECK(text_starts_with(choose("auto", ""), "clock: "));
    CHECK_CONTAINS(choice.reason, cause);
    CHECK(choice.request.kind == METER_CLOCK && choice.plan.count == 0);
}

static void each_cause_is_named_and_auto_takes_the_clock(void)
{
    install(2);
    fake_pmu.open_failure = EPERM;
    check_unavailable("--cap-add PERFMON");
    fake_pmu.open_failure = EACCES;
    test_write_file("proc/sys/kernel/perf_event_paranoid", "4\n");
    check_unavailable("sysctl kernel.perf_event_paranoid=2");
    fake_pmu.open_failure = ENOSYS;
    check_unavailable("CONFIG_PERF_EVENTS");
    install(2);
    fake_pmu.taken = 1;
    check_unavailable("another program");
    test_write_file("proc/sys/kernel/nmi_watchdog", "1\n");
    check_unavailable("sysctl kernel.nmi_watchdog=0");
    test_run((const char *[]){"rm", "-r", "sys", NULL}, "");
    fake_pmu.open_failure = ENOENT;
    check_unavailable("no PMU");
}

static void counters_that_miscount_are_not_used(void)
{
    install(4);
    fake_pmu_set_rate(FAKE_CYCLES_CODE, 0);
    check_unavailable("and 0 cycles for 40000");
    install(4);
    fake_pmu_set_rate(FAKE_INSTRUCTIONS_CODE, FAKE_INSTRUCTIONS - 1);
    check_unavailable("40400 instructions for 40800");
}

static void events_that_are_missing_or_dead_are_left_out(void)
{
    fake_pmu_install(4, false);
    CHECK_CONTAINS(choose("auto", ""), "its uops events do not count here; its port events");
    CHECK_INTEGER(choice.plan.count, 2 + MISS_EVENTS);
    install(4);
    fake_pmu.unknown_code = PORT_7_CODE;
    CHECK_CONTAINS(choose("auto", ""), "[skylake]; its port events do not count here");
    CHECK_INTEGER(choice.plan.count, 3 + MISS_EVENTS);
    fake_pmu.unknown_code = LOAD_MISS_CODE;
    CHECK_TEXT(choose("auto", ""),
               "counters: they counted a known loop correctly, with the table [skylake]");
    CHECK_INTEGER(choice.plan.count, 1 + RESOURCES + MISS_EVENTS);
}

static void users_events_share_counters_by_identity(void)
{
    install(4);
    choose("counters", "cpu/cpu-cycles/,r1a1,cpu/event=0xa1,umask=1/,r1a1,branch-misses,r77");
    CHECK_INTEGER(choice.plan.count, 2 + RESOURCES + MISS_EVENTS + 5);
    CHECK_INTEGER(choice.request.counters.count, 2 + RESOURCES + MISS_EVENTS + 1);
    REQUIRE(counter_reader_open(&reader, &choice.request.counters, false) == 0);
    for (int i = 0; i < 3; i++) {
        struct sample sample = take(0);
        CHECK_INTEGER(count_of(&sample, PORT_0_CODE), ITERATIONS * 25);
        CHECK_INTEGER(count_of(&sample, PERF_COUNT_HW_BRANCH_MISSES), 0);
    }
}

static void users_events_that_cannot_count_are_refused(void)
{
    install(4);
    fake_pmu.unknown_code = 0x77;
    CHECK_CONTAINS(choose("auto", "r77"), "cannot count `r77`: the PMU cpu cannot count it");
    CHECK_CONTAINS(choose("clock", "cpu-migrations"), "kernel.perf_event_paranoid=1");
    struct buffer many = {0};
    for (int i = 0; i <= MAX_COUNTERS; i++)
        buffer_printf(&many, "r%x,", 0x1000 + i);
    CHECK_CONTAINS(choose("clock", buffer_text(&many)), "at most 40 different events");
    buffer_free(&many);
}

const struct test tests[] = {TEST(samples_hold_differences_without_the_fixed_cost),
                             TEST(passes_are_as_few_as_can_be_and_every_event_gets_its_turn),
                             TEST(a_group_that_did_not_count_throughout_gives_no_number),
                             TEST(one_instruction_too_many_rejects_a_sample),
                             TEST(a_long_sample_may_have_interrupts_and_a_lock_may_overcount),
                             TEST(groups_are_packed_where_the_watchdog_runs),
                             TEST(misses_reject_unless_few_or_expected),
                             TEST(lasting_misses_reject_between_their_turns),
                             TEST(each_cause_is_named_and_auto_takes_the_clock),
                             TEST(counters_that_miscount_are_not_used),
                             TEST(events_that_are_missing_or_dead_are_left_out),
                             TEST(users_events_share_counters_by_identity),
                             TEST(users_events_that_cannot_count_are_refused),
                             {0}};
