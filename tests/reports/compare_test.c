#include "reports/llvm/tools.h"
#include "tests/harness/results.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DB "opsweep.db"

static const char *row(const char *form, const char *metric)
{
    return test_sql(DB,
                    "SELECT verdict, iif(typeof(modelled) = 'real', round(modelled, 2), modelled) "
                    "FROM model_comparison WHERE form = '%s' AND metric = '%s' "
                    "ORDER BY model_id DESC LIMIT 1",
                    form, metric);
}

static const char *newest_llvm(void)
{
    return results_llvm_folders()->items[results_llvm_folders()->count - 1];
}

/* A build of LLVM whose llvm-mca is a script. $mca is the real one, and $input what it was given.
 */
static void make_build(const char *folder, const char *script)
{
    struct buffer text = {0};
    char path[PATH_MAX];
    char target[PATH_MAX];
    buffer_printf(&text, "#!/bin/bash\nmca=%s/llvm-mca\ninput=$(cat)\n%s\n", newest_llvm(), script);
    snprintf(path, sizeof path, "%s/llvm-mca", folder);
    test_write_file(path, buffer_text(&text));
    chmod(path, 0755);
    snprintf(path, sizeof path, "%s/llvm-mc", folder);
    snprintf(target, sizeof target, "%s/llvm-mc", newest_llvm());
    CHECK(symlink(target, path) == 0);
    buffer_free(&text);
}

static void check_like_with_like(void)
{
    CHECK_TEXT(test_sql(DB, "SELECT DISTINCT verdict FROM model_comparison "
                            "WHERE form IN ('add r64, r64', 'add r64, m64')"),
               "agrees");
    CHECK_TEXT(test_sql(DB, "SELECT DISTINCT source, modelled, verdict FROM model_latencies "
                            "WHERE form = 'add r64, m64' ORDER BY 1"),
               "op1|1.0|agrees\nop2|5.0|uncertain\nop2.base|5.0|agrees");
    CHECK_TEXT(row("vaddps ymm, ymm, m256", "latency"), "agrees|3.0");
    CHECK_TEXT(row("mov r64, r64", "latency"), "agrees|0.0");
    CHECK_TEXT(test_sql(DB, "SELECT DISTINCT destination, modelled FROM model_latencies "
                            "WHERE form LIKE 'mulx%%' ORDER BY 1"),
               "op1|4.0\nop2|3.0");
    CHECK_TEXT(row("cpuid", "latency"), "uncertain|100.0");
    CHECK_CONTAINS(row("div r64", "latency"), "uncertain");
    CHECK_CONTAINS(row("div r64", "throughput"), "uncertain");
    CHECK_CONTAINS(row("vmovd r32, xmm", "latency"), "uncertain");
    CHECK_CONTAINS(row("vpmulld ymm, ymm, ymm", "latency"), "uncertain");
    CHECK_CONTAINS(row("vpmulld ymm, ymm, ymm", "throughput"), "uncertain");
}

static void check_unmodelled(void)
{
    static const char *const forms[] = {"lock add m32, imm8", "rep movsb", "fstpnce st",
                                        "bswap r16", "vaddpd zmm, zmm, zmm"};
    TABLE_EACH(form, forms)
        CHECK_TEXT(row(*form, "throughput"), "unmodelled|");
    CHECK_TEXT(row("imul r64, r64", "latency"), "agrees|3.0");
    CHECK_TEXT(row("popcnt r64, r64", "latency"), "agrees|1.0");
}

static void check_ports(void)
{
    CHECK_TEXT(row("vaddps ymm, ymm, m256", "ports"), "agrees|1*FP23+1*LD01");
    CHECK_TEXT(row("imul r32, r32", "ports"), "differs|1*ALU1");
    CHECK_CONTAINS(test_sql(DB, "SELECT reason FROM model_comparison "
                                "WHERE form = 'imul r32, r32' AND metric = 'ports'"),
                   "ALU2 has 1 but Zn3ALU2 has 0");
    CHECK_TEXT(row("mov r64, r64", "uops"), "differs|1.0");
}

static void every_llvm_gives_the_same_verdicts(void)
{
    results_create(DB);
    ARRAY_EACH(folder, results_llvm_folders()) {
        EXPECT(0, "compare", "--llvm-bin", *folder);
        check_like_with_like();
        check_unmodelled();
        check_ports();
        CHECK_TEXT(row("vpminsd ymm, ymm, ymm", "latency"), "differs|1.0");
    }
    CHECK_INTEGER(SQL_NUMBER(DB, "SELECT count(DISTINCT llvm_version) FROM model_comparison"),
                  results_llvm_folders()->count);
}

/* A later LLVM may mend these. */
static void finds_the_known_errors_of_llvm_22(void)
{
    results_create(DB);
    ARRAY_EACH(folder, results_llvm_folders()) {
        struct llvm llvm;
        if (!llvm_find(&llvm, *folder, &(struct error){0}) || llvm.major != 22)
            continue;
        CHECK_CONTAINS(OUTPUT(EXPECT(0, "compare", "--llvm-bin", *folder)), "vpgatherdd ymm");
        CHECK_TEXT(row("vextractf128 xmm, ymm, imm8", "latency"), "differs|4.0");
        CHECK_TEXT(row("vpgatherdd ymm, vsib_ymm, ymm", "throughput"), "differs|0.33");
        CHECK_TEXT(row("vpermd ymm, ymm, m256", "latency"), "differs|12.0");
        CHECK_TEXT(test_sql(DB,
                            "SELECT file FROM model_findings WHERE cause LIKE '%%ReadAdvance%%' "
                            "AND form LIKE 'vpermd%%'"),
                   "X86ScheduleZnver3.td");
    }
}

static void add_latency(const char *form, const char *data, double cycles)
{
    CHECK_TEXT(
        test_sql(DB,
                 "INSERT INTO pairs (form_id, source, destination, special_data, is_round_trip, "
                 "is_upper_bound, stored_cycles, stored_spread, quality) SELECT form_id, source, "
                 "destination, '%s', 0, 0, %f, 0, 'good' FROM pairs JOIN forms ON forms.id = "
                 "form_id WHERE form = '%s' AND data = 'ordinary'",
                 data, cycles, form),
        "");
}

static void special_operands_cost_no_verdict(void)
{
    results_create(DB);
    add_latency("imul r64, r64", "imm=0", 9);
    add_latency("imul r64, r64", "false-dependency", 9);
    add_latency("vpminsd ymm, ymm, ymm", "paced", 1);
    add_latency("vmulps ymm, ymm, ymm", "paced", 1);
    test_sql(DB, "INSERT INTO pairs (form_id, source, destination, special_data, is_round_trip, "
                 "is_upper_bound, stored_cycles, stored_spread, quality) SELECT id, 'op3', 'op1', "
                 "'ordinary', 0, "
                 "0, 6.0, 0, 'good' FROM forms WHERE mnemonic = 'vpminsd'");
    test_sql(DB, "INSERT INTO form_throughputs (form_id, data, cycles, quality) SELECT id, 'cl=0', "
                 "9, 'good' FROM forms; UPDATE pairs SET is_upper_bound = 0, through_memory = 1 "
                 "WHERE cycles = 9 AND source = 'op2' AND is_upper_bound");
    EXPECT(0, "compare");
    CHECK_TEXT(row("imul r64, r64", "latency"), "agrees|3.0");
    CHECK_TEXT(row("imul r64, r64", "throughput"), "agrees|1.0");
    CHECK_TEXT(row("vpminsd ymm, ymm, ymm", "latency"), "agrees|1.0");
    CHECK_TEXT(row("vmulps ymm, ymm, ymm", "latency"), "agrees|3.0");
    CHECK_CONTAINS(row("add r64, m64", "latency"), "agrees");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "export", "--to", "uops-xml")),
                   "<latency start_op=\"2\" target_op=\"1\" cycles=\"6\"/>");
}

static const char *pair_verdict(const char *form, const char *source)
{
    return test_sql(DB, "SELECT verdict FROM model_latencies WHERE form = '%s' AND source = '%s'",
                    form, source);
}

/* The measurements are the model's own, with a cycle moved from the way into the vectors to the way
 * out. */
static void another_convention_between_files_is_no_difference(void)
{
    results_create(DB);
    test_sql(DB, "UPDATE pairs SET is_upper_bound = 0 WHERE cycles > 9 OR destination = 'op1' AND "
                 "form_id = (SELECT id FROM forms WHERE mnemonic = 'vmovd')");
    EXPECT(0, "compare");
    test_sql(
        DB,
        "UPDATE pairs SET stored_cycles = modelled + iif(form LIKE 'vmovd%%', 1, -(pairs.source "
        "LIKE '%%.base')) FROM model_latencies AS model JOIN forms USING (form) WHERE "
        "form LIKE 'v%%' AND (form_id, pairs.source) = (forms.id, model.source)");
    EXPECT(0, "compare");
    CHECK_TEXT(pair_verdict("vaddps ymm, ymm, m256", "op3.base"), "uncertain");
    CHECK_TEXT(pair_verdict("vmovd r32, xmm", "op2"), "uncertain");
    CHECK_TEXT(row("vaddps ymm, ymm, m256", "latency"), "agrees|3.0");

    test_sql(DB, "UPDATE pairs SET stored_cycles = cycles + 3" OF("vmovd r32, xmm"));
    EXPECT(0, "compare");
    CHECK_TEXT(pair_verdict("vaddps ymm, ymm, m256", "op3.base"), "uncertain");
    CHECK_TEXT(pair_verdict("vmovd r32, xmm", "op2"), "differs");
}

static void groups_by_class_and_lists_those_that_agree(void)
{
    results_create(DB);
    EXPECT(0, "compare");
    EXPECT(0, "compare");
    CHECK_TEXT(test_sql(DB, "SELECT count(*) FROM models"), "1");
    CHECK_TEXT(test_sql(DB, "SELECT differing, agreeing, advice FROM model_findings "
                            "WHERE form LIKE 'vpminsd%%'"),
               "1|1|split");
    char rank[16];
    text_copy(rank, sizeof rank,
              test_sql(DB, "SELECT rank FROM model_findings WHERE form LIKE 'vpminsd%%'"));
    CHECK_CONTAINS(
        OUTPUT(EXPECT(0, "compare", "--finding", rank)),
        "| vpmaxsd ymm, ymm, ymm | VPMAXSDYrr | latency | op2 -> op1 | 1.00 | 1 | agrees |");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "compare", "--finding", rank)),
                   "%xmm2\nvpminsd %ymm3, %ymm2, %ymm1\npshufd");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "compare", "--finding", "999")), "no finding 999");

    char class[256];
    text_copy(class, sizeof class,
              test_sql(DB, "SELECT sched_class FROM model_findings WHERE rank = %s", rank));
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "show", class, "--format", "csv")), "vpmaxsd");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "show", "ADD64rm")), "add r64, m64\n");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "show", "--evidence", "imul32r?")), "Zn3ALU2");
    EXPECT(1, "show", "NOSUCHrr");
}

static void a_crash_costs_only_its_own_form(void)
{
    results_create(DB);
    make_build("crashing", "[[ $input == *popcnt* ]] && kill -KILL $$\n$mca \"$@\" <<<\"$input\"");
    CHECK_CONTAINS(ERRORS(EXPECT(0, "compare", "--llvm-bin", "crashing")), "no llvm-exegesis");
    CHECK_TEXT(row("popcnt r64, r64", "latency"), "unmodelled|");
    CHECK_CONTAINS(test_sql(DB, "SELECT note FROM model_instructions WHERE form LIKE 'popcnt%%'"),
                   "crashes");
    CHECK_TEXT(row("imul r32, r32", "latency"), "agrees|3.0");
    CHECK_TEXT(row("cpuid", "latency"), "uncertain|100.0");
}

static void add_classes_to_build(const char *folder)
{
    char path[PATH_MAX];
    char target[PATH_MAX];
    snprintf(path, sizeof path, "%s/llvm-exegesis", folder);
    snprintf(target, sizeof target, "%s/llvm-exegesis", newest_llvm());
    CHECK(symlink(target, path) == 0);
}

/* The two are of one class, and the first is asked for both. */
static void a_crash_costs_nothing_of_its_class(void)
{
    results_create(DB);
    make_build("crashing", "[[ $input == *vpminsd* ]] && kill -KILL $$\n$mca \"$@\" <<<\"$input\"");
    add_classes_to_build("crashing");
    EXPECT(0, "compare", "--llvm-bin", "crashing");
    CHECK_TEXT(row("vpminsd ymm, ymm, ymm", "throughput"), "unmodelled|");
    CHECK_TEXT(row("vpmaxsd ymm, ymm, ymm", "throughput"), "agrees|0.25");
}

static void an_endless_simulation_costs_only_its_own_latency(void)
{
    results_create(DB);
    make_build("stuck",
               "[[ $input == *BEGIN*popcnt* ]] && while :; do :; done\n$mca \"$@\" <<<\"$input\"");
    EXPECT(0, "compare", "--llvm-bin", "stuck");
    CHECK_TEXT(
        test_sql(
            DB,
            "SELECT form, verdict FROM model_comparison WHERE reason LIKE '%%never finishes%%'"),
        "popcnt r64, r64|unmodelled");
    CHECK_TEXT(row("popcnt r64, r64", "throughput"), "agrees|0.25");
    CHECK_TEXT(row("imul r32, r32", "latency"), "agrees|3.0");
}

/* This llvm-mca lacks the producer of one source of `add r64, m64`. */
static void an_unsupported_producer_costs_only_its_own_pair(void)
{
    results_create(DB);
    make_build("lacking", "line='cvttsd2si (%r15), %rsi'\n[[ $input == *$line* ]] && { echo "
                          "\"note: instruction: $line\" >&2; exit 1; }\n$mca \"$@\" <<<\"$input\"");
    add_classes_to_build("lacking");
    EXPECT(0, "compare", "--llvm-bin", "lacking");
    CHECK_TEXT(pair_verdict("add r64, m64", "op2.base"), "unmodelled");
    CHECK_TEXT(pair_verdict("add r64, m64", "op1"), "agrees");
}

static void shows_what_a_patch_fixed_and_broke(void)
{
    results_create(DB);
    make_build("patched",
               "input=${input//vpminsd/vpmulld}\n$mca \"$@\" <<<\"${input//popcntq/imulq}\"");
    test_sql(
        DB,
        "UPDATE pairs SET stored_cycles = 3.0 WHERE form_id = (SELECT id FROM forms WHERE mnemonic "
        "= 'vpminsd')");
    EXPECT(0, "compare", "--label", "before");
    test_write_file("accepted.csv", OUTPUT(EXPECT(0, "compare", "--model", "before",
                                                  "--differences", "--format", "csv")));
    EXPECT(0, "compare", "--model", "before", "--accepted", "accepted.csv");

    const char *changes = OUTPUT(EXPECT(0, "compare", "--llvm-bin", "patched", "--label", "after",
                                        "--baseline", "before", "--format", "csv"));
    CHECK_CONTAINS(changes, "fixed,\"vpminsd ymm, ymm, ymm\",latency,3,1,3");
    CHECK_CONTAINS(changes, "broken,\"popcnt r64, r64\",latency,1,1,3");
    const char *regressions =
        OUTPUT(EXPECT(1, "compare", "--model", "after", "--accepted", "accepted.csv"));
    CHECK_CONTAINS(regressions, "popcnt r64, r64");
    CHECK(!strstr(regressions, "imul r32"));
    CHECK_CONTAINS(ERRORS(EXPECT(1, "compare", "--baseline", "typo")), "`before`, `after`");
}

static void a_rebuild_that_answers_otherwise_keeps_the_baseline(void)
{
    results_create(DB);
    make_build("build",
               "[[ -e changed ]] && input=${input//popcntq/imulq}\n$mca \"$@\" <<<\"$input\"");
    EXPECT(0, "compare", "--llvm-bin", "build");
    CHECK(!strstr(ERRORS(EXPECT(0, "compare", "--llvm-bin", "build")), "baseline"));
    char label[64];
    text_copy(label, sizeof label, test_sql(DB, "SELECT label FROM models"));
    test_write_file("changed", "");
    for (int i = 0; i < 2; i++) {
        const struct program *program =
            EXPECT(0, "compare", "--llvm-bin", "build", "--baseline", label);
        CHECK_CONTAINS(ERRORS(program), "stays as a baseline");
        CHECK_CONTAINS(OUTPUT(program), "broken  popcnt r64, r64");
    }
    CHECK_TEXT(test_sql(DB, "SELECT replace(label, '%s', 'old') FROM models ORDER BY id", label),
               "old\nold/2");
    EXPECT(2, "compare", "--label", label, "--baseline", label);
}

/* This llvm-mca writes to the database during each simulation, and cannot wait for a lock. */
static void simulations_hold_no_lock(void)
{
    results_create(DB);
    results_create("other.db");
    make_build("writing", "[[ $input == *BEGIN* ]] && { timeout 20 " OPSWEEP_PROGRAM
                          " merge other.db >/dev/null 2>&1 || touch locked; }\n"
                          "$mca \"$@\" <<<\"$input\"");
    EXPECT(0, "compare", "--llvm-bin", "writing");
    CHECK(access("locked", F_OK) != 0);
    CHECK_TEXT(test_sql(DB, "SELECT count(*) FROM runs"), "2");
}

static void reads_accepted_files_as_people_save_them(void)
{
    static const struct {
        const char *text, *message;
    } files[] = {
        {"form,metric\n\"vpminsd ymm, ymm, ymm\",latency\n", "No difference"},
        {"\xef\xbb\xbfKnown\r\n\r\nMetric;Form;Modelled\r\nLatency;VPMINSD "
         "ymm,ymm,ymm;1,0\r\n;;\r\n",
         "No difference"},
        {"form\tmetric\n# a remark\nvpminsd ymm, ymm, ymm\tlatency", "No difference"},
        {"form,metric,modelled\n\"vpminsd ymm, ymm, ymm\",latency,4\n", "1 difference is not"},
        {"", "1 difference is not"},
        {"form,metric\nvpminsdd,latency\n", "not compared, such as `vpminsdd`"},
        {"form,metric\nvpminsd ymm, ymm, ymm,latency\n", "needs quotes"},
        {"vpminsd latency\n", "no header"},
    };
    results_create(DB);
    test_sql(DB, "DELETE FROM forms WHERE mnemonic != 'vpminsd'");
    EXPECT(0, "compare", "--label", "model");
    TABLE_EACH(file, files) {
        test_write_file("accepted.csv", file->text);
        CHECK_CONTAINS(ERRORS(EXPECT(*file->message != 'N', "compare", "--model", "model",
                                     "--accepted", "accepted.csv")),
                       file->message);
    }
}

static void says_what_is_missing(void)
{
    results_create(DB);
    CHECK_CONTAINS(ERRORS(EXPECT(1, "compare", "--llvm-bin", ".")), "package llvm");
    CHECK_CONTAINS(
        ERRORS(test_run((const char *[]){"env", "PATH=/nowhere", OPSWEEP_PROGRAM, "compare", NULL},
                        "")),
        "package llvm");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "compare", "--mcpu", "znver99")), "--mcpu");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "compare", "--finding", "1")), "run `opsweep compare`");
    CHECK_CONTAINS(ERRORS(EXPECT(2, "compare", "--td", "a.td")), "--llvm-src");
    EXPECT(2, "compare", "--td", "a.td", "--patch", "a.diff", "--llvm-src", ".");
    EXPECT(2, "compare", "--mcpu", "znver2,znver3", "--label", "both");
    CHECK_TEXT(test_sql(DB, "SELECT count(*) FROM models"), "0");
}

/* The figure is injected into a real sweep, so the reproducer must contradict it. */
static void a_reproducer_measures_for_itself(void)
{
    EXPECT(0, "sweep", "--filter", "imul r64, r64", "--modes", "latency", "--meter", "clock");
    test_sql(
        DB,
        "UPDATE form_results SET latency_status = 'ok'; DELETE FROM pairs WHERE source != 'op1' "
        "OR destination != 'op1';"
        "UPDATE pairs SET stored_cycles = 30.0, quality = 'good', stored_spread = 0.0, "
        "is_upper_bound = 0;"
        "UPDATE jobs SET cycles = 30");
    EXPECT(0, "compare", "--mcpu", "znver3", "--reproducers", "out");
    const struct program *compiler =
        test_run((const char *[]){"cc", "-O2", "-Wall", "out/0001-latency.c", NULL}, "");
    CHECK_TEXT(ERRORS(compiler), "");
    double cycles = 0;
    CHECK(sscanf(OUTPUT(test_run((const char *[]){"./a.out", NULL}, "")), "latency: %lf",
                 &cycles) == 1);
    CHECK_NEAR(cycles, 4, 3);
}

const struct test tests[] = {TEST(every_llvm_gives_the_same_verdicts),
                             TEST(finds_the_known_errors_of_llvm_22),
                             TEST(special_operands_cost_no_verdict),
                             TEST(another_convention_between_files_is_no_difference),
                             TEST(groups_by_class_and_lists_those_that_agree),
                             TEST(a_crash_costs_only_its_own_form),
                             TEST(a_crash_costs_nothing_of_its_class),
                             TEST(an_endless_simulation_costs_only_its_own_latency),
                             TEST(an_unsupported_producer_costs_only_its_own_pair),
                             TEST(shows_what_a_patch_fixed_and_broke),
                             TEST(a_rebuild_that_answers_otherwise_keeps_the_baseline),
                             TEST(simulations_hold_no_lock),
                             TEST(reads_accepted_files_as_people_save_them),
                             TEST(says_what_is_missing),
                             TEST(a_reproducer_measures_for_itself),
                             {0}};
