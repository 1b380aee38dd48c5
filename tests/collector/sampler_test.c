/* A worker and the runner's sampler on simulated cores, whose right answers are known. */
#include "collector/station.h"
#include "collector/worker.h"
#include "schema/job.h"
#include "schema/run.h"
#include "tests/collector/simulated_core.h"

#include <unistd.h>

#define SQL(...) test_sql(path, __VA_ARGS__)
#define NUMBER(...) SQL_NUMBER(path, __VA_ARGS__)

static const char path[] = "a.db";
static const struct core six_wide = {.probes = {6, 6, 4, 6}};
static struct database *database;
static struct error error;
static int64_t run_id;

static void read_clock(const struct harness *harness, struct timing *timing, struct sample *sample)
{
    timing->short_ticks = harness_run(harness, timing->pace.short_iterations);
    timing->long_ticks = harness_run(harness, timing->pace.long_iterations);
    if (core.unread_samples > 0) {
        core.unread_samples--;
        timing->long_ticks = NAN;
        sample->rejection = REJECTED_UNSCHEDULED;
    }
}

const struct meter clock_meter = {.read = read_clock, .reads_ticks = true};

static void begin_another(const char *kind)
{
    core = six_wide;
    REQUIRE((database = database_open(path, DATABASE_CREATE, &error)) != NULL);
    database_begin(database);
    run_id = run_add(database, &(struct run_record){kind, "znver4", "CPU", "signature",
                                                    .meter = "clock", .settings = "{}"});
}

static void begin(const char *kind)
{
    unlink(path);
    begin_another(kind);
}

static void add(int count, struct loop loop, uint32_t traits)
{
    const struct bytes body = {(const uint8_t *)&loop, sizeof loop};
    for (int i = 0; i < count; i++)
        job_add(database, &(struct job){run_id, .kind = "helper", .label = "job", .copies = 1,
                                        .code = {.body = body, .unroll = 50, .traits = traits}});
}

/* Returns the worker's error, or "". */
static const char *try_to_collect(unsigned width)
{
    station_pause_seconds = 0;
    const atomic_bool never = false;
    struct crew crew = {run_id, &(struct meter_choice){0}, width, &never,
                        .traits = core.has_jump_erratum ? JOB_PADS_BACK_EDGE : 0};
    struct worker worker = {&crew, database, sched_getcpu(), patience_at_start()};
    patience_grant(&worker.patience,
                   (double)database_integer(database, "queue/unfinished", VALUES(run_id)));
    REQUIRE(database_commit(database, &error));
    worker_run(&worker);
    database_close(database);
    error_set(&error, "%s", worker.has_failed ? worker.error.message : "");
    return error.message;
}

/* Returns the virtual milliseconds that it took. */
static double collect(unsigned width)
{
    CHECK_TEXT(try_to_collect(width), "");
    return core.now / TICKS_PER_MILLISECOND;
}

/* How many of the run's jobs are good, and within that share of the right value. */
static double right(double cycles, double margin)
{
    return NUMBER("SELECT count(*) FROM jobs WHERE run_id = %d AND quality = 'good' "
                  "AND abs(cycles / %g - 1) < %g",
                  (int)run_id, cycles, margin);
}

static const char *chosen_probe(void)
{
    return SQL("SELECT candidate FROM instruments WHERE role = 'probe' AND is_chosen");
}

static const char *reason_of(const char *candidate)
{
    return SQL("SELECT reason FROM instruments WHERE candidate = '%s'", candidate);
}

static void a_quiet_core_takes_five_samples_a_job_and_few_processes(void)
{
    begin("sweep");
    add(500, (struct loop){0.5}, 0);
    collect(6);
    CHECK_INTEGER(right(0.5, 0.005), 500);
    CHECK_NEAR(NUMBER("SELECT avg(sample_count) FROM jobs"), 5, 0.1);
    CHECK_TEXT(chosen_probe(), "zeroing idiom");
    CHECK_NEAR(NUMBER("SELECT 1 / quiet_probe FROM runs"), 6, 0.1);
    CHECK(core.processes < 20);
}

static void users_code_and_jobs_that_must_settle_have_their_own_processes(void)
{
    for (int is_sweep = 0; is_sweep <= 1; is_sweep++) {
        begin(is_sweep ? "sweep" : "measure");
        add(50, (struct loop){1}, is_sweep ? JOB_MUST_SETTLE : 0);
        collect(6);
        CHECK(core.processes >= 50);
    }
}

static void bursts_of_a_sibling_are_waited_out(void)
{
    for (unsigned width = 0; width <= 6; width += 6) {
        begin("sweep");
        core.quiet_ms = 20;
        core.busy_ms = 15;
        core.busy_until_ms = 100;
        add(3000, (struct loop){0.5}, 0);
        collect(width);
        CHECK_INTEGER(right(0.5, 0.01), 3000);
        CHECK_NEAR(NUMBER("SELECT 1 / quiet_probe FROM runs"), 6, 0.1);
        /* Without the width, what was taken before the first quiet spell is taken again. */
        CHECK((NUMBER("SELECT avg(sample_count) FROM jobs") < 6) == (width > 0));
    }
}

static void a_sibling_that_never_rests_is_known_from_the_width(void)
{
    begin("sweep");
    add(10000, (struct loop){0.5}, 0);
    double quiet = collect(6);
    begin("sweep");
    core.busy_until_ms = INFINITY;
    add(10000, (struct loop){0.5}, 0);
    CHECK(collect(6) < 3.5 * quiet);
    CHECK_TEXT(SQL("SELECT DISTINCT state, quality, round(cycles, 1) FROM jobs"),
               "done|unstable|0.6");
    CHECK_CONTAINS(SQL("SELECT reason FROM jobs LIMIT 1"), "and this CPU can run 6");
    CHECK_TEXT(SQL("SELECT count(*), sum(is_chosen), quiet_probe FROM instruments, runs"), "4|0|");
}

static void a_sibling_that_never_rests_is_known_from_an_earlier_run(void)
{
    begin("sweep");
    add(20, (struct loop){0.5}, 0);
    collect(0);
    begin_another("sweep");
    core.busy_until_ms = INFINITY;
    add(20, (struct loop){0.5}, 0);
    collect(0);
    CHECK_TEXT(SQL("SELECT DISTINCT run_id, quality FROM jobs"), "1|good\n2|unstable");
    CHECK_CONTAINS(SQL("SELECT reason FROM jobs WHERE run_id = 2"), "6.0 in an earlier run");
}

static void a_job_that_must_settle_waits_longer(void)
{
    for (uint32_t traits = 0; traits <= JOB_MUST_SETTLE; traits += JOB_MUST_SETTLE) {
        begin("sweep");
        core.busy_until_ms = 800;
        add(1, (struct loop){1}, traits);
        collect(6);
        CHECK_INTEGER(right(1, 0.01), traits != 0);
    }
}

static void what_was_given_up_is_measured_when_the_sibling_leaves(void)
{
    begin("sweep");
    core.busy_until_ms = 500;
    add(3000, (struct loop){0.5}, 0);
    collect(6);
    CHECK_INTEGER(right(0.5, 0.01), 3000);
    CHECK(NUMBER("SELECT count(*) FROM jobs WHERE sample_count >= 10") > 100);
}

static void the_probe_is_the_first_candidate_that_works(void)
{
    static const struct {
        double probes[PROBE_COUNT], unevenness[PROBE_COUNT];
        const char *chosen, *other, *reason;
    } cores[] = {
        {{6, 6, 4, 11.5}, {0, 0, 0, 0.2}, "zeroing idiom", "register moves", "would serve"},
        {{6, 4, 4, 6}, {0}, "zeroing idiom", "register moves", "too narrow"},
        {{4, 6, 4, 6}, {0}, "register moves", "zeroing idiom", "too narrow"},
    };
    TABLE_EACH(kind, cores) {
        begin("sweep");
        memcpy(core.probes, kind->probes, sizeof core.probes);
        memcpy(core.unevenness, kind->unevenness, sizeof core.unevenness);
        add(300, (struct loop){1}, 0);
        collect(6);
        CHECK_TEXT(chosen_probe(), kind->chosen);
        CHECK_CONTAINS(reason_of(kind->other), kind->reason);
        CHECK_INTEGER(right(1, 0.01), 300);
        CHECK(NUMBER("SELECT avg(sample_count) FROM jobs") < 5.2);
    }
}

static void an_uneven_probe_is_passed_over(void)
{
    begin("sweep");
    core.unevenness[PROBE_ZEROING] = 1;
    add(10, (struct loop){1}, 0);
    collect(6);
    CHECK_TEXT(chosen_probe(), "register moves");
    CHECK_CONTAINS(reason_of("zeroing idiom"), "uneven");
}

static void stretched_calibrations_lower_neither_results_nor_the_baseline(void)
{
    begin("sweep");
    core.slow_calibrations = 0.15;
    add(3000, (struct loop){1}, 0);
    collect(6);
    CHECK_INTEGER(right(1, 0.01), 3000);
    CHECK_NEAR(NUMBER("SELECT 1 / quiet_probe FROM runs"), 6, 0.1);
}

static void a_clock_that_changes_speed_is_followed(void)
{
    begin("sweep");
    core.clock_step = 0.08;
    add(1000, (struct loop){1}, 0);
    collect(6);
    CHECK_INTEGER(right(1, 0.01), 1000);
    CHECK(NUMBER("SELECT count(*) FROM samples WHERE rejected_reason = 'clock drift'") > 100);
}

static void samples_shrink_to_fit_between_another_process_s_turns(void)
{
    begin("sweep");
    core.wake_microseconds = 15;
    add(200, (struct loop){1}, 0);
    add(200, (struct loop){1}, JOB_NEEDS_PRECISION);
    collect(6);
    CHECK_INTEGER(right(1, 0.01), 400);

    CHECK_INTEGER(NUMBER("SELECT count(*) FROM samples WHERE context_switches AND "
                         "rejected_reason IS NOT 'context switch'"),
                  0);
}

static void the_faster_of_two_speeds_is_the_result(void)
{
    begin("sweep");
    add(500, (struct loop){1.333, 1.75, 0.4}, JOB_NEEDS_PRECISION);
    collect(6);
    CHECK_NEAR(right(1.333, 0.007), 500, 3);
}

static void a_broad_distribution_gives_its_median(void)
{
    static const char *const kinds[] = {"sweep", "measure"};
    TABLE_EACH(kind, kinds) {
        begin(*kind);
        add(200, (struct loop){10, .scatter = 0.1}, 0);
        collect(6);
        CHECK(right(10.5, 0.045) >= 195);
        CHECK_NEAR(NUMBER("SELECT avg(cycles) FROM jobs"), 10.5, 0.1);
    }
    begin("measure");
    add(50, (struct loop){1, 2, 0.15}, 0);
    collect(6);
    CHECK(right(2, 0.01) >= 48);
}

static void what_never_settles_says_so(void)
{
    begin("measure");
    add(1, (struct loop){10, .scatter = 3}, 0);
    collect(6);
    CHECK_CONTAINS(SQL("SELECT quality, reason FROM jobs"), "unstable|its samples did not settle");
}

static void add_amid_sound_jobs(struct loop loop)
{
    add(5, (struct loop){1}, 0);
    add(1, loop, 0);
    add(5, (struct loop){1}, 0);
}

static void only_a_fault_that_repeats_fails_its_job(void)
{
    /* With how often each may come and still pass. */
    static const struct loop faults[] = {
        {1, .faults = 4, .fault = OUTCOME_KILLED, .signal = SIGSEGV},
        {1, .faults = 4, .fault = OUTCOME_FAULTED, .signal = SIGILL, .signal_code = ILL_ILLOPN},
        {1, .faults = 4, .fault = OUTCOME_MEASURED}, /* with no samples */
        {1, .faults = 4, .fault = OUTCOME_REFUSED},
        {1, .faults = 1, .fault = OUTCOME_FAULTED, .signal = SIGPROF, .signal_code = SI_KERNEL}};
    TABLE_EACH(fault, faults) {
        for (struct loop loop = *fault; loop.faults <= fault->faults + 1; loop.faults++) {
            begin("sweep");
            add_amid_sound_jobs(loop);
            collect(6);
            CHECK_TEXT(SQL("SELECT id, state FROM jobs WHERE quality IS NOT 'good'"),
                       loop.faults > fault->faults ? "6|failed" : "");
        }
    }
}

static void what_comes_from_outside_never_fails_a_form(void)
{
    static const struct loop mishaps[] = {
        {1, .fault = OUTCOME_KILLED, .signal = SIGKILL},
        {1, .fault = OUTCOME_KILLED, .signal = SIGUSR1},
        {1, .fault = OUTCOME_FAULTED, .signal = SIGSEGV, .signal_code = SI_USER},
        {1, .fault = OUTCOME_NOT_STARTED}};
    TABLE_EACH(mishap, mishaps) {
        for (struct loop loop = *mishap; (loop.faults += 100) <= 200;) {
            begin("sweep");
            add_amid_sound_jobs(loop);
            CHECK_CONTAINS(try_to_collect(6), loop.faults > 100 ? "the measuring process" : "");
            CHECK_TEXT(SQL("SELECT state FROM jobs WHERE id = 6"),
                       loop.faults > 100 ? "pending" : "done");
            CHECK_TEXT(SQL("SELECT DISTINCT quality FROM jobs WHERE id < 6"), "good");
        }
    }
}

static void users_code_that_is_always_killed_holds_nothing_back(void)
{
    begin("measure");
    add_amid_sound_jobs(
        (struct loop){1, .faults = 1000, .fault = OUTCOME_KILLED, .signal = SIGKILL});
    collect(6);
    CHECK_TEXT(SQL("SELECT id, error FROM jobs WHERE quality IS NOT 'good'"),
               "6|killed by SIGKILL");
}

static void a_machine_that_refuses_every_job_fails_none(void)
{
    begin("sweep");
    add(1, (struct loop){1}, 0);
    collect(6);
    database = database_open(path, DATABASE_WRITE, &error);
    database_begin(database);
    add(10, (struct loop){1}, 0);
    core.refuses_all = true;
    CHECK_CONTAINS(try_to_collect(6), "even a harmless one cannot be set up: no memory");
    CHECK_TEXT(SQL("SELECT DISTINCT state FROM jobs WHERE id > 1"), "pending");
}

static void counters_that_another_program_holds_fail_no_job(void)
{
    for (int is_lasting = 0; is_lasting <= 1; is_lasting++) {
        begin("sweep");
        add(3, (struct loop){1}, 0);
        core.unread_samples = is_lasting ? 1000000 : 700;
        CHECK_CONTAINS(try_to_collect(6), is_lasting ? "another program holds the counters" : "");
        CHECK_TEXT(SQL("SELECT DISTINCT state, quality, attempts > 6 FROM jobs"),
                   is_lasting ? "pending||1" : "done|good|1");
    }
}

/* In runs of up to 40 alike, so that the core's power falls between them. */
static void add_jobs_of_every_width(int count)
{
    static const uint32_t widths[] = {0, 128, 256, 256, 512, 512, 512, 8192};
    for (int alike = 0; count > 0; count -= alike) {
        alike = 1 + (int)test_random((uint64_t)(count < 40 ? count : 40));
        uint32_t bits = widths[test_random(COUNT_OF(widths))];
        alike = bits > 512 ? 1 : alike;
        add(alike, (struct loop){0.5, .vector_bits = bits, .is_heavy = test_random(2)}, 0);
    }
}

static void no_job_is_measured_while_the_core_is_throttled(void)
{
    static const double throttles[] = {9, 20, 150, 500};
    TABLE_EACH(microseconds, throttles) {
        for (int variant = 0; variant < 3; variant++) {
            begin(variant == 1 ? "measure" : "sweep");
            core.throttle_microseconds = *microseconds;
            /* A wait for a sibling lets the core cool in the middle of a job. */
            core.quiet_ms = core.busy_ms = variant == 2 ? 10 : 0;
            add_jobs_of_every_width(1000);
            collect(6);
            CHECK_INTEGER(right(0.5, 0.01), 1000);
            CHECK_TEXT(
                SQL("SELECT count(*) FROM samples WHERE rejected_reason ISNULL AND cycles > 0.7"),
                "0");
        }
    }
}

static void a_core_that_never_throttles_pays_little_for_it(void)
{
    begin("sweep");
    add_jobs_of_every_width(5000);
    collect(6);
    CHECK_THAT(core.wide_ticks < 0.03 * core.now, "%.3f", core.wide_ticks / core.now);
    begin("sweep");
    add(100, (struct loop){0.5, .vector_bits = 128}, 0);
    collect(6);
    CHECK(core.wide_ticks == 0);
}

/* Full speed for 12 us, then a quarter of it until 100 us. */
static double run_with_late_throttle(const void *start)
{
    double microseconds = (core.now - *(const double *)start) / TICKS_PER_MICROSECOND;
    return run_cycles(microseconds > 12 && microseconds < 100 ? 40000 : 10000, 1);
}

static void a_cold_core_s_first_fast_reading_is_not_believed(void)
{
    core = six_wide;
    struct warmth warmth = {0};
    for (int round = 0; round < 2; round++) {
        pass_time(TICKS_PER_MILLISECOND);
        double start = core.now;
        CHECK(warmth_ensure(&warmth, run_with_late_throttle, &start));
        double microseconds = (core.now - start) / TICKS_PER_MICROSECOND;
        CHECK_THAT(microseconds > 100 && (microseconds > 500) == (round == 0), "%.0f",
                   microseconds);
        CHECK(!warmth_ensure(&warmth, run_with_late_throttle, &start));
    }
}

static void every_job_is_padded_where_the_cpu_needs_it(void)
{
    begin("sweep");
    core.has_jump_erratum = true;
    add(100, (struct loop){0.5}, 0);
    collect(6);
    CHECK_INTEGER(right(0.5, 0.01), 100);
}

static struct pace first_pace, last_pace;

static const char *open_nothing(const struct meter_request *request, const struct harness *harness)
{
    (void)request;
    (void)harness;
    return NULL;
}

static void note_pace(const struct harness *harness, struct timing *timing, struct sample *sample)
{
    (void)harness;
    first_pace = first_pace.long_iterations ? first_pace : timing->pace;
    last_pace = timing->pace;
    sample->cycles = 1;
}

/* The counter reader listens for lasting misses then, which one iteration would not show. */
static void the_first_reading_of_counters_has_the_full_length(void)
{
    static struct runner_reply reply;
    core = six_wide;
    struct sampler sampler = {&(struct meter){.open = open_nothing, .read = note_pace},
                              &(struct patience){0}};
    sampler_run(&sampler, &(struct harness){.code.unroll = 1},
                &(struct runner_request){.quiet_probe = NAN}, &reply);
    CHECK(last_pace.long_iterations > 2);
    CHECK_INTEGER(first_pace.short_iterations, last_pace.short_iterations);
    CHECK_INTEGER(first_pace.long_iterations, last_pace.long_iterations);
}

const struct test tests[] = {
    TEST(a_quiet_core_takes_five_samples_a_job_and_few_processes),
    TEST(users_code_and_jobs_that_must_settle_have_their_own_processes),
    TEST(bursts_of_a_sibling_are_waited_out),
    TEST(a_sibling_that_never_rests_is_known_from_the_width),
    TEST(a_sibling_that_never_rests_is_known_from_an_earlier_run),
    TEST(a_job_that_must_settle_waits_longer),
    TEST(what_was_given_up_is_measured_when_the_sibling_leaves),
    TEST(the_probe_is_the_first_candidate_that_works),
    TEST(an_uneven_probe_is_passed_over),
    TEST(stretched_calibrations_lower_neither_results_nor_the_baseline),
    TEST(a_clock_that_changes_speed_is_followed),
    TEST(samples_shrink_to_fit_between_another_process_s_turns),
    TEST(the_faster_of_two_speeds_is_the_result),
    TEST(a_broad_distribution_gives_its_median),
    TEST(what_never_settles_says_so),
    TEST(only_a_fault_that_repeats_fails_its_job),
    TEST(what_comes_from_outside_never_fails_a_form),
    TEST(users_code_that_is_always_killed_holds_nothing_back),
    TEST(a_machine_that_refuses_every_job_fails_none),
    TEST(counters_that_another_program_holds_fail_no_job),
    TEST(no_job_is_measured_while_the_core_is_throttled),
    TEST(a_core_that_never_throttles_pays_little_for_it),
    TEST(a_cold_core_s_first_fast_reading_is_not_believed),
    TEST(every_job_is_padded_where_the_cpu_needs_it),
    TEST(the_first_reading_of_counters_has_the_full_length),
    {0},
};
