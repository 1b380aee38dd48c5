/* llvm-exegesis's files: reading, writing, importing and analysing them. */
#include "reports/exegesis/benchmark.h"
#include "reports/exegesis/clusters.h"
#include "tests/harness/parsers.h"
#include "tests/harness/results.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#define HEAD(mode, instructions, cpu)                                                              \
    "---\nmode: " mode "\nkey:\n  instructions: [" instructions "]\n  config: ''\ncpu_name: " cpu  \
    "\nllvm_triple: x86_64-pc-linux-gnu\nmin_instructions: 10000\n"
#define LATENCY(instruction, value, code)                                                          \
    HEAD("latency", "'" instruction "'", "znver3")                                                 \
    "measurements:\n  - { key: latency, value: " value " }\nerror: ''\nassembled_snippet: '" code  \
    "'\n...\n"
#define ANALYSE(...) EXPECT(0, "exegesis", "-mode=analysis", "-benchmarks-file=a.yaml", __VA_ARGS__)
#define PAGE "-analysis-inconsistencies-output-file=-"

static const char oldest[] = "# A comment\n---\nkey: {opcode_name: VZEROALL, mode: uops}\n"
                             "cpu_name: haswell\nnum_repetitions: 500\nmeasurements:\n"
                             "  - { key: '3', value: 1.5, debug_string: HWPort0 }\n"
                             "  - { key: NumMicroOps, value: 20 }\n---\n...\n";

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static bool parse(benchmarks *list, const char *text, struct error *error)
{
    benchmarks_free(list);
    return benchmarks_parse(list, (struct bytes){(const uint8_t *)text, strlen(text)}, "f", error);
}

static void old_and_new_names_are_read(void)
{
    benchmarks list = {0};
    struct error error;
    REQUIRE(parse(&list, oldest, &error) && list.count == 1);
    CHECK(list.items->mode == BENCHMARK_UOPS && list.items->min_instructions == 500);
    CHECK_TEXT(list.items->instructions.items[0], "VZEROALL");
    CHECK_NEAR(benchmark_find(list.items, "HWPort0")->value, 1.5, 0);
    REQUIRE(parse(&list,
                  "\xef\xbb\xbf---\r\nMODE: Latency\r\n\r\nkey:\r\n  instructions: [A, B]\r\n"
                  "cpu_name: x\r\nmin_instructions: 7\r\nmeasurements:\r\n- {key: latency, "
                  "value: 2, validation_counters: {instructions-retired: 5}}",
                  &error));
    CHECK_INTEGER(list.items->min_instructions, 7);
    CHECK_NEAR(benchmark_find(list.items, "latency")->per_snippet, 4, 0);
    benchmarks_free(&list);
}

static void bad_files_name_the_line_and_the_cause(void)
{
    static const char *const cases[][2] = {
        {"", "f holds no benchmark"},
        {"form,cycles\n", "f:1: expected one of llvm-exegesis's benchmarks"},
        {"a: [\n", "this is not valid YAML"},
        {"\xff\xff", "is not YAML text"},
        {"a: &x 1\nb: *x\n", "f:2: llvm-exegesis's files have no aliases"},
        {"[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]", "nesting"},
        {HEAD("speed", "A", "x"), "not `speed`"},
        {HEAD("uops", "", "x"), "no `key.instructions`"},
        {HEAD("uops", "A", "x"), "cut short"},
        {LATENCY("A", "fast", ""), "f:10: `value` should be a number from 0 up, not `fast`"},
        {LATENCY("A", "nan", ""), "should be a number"},
        {LATENCY("A", "1", "48F"), "`assembled_snippet`"},
    };
    benchmarks list = {0};
    TABLE_EACH(one, cases) {
        struct error error = {""};
        CHECK(!parse(&list, (*one)[0], &error));
        CHECK_CONTAINS(error.message, (*one)[1]);
    }
    benchmarks_free(&list);
}

static void whatever_is_read_can_be_written_and_read_again(void)
{
    size_t accepted = 0;
    for (int i = 0; i < 4000; i++) {
        char *text = text_duplicate(i % 2 ? oldest : LATENCY("ADD32rr EAX EAX EBX", "1.5", "01D8"));
        size_t size = strlen(text);
        for (uint64_t edits = 1 + test_random(3); edits > 0; edits--)
            text[test_random(size)] = text[test_random(size)];
        accepted += parse_benchmarks((struct bytes){(uint8_t *)text, size});
        free(text);
    }
    CHECK_THAT(accepted > 100 && accepted < 3900, "%zu accepted", accepted);
}

/* Gives each point's cluster as a digit, as a letter if it is unstable, or as a dot for noise. */
static const char *cluster(const double *values, const char *kinds, struct cluster_rules rules)
{
    static char text[16];
    struct cluster_point points[sizeof text];
    size_t count = strlen(kinds);
    for (size_t i = 0; i < count; i++)
        points[i] = (struct cluster_point){&values[i], (size_t)(kinds[i] - '0')};
    clusters_assign(points, count, 1, &rules);
    for (size_t i = 0; i < count; i++)
        text[i] =
            (points[i].is_unstable ? ".abcdefg" : ".0123456")[points[i].cluster - CLUSTER_NOISE];
    text[count] = 0;
    return text;
}

static void clusters_follow_density_or_kinds(void)
{
    const double values[] = {1, 1.08, 1.16, 5, 3, 3.05, 3.1};
    CHECK_TEXT(cluster(values, "0123456", (struct cluster_rules){false, 0.1, 3}), "000.111");
    CHECK_TEXT(cluster(values, "0123456", (struct cluster_rules){false, 0.1, 1}), "0001222");
    CHECK_TEXT(cluster(values, "0123406", (struct cluster_rules){false, 0.1, 3}), "a11.2a2");
    CHECK_TEXT(cluster(values, "0001222", (struct cluster_rules){true, 0.1, 3}), "aaa1222");
}

static const char *export_file(const char *llvm, const char *mode)
{
    return ERRORS(EXPECT(0, "export", "--to", "exegesis", "--mode", mode, "--llvm-bin", llvm, "-o",
                         "a.yaml"));
}

/* It exits with 0 on files that it refuses, so only its reports tell. */
static void check_real_analysis(const char *llvm, const char *mode, const char *const *parts)
{
    size_t count = strtoul(export_file(llvm, mode), NULL, 10);
    char tool[PATH_MAX];
    snprintf(tool, sizeof tool, "%s/llvm-exegesis", llvm);
    const char *command[] = {tool,
                             "--mode=analysis",
                             "--benchmarks-file=a.yaml",
                             "--analysis-clustering=naive",
                             "--analysis-numpoints=1",
                             "--analysis-clusters-output-file=-",
                             NULL};
    const struct program *program = test_run(command, "");
    text_list lines = {0};
    text_list_split(&lines, OUTPUT(program), "\n");
    size_t rows = 0;
    ARRAY_EACH(line, &lines)
        rows += strspn(*line, "0123456789") > 0;
    text_list_free(&lines);
    CHECK_THAT(count >= 5 && rows == count, "%s, %s: %zu rows of %zu: %s", llvm, mode, rows, count,
               ERRORS(program));
    CHECK_CONTAINS(OUTPUT(program), parts[0]);
    CHECK_CONTAINS(OUTPUT(program), parts[1]);
    command[5] = PAGE;
    program = test_run(command, "");
    CHECK_CONTAINS(OUTPUT(program), parts[2]);
    CHECK_THAT(!strstr(OUTPUT(program), "POPCNT64rr"), "%s, %s: it agrees with the model", llvm,
               mode);
}

static void the_real_tool_analyses_our_files(void)
{
    results_create("opsweep.db");
    CHECK_TEXT(test_sql("opsweep.db", "UPDATE form_results SET uops = 1 WHERE ports NOTNULL"), "");
    ARRAY_EACH(llvm, results_llvm_folders()) {
        check_real_analysis(*llvm, "latency",
                            (const char *[]){"sched_class,latency\n", ",5.02\n", "VPMINSDYrr"});
        check_real_analysis(
            *llvm, "inverse_throughput",
            (const char *[]){"sched_class,inverse_throughput\n", ",150.00\n", "VPMULLDYrr"});
        check_real_analysis(*llvm, "uops",
                            (const char *[]){"sched_class,Zn3ALU0,Zn3ALU1,Zn3ALU2,Zn3ALU3,",
                                             ",0.25,0.25,0.25,0.25,", "IMUL32rr"});
        const char *text = OUTPUT(EXPECT(0, "export", "--to", "exegesis", "--llvm-bin", *llvm));
        CHECK_CONTAINS(text, "'ADD64rm RBX RBX RSI i_0x1 %noreg i_0x0 %noreg'");
        CHECK(!strstr(text, "lock add"));
    }
    CHECK(!strstr(OUTPUT(EXPECT(0, "export", "--to", "exegesis")), "Store Bypass"));
    test_sql("opsweep.db", "UPDATE runs SET ssbd = 1");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "export", "--to", "exegesis")), "Store Bypass Disable on");
    EXPECT(2, "export", "--to", "csv", "--mode", "uops");
}

static void an_import_keeps_the_figures_and_stays_apart(void)
{
    static const char *const modes[] = {"latency", "inverse_throughput", "uops"};
    results_create("r.db");
    TABLE_EACH(mode, modes)
        EXPECT(0, "export", "--db", "r.db", "--to", "exegesis", "--mode", *mode, "-o", *mode);
    EXPECT(0, "import", "--db", "r.db", modes[0], modes[1], modes[2]);
    CHECK_TEXT(test_sql("r.db", "SELECT latency_max, throughput, uops FROM summary "
                                "WHERE run_id = 2 AND form = 'imul r64, r64'"),
               "3.0|1.0|1.0");
    CHECK_TEXT(test_sql("r.db", "SELECT count(*) > 15, total(a.throughput != b.throughput) FROM "
                                "summary a JOIN summary b USING (form) WHERE a.run_id < b.run_id"),
               "1|0.0");
    CHECK_TEXT(test_sql("r.db", "SELECT DISTINCT run_id FROM latest"), "1");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "export", "--db", "r.db", "--run", "2", "--to", "exegesis",
                                 "--mode", "uops")),
                   "{key: Zn3ALU1, value: 1.0000,");
    EXPECT(0, "compare", "--db", "r.db", "--run", "2");
    CHECK_TEXT(test_sql("r.db",
                        "SELECT verdict FROM model_comparison WHERE metric = 'latency' "
                        "AND form IN ('imul r64, r64', 'vpminsd ymm, ymm, ymm') ORDER BY form"),
               "agrees\ndiffers");
    EXPECT(0, "merge", "--db", "merged.db", "r.db");
    EXPECT(0, "show", "--db", "r.db", "--run", "2", "imul");
    EXPECT(0, "report", "--db", "r.db", "--run", "2", "--html", "r.html");
}

static void an_import_finds_each_form(void)
{
    test_write_file(
        "a.yaml",
        LATENCY("MOV32ri EAX i_0x0", "1",
                "B800000000B807000000C3") LATENCY("CMOV64rr RAX RAX RBX i_0x4", "2", "480F44C3C3")
            LATENCY("ADDSDrr XMM0 XMM0 XMM1", "3", "") LATENCY(
                "RENAMED RAX", "4", "48FFC048FFC048FFC048FFC0C3") LATENCY("UNKNOWN RAX", "5", "")
                HEAD("latency", "NEG64r, NOT64r",
                     "znver3") "measurements: [{key: latency, value: "
                               "3}]\n" HEAD("latency", "HLT", "skylake") "measurements: []\nerror: "
                                                                         "it crashed\n");
    EXPECT(0, "import", "--db", "i.db", "a.yaml");
    CHECK_TEXT(test_sql("i.db", "SELECT run_id, form, status, latency_max FROM summary ORDER BY 4"),
               "2|hlt|failed|\n1|mov r32, imm32|ok|1.0\n1|cmovz r64, r64|ok|2.0\n"
               "1|addsd xmm, xmm|ok|3.0\n1|inc r64|ok|4.0\n1|UNKNOWN RAX|ok|5.0\n"
               "1|NEG64r; NOT64r|ok|6.0");
    CHECK_TEXT(test_sql("i.db", "SELECT reason FROM failures"), "it crashed");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "export", "--db", "i.db", "--to", "exegesis")), "--run");
    test_write_file("b.yaml", "mode: latency");
    EXPECT(1, "import", "--db", "none.db", "a.yaml", "b.yaml");
    CHECK(access("none.db", F_OK) != 0);
}

static void analysis_shows_stable_or_unstable_clusters(void)
{
    test_write_file("a.yaml", LATENCY("SUB64rr RAX RAX RBX", "20", "4829D8")
                                  LATENCY("SUB64rr RAX RAX RBX", "21", "4829D8")
                                      LATENCY("IMUL64rr RAX RAX RBX", "3.02", "480FAFC3"));
    const char *text =
        OUTPUT(ANALYSE("-analysis-clustering=naive", "-analysis-inconsistencies-output-file="));
    CHECK_CONTAINS(text,
                   "cluster_id,opcode_name,config,sched_class,latency\n0,\"subq %rbx, %rax\",,");
    CHECK_CONTAINS(text, ",21.00\n\n1,\"imulq %rbx, %rax\",,WriteIMul64Reg,3.02\n");
    static const struct {
        const char *epsilon, *unstable;
        size_t listed;
    } cases[] = {{"1", "false", 2}, {"1", "true", 0}, {"0.99", "false", 0}, {"0.99", "true", 2}};
    TABLE_EACH(one, cases) {
        char unstable[64];
        snprintf(unstable, sizeof unstable, "-analysis-display-unstable-clusters=%s",
                 one->unstable);
        text = OUTPUT(ANALYSE(PAGE, "-analysis-clustering=naive", "-analysis-clustering-epsilon",
                              one->epsilon, unstable));
        CHECK_INTEGER(occurrences(text, "SUB64rr"), one->listed);
        CHECK_INTEGER(occurrences(text, "IMUL64rr"), 0);
    }
    text = OUTPUT(ANALYSE(PAGE, "-analysis-numpoints=1", "-analysis-inconsistency-epsilon=0.01",
                          "-mcpu=skylake"));
    CHECK_CONTAINS(text, "skylake");
    CHECK_CONTAINS(text, "IMUL64rr");
    CHECK(!strstr(OUTPUT(ANALYSE("-analysis-numpoints=1", "-analysis-filter=mem-only")), "imul"));
}

static void analysis_refuses_mixtures_and_escapes_text(void)
{
    test_write_file("a.yaml", "mode: uops\nkey: {instructions: [NOT64r], config: <script>}\n"
                              "cpu_name: haswell\nmeasurements: [{key: NumMicroOps, value: 9}, "
                              "{key: <script>, value: 1}]\n");
    const char *text = OUTPUT(ANALYSE(PAGE, "-analysis-numpoints=1"));
    CHECK(strstr(text, "NOT64r") && !strstr(text, "<script>"));
    test_write_file("a.yaml", LATENCY("NOT64r", "1", "")
                                  HEAD("uops", "NOT64r",
                                       "znver3") "measurements: [{key: NumMicroOps, value: 1}]\n");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "exegesis", "-mode=analysis", "-benchmarks-file=a.yaml")),
                   "lines 2 and 15 have different modes");
}

const struct test tests[] = {
    TEST(old_and_new_names_are_read),
    TEST(bad_files_name_the_line_and_the_cause),
    TEST(whatever_is_read_can_be_written_and_read_again),
    TEST(clusters_follow_density_or_kinds),
    TEST(the_real_tool_analyses_our_files),
    TEST(an_import_keeps_the_figures_and_stays_apart),
    TEST(an_import_finds_each_form),
    TEST(analysis_shows_stable_or_unstable_clusters),
    TEST(analysis_refuses_mixtures_and_escapes_text),
    {0},
};
