/* `opsweep exegesis` in its measuring modes. */
#include "reports/exegesis/benchmark.h"
#include "tests/harness/results.h"

#include <limits.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#define EXEGESIS(...) read_output(EXPECT(0, "exegesis", __VA_ARGS__))

static benchmarks list;

/* The first benchmark. The list lasts until the next call. */
static const struct benchmark *read_output(const struct program *program)
{
    struct error error;
    benchmarks_free(&list);
    REQUIRE(benchmarks_parse(&list, buffer_bytes(&program->output), "output", &error));
    return list.items;
}

static double value_of(const struct benchmark *benchmark, const char *key)
{
    const struct benchmark_measurement *measurement = benchmark_find(benchmark, key);
    return measurement ? measurement->value : NAN;
}

static void opcodes_are_measured_in_the_order_given(void)
{
    const struct benchmark *first =
        EXEGESIS("-mode=latency", "--opcode-name", "IMUL64rr,HLT,ADD64rr", "-mcpu=skylake");
    REQUIRE(list.count == 3);
    CHECK_CONTAINS(first->instructions.items[0], "IMUL64rr R");
    CHECK_TEXT(buffer_text(&first->cpu), "skylake");
    CHECK_NEAR(value_of(first, "latency"), 4, 2.5);
    CHECK_TEXT(buffer_text(&first[1].error), "privileged");
    CHECK_NEAR(value_of(&first[2], "latency"), 1, 0.6);
    first = EXEGESIS("--mode", "inverse_throughput", "-opcode-name=CMOV64rr",
                     "-max-configs-per-opcode=3", "-benchmark-repeat-count=2");
    CHECK(list.count == 3 && value_of(first, "inverse_throughput") < 4);
    first = EXEGESIS("-mode=uops", "-opcode-name=IMUL64rr", "-mcpu=znver3");
    CHECK(first->mode == BENCHMARK_UOPS);
    CHECK(first->error.size > 0 || value_of(first, BENCHMARK_UOPS_KEY) >= 1);
    CHECK(access("opsweep.db", F_OK) != 0);
}

static void a_link_is_the_same_command(void)
{
    REQUIRE(symlink(OPSWEEP_PROGRAM, "llvm-exegesis") == 0);
    char cpu[40];
    snprintf(cpu, sizeof cpu, "-benchmark-process-cpu=%d", sched_getcpu());
    const char *command[] = {"./llvm-exegesis",
                             "-mode=latency",
                             "-snippets-file=-",
                             "-execution-mode=subprocess",
                             "-mtriple=x86_64-unknown-unknown",
                             cpu,
                             NULL};
    const struct benchmark *one = read_output(
        test_run(command, "# LLVM-EXEGESIS-DEFREG RAX 1\nimulq %rax, %rax\naddq $-8, %rax\n"));
    REQUIRE(one->instructions.count == 2 && one->measurements.count == 1);
    CHECK_TEXT(one->instructions.items[1], "ADD64ri8 RAX RAX i_0x-8");
    CHECK_NEAR(one->measurements.items->per_snippet, 2 * value_of(one, "latency"), 0.001);
    const struct program *crash = test_run(command, "movq 0, %rax\n");
    CHECK_INTEGER(crash->exit_status, 0);
    CHECK_CONTAINS(buffer_text(&read_output(crash)->error), "SIGSEGV");
    CHECK_CONTAINS(ERRORS(test_run(command, "nop\nnonsense\n")), "stdin:2");
}

static void loops_have_the_size_asked_for(void)
{
    test_write_file("a.s", "imulq %rax, %rax\n");
    static const char *const subjects[] = {"-snippets-file=a.s", "-opcode-name=IMUL64rr"};
    TABLE_EACH(subject, subjects) {
        const struct benchmark *one = EXEGESIS("-mode=latency", *subject, "-loop-body-size=1200");
        CHECK_NEAR(one->min_instructions, 1210, 10);
        CHECK_NEAR(value_of(one, "latency"), 4, 2.5);
        one = EXEGESIS("-mode=latency", *subject, "-repetition-mode=duplicate",
                       "-num-repetitions=3000");
        CHECK_NEAR(one->min_instructions, 3010, 10);
    }
}

static void early_phases_run_nothing(void)
{
    test_write_file("a.s", "ud2\n");
    const struct benchmark *one =
        EXEGESIS("-mode=latency", "-snippets-file=a.s", "-benchmark-phase=assemble-measured-code");
    CHECK_TEXT(buffer_text(&one->error), "actual measurements skipped.");
    CHECK_INTEGER(one->code.size, 2);
    one = EXEGESIS("-mode=inverse_throughput", "-opcode-index=-1",
                   "-benchmark-phase=prepare-snippet");
    CHECK(list.count > 1000 && one->code.size == 0 && one->measurements.count == 0);
}

/* Runs alternate between two loop sizes. The first reads 4, 1, 2 and the second always 9. */
static void repeats_are_aggregated(void)
{
    static const struct {
        const char *name;
        double value;
    } cases[] = {{"min", 1}, {"max", 4}, {"mean", 7.0 / 3}, {"median", 2}, {"min-variance", 4}};
    struct error error;
    struct database *database = database_open("a.db", DATABASE_CREATE, &error);
    CHECK_TEXT(test_sql("a.db",
                        "INSERT INTO runs (kind, uarch, cpu_model, cpu_signature, meter, version) "
                        "SELECT 'sweep', '', '', '', '', '' FROM json_each('[1,2,3,4,5,6]');"
                        "INSERT INTO forms (run_id, form) SELECT id, 'nop' FROM runs ORDER BY id;"
                        "INSERT INTO form_results (form_id, throughput) "
                        "SELECT key + 1, value FROM json_each('[4,9,1,9,2,9]');"
                        "INSERT INTO form_throughputs (form_id, data, cycles, spread, quality) "
                        "SELECT id, 'ordinary', 1, id, 'good' FROM forms"),
               "");
    TABLE_EACH(one, cases) {
        database_begin(database);
        database_execute(database, "exegesis/aggregate",
                         VALUES("inverse_throughput", one->name, 2));
        struct query *row =
            database_query_text(database, "SELECT throughput FROM summary WHERE run_id = 6");
        while (query_next(row))
            CHECK_NEAR(query_real(row, 0), one->value, 1e-9);
        CHECK(database_check(database, &error));
        database_rollback(database);
    }
    database_close(database);
}

static void what_cannot_be_honoured_is_refused_by_name(void)
{
    static const char *const flags[][2] = {
        {"-mtriple=aarch64-linux-gnu", "--mtriple"},
        {"-opcode-index=17", "give one of"},
        {"-opcode-index=-1", "give one of"},
        {"-repetition-mode=often", "--repetition-mode"},
        {"-validation-counter=luck", "--validation-counter"},
        {"-benchmark-repeat-count=0", "--benchmark-repeat-count"},
        {"-no-such-flag", "-no-such-flag"},
    };
    TABLE_EACH(flag, flags)
        CHECK_CONTAINS(
            ERRORS(EXPECT(2, "exegesis", "-mode=latency", "-opcode-name=ADD64rr", (*flag)[0])),
            (*flag)[1]);
    CHECK_CONTAINS(ERRORS(EXPECT(1, "exegesis", "-mode=latency", "-opcode-name=ADD65rr",
                                 "-benchmarks-file=none.yaml")),
                   "`ADD65rr`");
    CHECK(access("none.yaml", F_OK) != 0);
}

/* Which of the two happens depends on the machine. */
static void counters_are_read_or_refused(void)
{
    const struct program *program = OPSWEEP("exegesis", "-mode=latency", "-opcode-name=ADD64rr",
                                            "-validation-counter=instructions-retired");
    if (program->exit_status == 0)
        CHECK_CONTAINS(OUTPUT(program), "validation_counters: {instructions-retired: ");
    else
        CHECK_CONTAINS(ERRORS(program), "--validation-counter=instructions-retired cannot be");
    program =
        OPSWEEP("exegesis", "-mode=latency", "-opcode-name=ADD64rr", "-x86-lbr-sample-period=521");
    if (program->exit_status == 0)
        CHECK_CONTAINS(OUTPUT(program), "ADD64rr");
    else
        CHECK_CONTAINS(ERRORS(program), "--x86-lbr-sample-period cannot be");
}

static void the_other_flags_of_llvm_22_are_taken(void)
{
    static const char *const flags[] = {"--use-dummy-perf-counters",
                                        "--x86-disable-upper-sse-registers", "--mattr=+avx2",
                                        "--analysis-numpoints=1"};
    TABLE_EACH(flag, flags) {
        const struct program *program =
            EXPECT(0, "exegesis", "-mode=latency", "-opcode-name=ADD64rr",
                   "-ignore-invalid-sched-class", *flag);
        CHECK_CONTAINS(OUTPUT(program), "key: latency");
        CHECK_THAT(memmem(ERRORS(program), program->errors.size, *flag, strcspn(*flag, "=")) !=
                       NULL,
                   "%s goes unmentioned", *flag);
    }
    EXPECT(0, "exegesis", "-mode=uops", "-opcode-name=ADD64rr", "-repetition-mode=duplicate",
           "-loop-body-size=50", "-benchmark-phase=prepare-snippet");
    EXPECT(0, "exegesis", "-mode=latency", "-opcode-name=ADD64rr", "-repetition-mode=duplicate",
           "-min-instructions=5000000", "-benchmark-phase=prepare-snippet");
    test_write_file("a.s",
                    "# LLVM-EXEGESIS-DEFREG RIP 0\n# LLVM-EXEGESIS-LIVEIN SSP\nimulq %rax, %rax\n");
    const struct program *program =
        EXPECT(0, "exegesis", "-mode=latency", "-snippets-file=a.s",
               "-benchmark-repeat-count=5000000", "-dump-object-to-disk=a.o");
    CHECK_CONTAINS(OUTPUT(program), "key: latency");
    CHECK_CONTAINS(ERRORS(program), "of 5000000 repeats");
    CHECK_CONTAINS(OUTPUT(test_run((const char *[]){"objdump", "-d", "a.o", NULL}, "")),
                   "48 0f af c0");
}

static void an_index_is_that_of_the_llvm_in_use(void)
{
    const char *folder = results_llvm_folders()->items[0];
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%s/llvm-mc", folder);
    const char *mark =
        strstr(OUTPUT(test_run((const char *[]){text, "-show-inst", "-triple=x86_64", NULL},
                               "imull %eax, %ebx")),
               "<MCInst #");
    REQUIRE(mark != NULL);
    snprintf(text, sizeof text, "-opcode-index=%ld", strtol(strchr(mark, '#') + 1, NULL, 10));
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "exegesis", "-mode=latency", text, "-llvm-bin", folder)),
                   "IMUL32rr");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "exegesis", "-mode=latency", "-opcode-index=1")),
                   "no form the opcode 1");
}

static void no_output_replaces_an_input(void)
{
    test_write_file("a.s", "nop\n");
    EXPECT(1, "exegesis", "-mode=latency", "-snippets-file=a.s", "-benchmarks-file=./a.s");
    EXPECT(0, "exegesis", "-mode=latency", "-snippets-file=a.s", "-benchmarks-file=a.yaml");
    EXPECT(1, "exegesis", "-mode=analysis", "-benchmarks-file=a.yaml",
           "-analysis-clusters-output-file=a.yaml");
    EXPECT(1, "exegesis", "-mode=analysis", "-benchmarks-file=a.yaml",
           "-analysis-inconsistencies-output-file=./a.yaml");
    EXPECT(0, "exegesis", "-mode=analysis", "-benchmarks-file=a.yaml");
}

const struct test tests[] = {
    TEST(opcodes_are_measured_in_the_order_given),
    TEST(a_link_is_the_same_command),
    TEST(loops_have_the_size_asked_for),
    TEST(early_phases_run_nothing),
    TEST(repeats_are_aggregated),
    TEST(what_cannot_be_honoured_is_refused_by_name),
    TEST(counters_are_read_or_refused),
    TEST(the_other_flags_of_llvm_22_are_taken),
    TEST(an_index_is_that_of_the_llvm_in_use),
    TEST(no_output_replaces_an_input),
    {0},
};
