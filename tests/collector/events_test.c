/* The real kernel's software and breakpoint events, through the runner and into the views. */
#include "collector/collector.h"
#include "collector/host.h"
#include "collector/meter_events.h"
#include "collector/perf/event_list.h"
#include "collector/perf/group.h"
#include "isa/x86/state.h"
#include "tests/harness/test.h"

#include <linux/hw_breakpoint.h>
#include <unistd.h>

#define A "mem:0x20000000/4:w"
#define B "mem:0x20000008/4:w"
#define LOOP_START "mem:0x70100400:x"
#define FILE_NAME "events.db"
#define SQL(...) test_sql(FILE_NAME, __VA_ARGS__)

enum {
    DATA_ADDRESS = 0x20000000,
    UNROLL = 4,
    COPIES = 2,
};

/* mov [rbx], eax three times, and mov [rbx+8], eax once. */
static const uint8_t stores[] = {0x89, 0x03, 0x89, 0x03, 0x89, 0x03, 0x89, 0x43, 0x08};

static core_groups groups;
static struct core_share share;
static struct meter_choice meter;
static struct error error;

static bool kernel_counts(uint32_t type)
{
    struct counter counter = {.type = type};
    if (type == PERF_TYPE_BREAKPOINT)
        counter = (struct counter){.type = type,
                                   .config1 = DATA_ADDRESS,
                                   .config2 = 4,
                                   .breakpoint_type = HW_BREAKPOINT_W};
    bool counts = counter_group_try(&counter, COUNTER_BIT(0)) == 0;
    if (!counts)
        test_skip("this kernel or user has no such events");
    REQUIRE(groups.count > 0 || cores_find(NULL, &groups, &error));
    return counts;
}

static bool choose_clock(const char *events)
{
    text_list names = {0};
    event_list_split(&names, events);
    bool ok = meter_choose(&meter, "clock", &names, &groups.items[0], &error);
    text_list_free(&names);
    return CHECK_THAT(ok, "%s", error.message);
}

static void add_job(struct database *database, uint32_t instructions, uint32_t traits)
{
    struct machine_state registers;
    struct buffer state = {0};
    state_init(&registers);
    registers.gprs[3] = DATA_ADDRESS;
    buffer_append(&state, &registers, sizeof registers);
    state_append_region(&state, DATA_ADDRESS, 64, (struct bytes){(const uint8_t *)"", 1});
    job_add(database, &(struct job){.run_id = 1,
                                    .form_id = 1,
                                    .kind = "throughput",
                                    .label = "stores",
                                    .copies = COPIES,
                                    .code = {.state = buffer_bytes(&state),
                                             .body = {stores, sizeof stores},
                                             .unroll = UNROLL,
                                             .loop_register = 1,
                                             .body_instructions = instructions,
                                             .traits = traits}});
    buffer_free(&state);
}

/* Job 1 has the traits, and job 2 has none. */
static void collect(uint32_t instructions, uint32_t traits)
{
    struct database *database = database_open(FILE_NAME, DATABASE_CREATE, &error);
    struct host host;
    host_read(&host);
    struct run_record run = host_describe_run(&host, &groups.items[0].cpu, &meter);
    run.kind = "sweep";
    database_begin(database);
    run_add(database, &run);
    run_add_form(database, &(struct form_record){.run_id = 1, .name = "stores"});
    add_job(database, instructions, traits);
    add_job(database, instructions, 0);
    const atomic_bool never = false;
    struct collection collection = {
        .run_id = 1, .meter = &meter, .share = &share, .is_interrupted = &never};
    bool ok = database_commit(database, &error) &&
              meter_record_events(&meter, database, 1, &error) &&
              collector_run(database, &collection, &error);
    CHECK_THAT(ok, "%s", error.message);
    database_close(database);
}

static void the_clock_meter_counts_the_users_events_exactly(void)
{
    if (!kernel_counts(PERF_TYPE_BREAKPOINT) ||
        !choose_clock(A "," B "," LOOP_START ",faults,task-clock,cs"))
        return;
    collect(4, 0);
    CHECK_TEXT(SQL("SELECT event, value FROM job_counts WHERE job_id = 1 AND role = 'user' "
                   "AND event GLOB 'mem:*' OR job_id = 2 AND event = 'faults' ORDER BY event"),
               "faults|0.0\n" A "|1.5\n" B "|0.5\n" LOOP_START "|0.125");
    CHECK_TEXT(SQL("SELECT DISTINCT value FROM counts WHERE event = '" A "'"), "3.0");
    CHECK_TEXT(SQL("SELECT identity FROM job_counts WHERE job_id = 1 AND event = 'cs'"),
               "context-switches");
    CHECK_TEXT(SQL("SELECT count(*) FROM counts WHERE event = 'cs' AND value != 0 "
                   "AND rejected_reason IS NULL"),
               "0");
    /* Neither the cycles nor the nanoseconds include a trap. */
    CHECK(SQL_NUMBER(FILE_NAME, "SELECT cycles FROM jobs") < 100);
    CHECK_NEAR(SQL_NUMBER(FILE_NAME, "SELECT value FROM job_counts WHERE event = 'task-clock'"), 0,
               100);
}

static void more_breakpoints_than_registers_are_refused(void)
{
    if (!kernel_counts(PERF_TYPE_BREAKPOINT))
        return;
    const struct program *sweep =
        OPSWEEP("sweep", "--events", "mem:4096,mem:4104,mem:4112,mem:4120,mem:4128");
    CHECK_INTEGER(sweep->exit_status, 1);
    CHECK_CONTAINS(buffer_text(&sweep->errors), "too few debug registers");
}

static void add_event(const char *name, struct event_use use)
{
    struct event event;
    REQUIRE(event_parse(&event, name, EVENT_FROM_USER, &(struct event_target){0}, &error));
    REQUIRE(counter_plan_add(&meter.plan, &event, &use, &error));
}

/* The counter meter, with stand-ins for the events that need a PMU. */
static void use_stand_ins(void)
{
    meter = (struct meter_choice){.name = "counters", .request.kind = METER_COUNTERS};
    add_event("task-clock", (struct event_use){ROLE_CYCLES, DUTY_CYCLES});
    add_event("minor-faults", (struct event_use){ROLE_VALIDATION, DUTY_INSTRUCTIONS});
    add_event("major-faults", (struct event_use){ROLE_VALIDATION, DUTY_CACHE_MISSES});
    add_event(A, (struct event_use){ROLE_UOPS});
    add_event(B, (struct event_use){ROLE_PORT, .port = "p0"});
    add_event(A, (struct event_use){ROLE_PORT, .port = "p23"});
    add_event(B, (struct event_use){ROLE_PORT, .port = "p23", .adds_to_last = true});
    REQUIRE(counter_plan_pack(&meter.plan, &error));
    meter.request.counters = meter.plan.request;
}

static void ports_are_summed_and_take_the_place_of_inferred_ones(void)
{
    if (!kernel_counts(PERF_TYPE_BREAKPOINT))
        return;
    use_stand_ins();
    collect(0, JOB_COUNTS_PORTS);
    CHECK_TEXT(SQL("SELECT job_id, event, role, port, value FROM job_counts ORDER BY port"),
               "1|" A "|uops||1.5\n1|" B "|port|p0|0.5\n1|" A " + " B "|port|p23|2.0");
    CHECK_TEXT(SQL("SELECT count(*) = sum(event = 'major-faults') * 2 FROM counts "
                   "WHERE event IN ('cycles', 'major-faults')"),
               "1");
    CHECK_TEXT(SQL("UPDATE snippets SET body_instructions = %d WHERE job_id = 1", COPIES), "");
    CHECK_TEXT(SQL("INSERT INTO form_throughputs (form_id, data, cycles, quality, job_id) "
                   "VALUES (1, 'ordinary', 1, 'good', 1);"
                   "INSERT INTO port_sets (id, run_id, ports, size, blocker) "
                   "VALUES (1, 1, 'p35', 2, ''), (2, 1, 'FP0', 1, '');"
                   "INSERT INTO port_set_members VALUES (1, 'p3', 'p23'), (1, 'p5', NULL), (2, "
                   "'FP0', NULL);"
                   "INSERT INTO form_port_sets (form_id, set_id, uops, cycles) "
                   "VALUES (1, 1, 1, 1), (1, 2, 1, 1);"
                   "SELECT port, uops, method FROM port_pressure ORDER BY port"),
               "FP0|1.0|inferred\np0|0.5|counted\np23|2.0|counted\np5|0.5|inferred");
    /* With helpers in every job, nothing is counted for the form alone. */
    CHECK_TEXT(SQL("UPDATE snippets SET body_instructions = %d;"
                   "SELECT port, method FROM port_pressure ORDER BY port",
                   2 * COPIES),
               "FP0|inferred\np3|inferred\np5|inferred");
}

static void a_wrong_instruction_count_rejects_every_sample(void)
{
    if (!kernel_counts(PERF_TYPE_BREAKPOINT))
        return;
    use_stand_ins();
    collect(4, 0);
    CHECK_TEXT(SQL("SELECT DISTINCT rejected_reason FROM counts "
                   "WHERE rejected_reason IS NULL OR rejected_reason GLOB 'instruction*'"),
               "instruction count");
    CHECK_TEXT(SQL("SELECT DISTINCT quality FROM jobs"), "unstable");
}

static void a_run_keeps_the_events_that_it_began_with(void)
{
    if (!kernel_counts(PERF_TYPE_SOFTWARE) || !choose_clock("task-clock,faults"))
        return;
    collect(4, 0);
    struct database *database = database_open(FILE_NAME, DATABASE_WRITE, &error);
    CHECK(choose_clock("faults,task-clock") && meter_record_events(&meter, database, 1, &error));
    CHECK(choose_clock("faults,cpu-clock") && !meter_record_events(&meter, database, 1, &error));
    CHECK_CONTAINS(error.message, "began with other events");
    database_close(database);
}

static void a_run_without_events_stores_no_counts(void)
{
    kernel_counts(PERF_TYPE_SOFTWARE);
    choose_clock("");
    collect(4, JOB_COUNTS_PORTS);
    CHECK_TEXT(SQL("SELECT count(*) FROM sample_counts"), "0");
    CHECK_TEXT(SQL("SELECT DISTINCT state FROM jobs"), "done");
}

static void sweep_and_collect_read_the_runs_events(void)
{
    if (!kernel_counts(PERF_TYPE_SOFTWARE))
        return;
    CHECK_INTEGER(OPSWEEP("sweep", "--db", FILE_NAME, "--filter", "not r64", "--modes",
                          "throughput", "--meter", "clock", "--events", "faults")
                      ->exit_status,
                  0);
    CHECK_INTEGER(OPSWEEP("plan", "--db", FILE_NAME, "--filter", "neg r64", "--modes", "throughput",
                          "--events", "software/config=2,config1=0/")
                      ->exit_status,
                  0);
    CHECK_INTEGER(OPSWEEP("collect", "--db", FILE_NAME)->exit_status, 0);
    CHECK_TEXT(SQL("SELECT DISTINCT event, identity, value FROM job_counts WHERE role = 'user' "
                   "ORDER BY 1"),
               "faults|page-faults|0.0\nsoftware/config=2,config1=0/|page-faults|0.0");
}

/* Which of the two happens depends on the machine. */
static void a_hardware_meter_measures_or_refuses_before_making_a_file(void)
{
    static const char *const meters[] = {"counters", "lbr"};
    TABLE_EACH(name, meters) {
        const struct program *sweep = OPSWEEP("sweep", "--db", *name, "--meter", *name, "--filter",
                                              "imul r64, r64", "--modes", "latency");
        if (sweep->exit_status == 0) {
            CHECK_NEAR(SQL_NUMBER(*name, "SELECT max(latency_max) FROM summary"), 4, 2.5);
        } else {
            CHECK(sweep->exit_status == 1 && access(*name, F_OK) != 0);
            CHECK_CONTAINS(buffer_text(&sweep->errors), "--meter clock works anywhere");
        }
    }
}

static void the_events_command_shows_the_resolution(void)
{
    const struct program *events =
        OPSWEEP("events", "--format", "csv", "cpu-cycles,cpu/cpu-cycles/", "faults");
    CHECK_INTEGER(events->exit_status, 0);
    CHECK_CONTAINS(buffer_text(&events->output), "\ncpu-cycles,user,,cycles,");
    CHECK_CONTAINS(buffer_text(&events->output), "\ncpu/cpu-cycles/,user,,cycles,");
    CHECK_CONTAINS(buffer_text(&events->output), "\nfaults,user,,page-faults,software,1,0x2,");
    events = OPSWEEP("events", "cycels");
    CHECK_INTEGER(events->exit_status, 1);
    CHECK_CONTAINS(buffer_text(&events->errors), "cannot resolve `cycels`");

    test_write_file("own.ini", "[mine]\ncpus = *\nport.X01 = r11 + r12\n");
    setenv("OPSWEEP_COUNTERS", "own.ini", 1);
    CHECK_CONTAINS(buffer_text(&OPSWEEP("events", "--format", "csv")->output), "\nr12,port,X01,");
    unsetenv("OPSWEEP_COUNTERS");
}

const struct test tests[] = {TEST(the_clock_meter_counts_the_users_events_exactly),
                             TEST(more_breakpoints_than_registers_are_refused),
                             TEST(ports_are_summed_and_take_the_place_of_inferred_ones),
                             TEST(a_wrong_instruction_count_rejects_every_sample),
                             TEST(a_run_keeps_the_events_that_it_began_with),
                             TEST(a_run_without_events_stores_no_counts),
                             TEST(sweep_and_collect_read_the_runs_events),
                             TEST(a_hardware_meter_measures_or_refuses_before_making_a_file),
                             TEST(the_events_command_shows_the_resolution),
                             {0}};
