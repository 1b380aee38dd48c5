/* The measurements are injected, and the models are LLVM's for Zen 3 and Skylake, in figures that
 * have not changed since LLVM 14. */
#include "isa/x86/census.h"
#include "reports/llvm/tools.h"
#include "tests/harness/given.h"

#include <string.h>

#define DB "opsweep.db"

/* `columns` of the findings that are about the form, in the order of their ranks. */
static const char *findings_of(const char *form, const char *columns)
{
    return test_sql(
        DB,
        "SELECT %s FROM model_findings WHERE (model_id, rank) IN (SELECT model_id, rank "
        "FROM model_finding_forms WHERE form = '%s') ORDER BY rank",
        columns, form);
}

static const char *verdict_of(const char *form, const char *metric, const char *columns)
{
    return test_sql(DB, "SELECT %s FROM model_comparison WHERE form = '%s' AND metric = '%s'",
                    columns, form, metric);
}

static void compare(void)
{
    EXPECT(0, "compare");
    CHECK_TEXT(test_sql(DB, "SELECT form, metric FROM model_comparison WHERE verdict = 'differs' "
                            "EXCEPT SELECT form, metric FROM model_finding_forms"),
               "");
}

static void masked_forms_that_wait_for_the_load_are_one_finding(void)
{
    given_create(DB);
    GIVEN(DB, {"vaddps zmm, zmm, m512", 0.5, NULL, "op2>op1=4"},
          {"vaddps zmm{k}, zmm, m512", 0.5, NULL, "op1>op1=4 op2>op1=4"},
          {"vpmullw zmm{k}, zmm, m512", 1, NULL, "op1>op1=5 op2>op1=5"},
          {"vfmadd231ps zmm{k}, zmm, m512", 0.5, NULL, "op1>op1=4 op2>op1=4"});
    EXPECT(0, "compare", "--mcpu", "skylake-avx512");
    CHECK_TEXT(test_sql(DB, "SELECT differing, classes > 1, file FROM model_findings "
                            "WHERE cause LIKE '%%ReadAdvance%%masked%%'"),
               "3|1|X86InstrAVX512.td");
}

static void a_missing_advance_is_the_fault_of_the_file_that_lacks_it(void)
{
    given_create(DB);
    GIVEN(DB, {"cmovz r64, m64", 0.5, NULL, "op1>op1=1 flags>op1=1"},
          {"sha1nexte xmm, m128", 0.5, NULL, "op1>op1=1"});
    compare();
    CHECK_CONTAINS(findings_of("cmovz r64, m64", "file, cause"),
                   "X86InstrCMovSetCC.td|The model lacks a ReadAdvance");
    CHECK_CONTAINS(findings_of("sha1nexte xmm, m128", "file, cause"),
                   "X86ScheduleZnver3.td|The model lacks a ReadAdvance");
}

static void a_form_and_its_twin_with_a_load_share_a_finding(void)
{
    given_create(DB);
    GIVEN(DB, {"vaddps ymm, ymm, ymm", 0.5, "FP23", "op2>op1=2"},
          {"vaddps ymm, ymm, m256", 0.5, "FP23+LD01", "op2>op1=2"},
          {"vaddpd xmm, xmm, m128", 0.5, "FP23+LD01", "op2>op1=2"},
          {"vmulps ymm, ymm, ymm", 0.5, "FP01", "op2>op1=2"});
    compare();
    CHECK_TEXT(findings_of("vaddps ymm, ymm, m256", "differing, advice, file"),
               "3|edit|X86ScheduleZnver3.td");
    CHECK_CONTAINS(findings_of("vaddps ymm, ymm, m256", "cause"), "a latency of 3 instead of 2.");
    CHECK_TEXT(findings_of("vmulps ymm, ymm, ymm", "differing"), "1");
}

static void each_finding_shows_its_own_pair(void)
{
    given_create(DB);
    GIVEN(DB, {"cmovz r64, m64", 0.5, NULL, "op1>op1=8 flags>op1=1 op2.base>op1=5"},
          {"add r64, m64", 0.33, NULL, "op1>op1=2 op2.base>op1=5"});
    compare();
    CHECK_CONTAINS(findings_of("cmovz r64, m64", "detail, measured, modelled, file"),
                   "flags -> op1|1.0|5.0|X86InstrCMov");
    CHECK_CONTAINS(
        OUTPUT(EXPECT(0, "compare", "--finding",
                      test_sql(DB, "SELECT rank FROM model_findings WHERE file LIKE '%%CMov%%'"))),
        "latency flags -> op1 measured 1.00, modelled 5");
    /* Its address agrees, and is in no finding of its own. */
    CHECK_TEXT(findings_of("add r64, m64", "cause"),
               "The model gives `add r64, m64` a latency of 1 instead of 2.");
}

static void a_form_on_other_units_is_not_one_that_lacks_a_uop(void)
{
    given_create(DB);
    GIVEN(DB, {"lea r64, m [base+disp8]", 0.25, "ALU0123"},
          {"movsx r32, m8", 0.33, "ALU0123+LD012"});
    compare();
    CHECK_CONTAINS(findings_of("lea r64, m [base+disp8]", "cause"),
                   "on Zn3AGU instead of 1*ALU0123");
    CHECK_TEXT(findings_of("movsx r32, m8", "cause"),
               "The model lacks 1*ALU0123 for `movsx r32, m8`.");
    CHECK_TEXT(verdict_of("lea r64, m [base+disp8]", "ports", "modelled"), "none");
}

static void no_one_change_fits_forms_that_measure_4_and_5(void)
{
    given_create(DB);
    GIVEN(DB, {"vmulps ymm, ymm, ymm", 0.5, "FP01", "op2>op1=4.2"},
          {"vpmulld ymm, ymm, ymm", 0.5, NULL, "op2>op1=9"},
          {"vpminsd ymm, ymm, ymm", 0.25, NULL, "op2>op1=4.2"},
          {"vpmaxsd ymm, ymm, ymm", 0.25, NULL, "op2>op1=4.8"});
    compare();
    CHECK_TEXT(findings_of("vmulps ymm, ymm, ymm", "advice"), "edit");
    CHECK_TEXT(findings_of("vpminsd ymm, ymm, ymm", "differing, advice"), "2|split");
    CHECK_CONTAINS(findings_of("vpminsd ymm, ymm, ymm", "cause"), "others differ in other ways");
}

static void wrong_ports_throughput_and_uops_are_one_finding(void)
{
    given_create(DB);
    GIVEN(DB, {"adc r64, r64", 0.25, "ALU0123"}, {"adc r32, r32", 0.25, "ALU0123"},
          {"add r64, r64", 0.25, "ALU0123"}, {"popcnt r64, r64", 1, "ALU0+ALU1", NULL, 2});
    compare();
    CHECK_TEXT(findings_of("adc r64, r64", "cause"),
               "The model puts 2 forms of adc on 4*ALU0123 instead of 1*ALU0123.");
    CHECK_TEXT(findings_of("popcnt r64, r64", "cause"),
               "The model puts `popcnt r64, r64` on 1*ALU0123 instead of 1*ALU0+1*ALU1, and gives "
               "it 1 uop instead of 2.");
}

static void add_a_core_with_more_units(void)
{
    GIVEN(DB, {"add r64, r64", 0.17, "ALU012345"}, {"adc r64, r64", 0.17, "ALU012345"},
          {"popcnt r64, r64", 0.17, "ALU012345"}, {"mov r64, m64", 0.25, "LD0123"},
          {"add r64, m64", 0.25, "ALU012345+LD0123"},
          {"popcnt r64, m64", 0.25, "ALU012345+LD0123"});
}

static void units_that_the_model_lacks_explain_what_they_can(void)
{
    given_create(DB);
    add_a_core_with_more_units();
    compare();
    CHECK_TEXT(findings_of("add r64, r64", "cause"),
               "The model has 4 units of Zn3ALU, where the CPU has 6.");
    CHECK_TEXT(findings_of("mov r64, m64", "cause"),
               "The model has 3 units each of Zn3AGU, Zn3LSU, Zn3Load, where the CPU has 4.");
    CHECK_CONTAINS(findings_of("adc r64, r64", "cause"), "4 units of Zn3ALU");
    CHECK_CONTAINS(findings_of("adc r64, r64", "cause"), "on 4*ALU0123 instead of 1*ALU012345");
}

/* As the port that Zen 4 has for branches alone, and as `lea`, which is on the wrong units. */
static void one_odd_port_or_class_adds_no_unit(void)
{
    given_create(DB);
    GIVEN(DB, {"add r64, r64", 0.25, "ALU0123"}, {"adc r64, r64", 0.25, "ALU0123"},
          {"bt r64, r64", 0.5, "ALU14"}, {"lea r64, m [base+disp8]", 0.25, "ALU0123"},
          {"nop", 0.1, ""});
    compare();
    CHECK_TEXT(test_sql(DB, "SELECT cause FROM model_findings WHERE cause LIKE '%%unit%%'"), "");
}

static void ports_are_in_cycles_on_both_sides(void)
{
    given_create(DB);
    GIVEN(DB, {"vaddps ymm, ymm, ymm", 1, "2*FP23"}, {"vmulps ymm, ymm, ymm", 0.5, "FP01"},
          {"vdivps ymm, ymm, ymm", 3, "FP1"}, {"vaddpd ymm, ymm, m256", 0.5, "LD01+FP23"});
    test_sql(DB, "UPDATE form_ports SET ports = '1*FP23'" OF("vaddps ymm, ymm, ymm"));
    test_sql(DB, "UPDATE form_ports SET predicted = 1" OF("vdivps ymm, ymm, ymm"));
    compare();
    CHECK_TEXT(test_sql(DB, "SELECT measured, modelled, verdict FROM model_comparison "
                            "WHERE metric = 'ports' AND form NOT LIKE 'vmul%%' ORDER BY form"),
               "1*FP23+1*LD01|1*FP23+1*LD01|agrees\n2*FP23|1*FP23|differs\n3*FP1|3*FP1|agrees");
}

static void idioms_eliminated_moves_and_false_dependencies_are_compared(void)
{
    static const struct {
        const char *form, *metric, *outcome;
    } rows[] = {{"xor r32, r32", "idiom", "yes|yes|agrees"},
                {"sub r32, r32", "idiom", "no|yes|differs"},
                {"vpminsd ymm, ymm, ymm", "idiom", "yes|no|differs"},
                {"add r32, r32", "idiom", ""},
                {"mov r64, r64", "idiom", ""},
                {"mov r64, r64", "elimination", "yes|yes|agrees"},
                {"mov r32, r32", "elimination", "no|yes|differs"},
                {"movzx r32, r8", "elimination", "yes|no|differs"},
                {"blsi r64, r64", "false-dependency", "yes|no|differs"},
                {"blsr r64, r64", "false-dependency", ""},
                {"mulx r64, r64, r64", "false-dependency", ""},
                {"popcnt r64, r64", "false-dependency", "yes|no|uncertain"}};
    given_create(DB);
    GIVEN(DB, {"xor r32, r32", 0.25, NULL, "op1=op2>op1>same-register=0"},
          {"sub r32, r32", 0.25, NULL, "op1=op2>op1>same-register=1"},
          {"add r32, r32", 0.25, NULL, "op1=op2>op1>same-register=1"},
          {"vpminsd ymm, ymm, ymm", 0.25, NULL, "op2=op3>op1>same-register=0"},
          {"mov r64, r64", 0.17, NULL, "op2>op1=0 op1=op2>op1>same-register=0"},
          {"mov r32, r32", 0.25, "ALU0123", "op2>op1=1"}, {"movzx r32, r8", 0.17, "", "op2>op1=0"},
          {"blsi r64, r64", 0.5, NULL, "op1>op1>false-dependency=1"},
          {"mulx r64, r64, r64", 1, NULL, "op2>op2>false-dependency=NULL"},
          {"blsr r64, r64", 0.5, NULL, "op1>op1>false-dependency=NULL"},
          {"popcnt r64, r64", 0.25, NULL, "op1>op1>false-dependency=1"});
    compare();
    TABLE_EACH(row, rows)
        CHECK_TEXT(verdict_of(row->form, row->metric, "measured, modelled, verdict"), row->outcome);
    CHECK_TEXT(findings_of("movzx r32, r8", "cause"),
               "The model executes register moves by `movzx r32, r8`, which the CPU eliminates.");
    CHECK_CONTAINS(findings_of("blsi r64, r64", "file"), "X86InstrInfo.cpp");
    test_write_file("accepted.csv",
                    OUTPUT(EXPECT(0, "compare", "--differences", "--format", "csv")));
    EXPECT(0, "compare", "--accepted", "accepted.csv");
}

static void a_false_dependency_is_one_finding_for_all_types_of_element(void)
{
    given_create(DB);
    GIVEN(DB, {"vpcompressb zmm, zmm", 2, NULL, "op1>op1>false-dependency=3"},
          {"vpcompressd zmm, zmm", 2, NULL, "op1>op1>false-dependency=3"},
          {"vpshrdq zmm, zmm, zmm, imm8", 1, NULL, "op1>op1>false-dependency=1"});
    EXPECT(0, "compare", "--mcpu", "icelake-server");
    CHECK_TEXT(
        test_sql(
            DB,
            "SELECT differing FROM model_findings WHERE metric = 'false-dependency' ORDER BY 1"),
        "1\n2");
}

static void core_facts_are_compared(void)
{
    given_create(DB);
    GIVEN(DB, {"add r64, m64", 0.33, "ALU0123+LD012"});
    given_add_facts(DB, "{\"dispatch_width\": 7.98, \"reorder_buffer\": 250, \"store_queue\": 104, "
                        "\"mispredict_penalty\": 18}");
    compare();
    CHECK_TEXT(test_sql(DB, "SELECT name, modelled, verdict FROM model_core_facts"),
               "dispatch_width|6.0|differs\nmispredict_penalty||unmodelled\n"
               "reorder_buffer|256.0|agrees\nstore_queue|64.0|differs");
    CHECK_TEXT(test_sql(DB, "SELECT metric, round(score, 1) FROM model_findings"),
               "dispatch_width|4.1\nstore_queue|");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "compare", "--finding", "2")), "sets the store queue to 64");

    test_sql(DB, "UPDATE core_facts SET value = 4 WHERE name = 'dispatch_width'");
    EXPECT(0, "compare", "--mcpu", "skylake");
    CHECK_TEXT(test_sql(DB, "SELECT verdict FROM model_core_facts "
                            "WHERE name = 'dispatch_width' AND model LIKE 'skylake%%'"),
               "uncertain");
}

static void a_figure_with_a_condition_says_so(void)
{
    given_create(DB);
    GIVEN(DB, {"mov m64, r64", 0.5}, {"movbe m64, r64", 3}, {"add r64, m64", 0.5});
    given_add_facts(DB, "{\"scattered_stores_per_cycle\": 1}");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "compare")), "successive stores");
    CHECK_TEXT(
        test_sql(DB, "SELECT form FROM model_comparison WHERE condition LIKE '%%cache line%%'"),
        "mov m64, r64");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "compare", "--finding", findings_of("mov m64, r64", "rank"))),
                   "scattered ones take 1.00 cycles");
}

static void a_form_that_may_be_trapped_is_not_judged(void)
{
    given_create(DB);
    GIVEN(DB, {"pause", 90});
    test_sql(DB, "UPDATE forms SET trapped = 'sometimes'");
    compare();
    CHECK_TEXT(verdict_of("pause", "throughput", "verdict"), "uncertain");
}

static const char *first_form(const char *rank_by)
{
    EXPECT(0, "compare", "--rank-by", rank_by);
    return test_sql(DB, "SELECT form FROM model_findings WHERE rank = 1");
}

static void assemble(const char *code)
{
    CHECK_TEXT(ERRORS(test_run((const char *[]){"as", "-o", "code.o", NULL}, code)), "");
}

static void findings_are_ranked_by_error_times_use(void)
{
    given_create(DB);
    GIVEN(DB, {"mov r64, m64", 0.33, NULL, "op2.base>op1=4"},
          {"imul r64, r64", 1, NULL, "op1>op1=5"}, {"vpgatherdd ymm, vsib_ymm, ymm", 8});
    compare();
    CHECK_TEXT(test_sql(DB, "SELECT form FROM model_findings WHERE rank = 1"), "mov r64, m64");
    /* A load whose shape of address was not swept counts for the plain form. */
    test_write_file("blocks.csv", "488b04fe,3\n480fafc0,1\n");
    CHECK_TEXT(first_form("blocks.csv"), "mov r64, m64");
    CHECK_NEAR(SQL_NUMBER(DB, "SELECT score FROM model_findings WHERE rank = 1"), 75.0 / 6, 0.01);
    test_write_file("blocks.csv", "488b06,3\n480fafc0,2\n");
    CHECK_TEXT(first_form("blocks.csv"), "imul r64, r64");

    assemble(".rept 8\nmov (%rsi), %rax\n.endr\nimul %rax, %rax\nret\n");
    CHECK_TEXT(first_form("code.o"), "mov r64, m64");
    assemble(".rept 8\nmov (%rsi), %rax\n.endr\n1: imul %rax, %rax\njnz 1b\nret\n");
    CHECK_TEXT(first_form("code.o"), "imul r64, r64");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "compare", "--rank-by", "./code.o")), "instructions of code.o");

    test_write_file("notes.txt", "nothing\nto see\n");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "compare", "--rank-by", "notes.txt")), "no instructions");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "compare", "--rank-by", "missing")), "missing");
    test_write_file("cut.o", "\177ELF\2\1\1");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "compare", "--rank-by", "cut.o")), "damaged");
    EXPECT(1, "compare", "--rank-by", "blocks.csv", "--html", "blocks.csv");
}

static double weight_in(const struct census *census, const char *form, bool of_same_register)
{
    ARRAY_EACH(entry, &census->entries)
        if (text_equal(entry->form, form))
            return of_same_register ? entry->same_register_weight : entry->weight;
    return 0;
}

static void a_census_counts_what_runs(void)
{
    /* xor eax, eax; xor eax, ecx; nop; ret; nop; int3; then inc eax; ret; dec eax; jnz to the inc
     */
    static const uint8_t code[] = {0x31, 0xc0, 0x31, 0xc8, 0x90, 0xc3, 0x90, 0xcc,
                                   0xff, 0xc0, 0xc3, 0xff, 0xc8, 0x75, 0xf9};
    struct census census = {0};
    census_add_text(&census, (struct bytes){code, sizeof code}, false);
    CHECK_INTEGER(weight_in(&census, "xor r32, r32", false), 2);
    CHECK_INTEGER(weight_in(&census, "xor r32, r32", true), 1);
    CHECK_INTEGER(weight_in(&census, "nop", false), 1);
    CHECK_INTEGER(weight_in(&census, "dec r32", false), 1);
    CHECK_INTEGER(census.total, 8);
    for (int round = 0; round < 200; round++) {
        uint8_t noise[200];
        TABLE_EACH(byte, noise)
            *byte = (uint8_t)test_random(256);
        census_add_text(&census, (struct bytes){noise, test_random(sizeof noise)}, round % 2);
    }
    double sum = 0;
    ARRAY_EACH(entry, &census.entries)
        sum += entry->weight;
    CHECK_INTEGER(sum, census.total);
    census_free(&census);
}

static void efficiency_cores_advise_nothing_for_a_model_of_large_ones(void)
{
    given_create(DB);
    GIVEN(DB, {"imul r64, r64", 4, NULL, "op1>op1=9"});
    given_add_facts(DB, "{\"dispatch_width\": 9}");
    test_sql(DB, "UPDATE runs SET uarch = 'crestmont'");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "compare", "--mcpu", "skylake")), "efficiency cores");
    CHECK_TEXT(test_sql(DB, "SELECT count(*) FROM model_findings"), "0");
    CHECK_CONTAINS(ERRORS(EXPECT(0, "compare", "--mcpu", "skylake", "--format", "csv")),
                   "efficiency cores");
    EXPECT(0, "compare", "--mcpu", "silvermont");
    CHECK(SQL_NUMBER(DB, "SELECT count(*) FROM model_findings") > 0);
}

static void runs_with_ssbd_are_kept_apart_and_say_so(void)
{
    given_create(DB);
    GIVEN(DB, {"mov r64, m64", 0.33, NULL, "op2.base>op1=4"}, {"add m64, r64", 3},
          {"add r64, r64", 3});
    test_sql(DB, "UPDATE runs SET ssbd = 1, cpu_signature = cpu_signature || ':ssbd'");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "compare")), "SSBD on");
    CHECK_CONTAINS(ERRORS(EXPECT(0, "compare", "--differences")), "SSBD on");
    CHECK_CONTAINS(findings_of("mov r64, m64", "condition"), "Speculative Store Bypass Disable");
    CHECK_TEXT(verdict_of("add m64, r64", "throughput", "verdict"), "uncertain");
    CHECK_TEXT(verdict_of("add r64, r64", "throughput", "verdict, condition"), "differs|");

    given_create("other.db");
    GIVEN("other.db", {"mov r64, m64", 0.33, NULL, "op2.base>op1=9"});
    test_sql("other.db", "UPDATE runs SET ssbd = 0, started_at = '2001'");
    EXPECT(0, "merge", "other.db");
    EXPECT(0, "compare");
    CHECK_TEXT(test_sql(DB, "SELECT count(*) FROM models"), "2");
    const struct program *finding = EXPECT(0, "compare", "--finding", "1");
    CHECK_CONTAINS(OUTPUT(finding), "5 instead of 9");
    CHECK_CONTAINS(ERRORS(finding), "of run 2 on Injected Zen 3; --run chooses");
    test_write_file("accepted.csv", "form,metric,cpu\n\"mov r64, m64\",latency,Injected Zen 3\n");
    const char *others =
        OUTPUT(EXPECT(1, "compare", "--accepted", "accepted.csv", "--format", "csv"));
    CHECK(strstr(others, "latency,4,") && !strstr(others, "latency,9,"));
}

static void runs_that_did_not_record_ssbd_are_mentioned(void)
{
    given_create(DB);
    GIVEN(DB, {"add r64, r64", 3});
    CHECK(!strstr(OUTPUT(EXPECT(0, "compare")), "did not record"));
    given_create("other.db");
    GIVEN("other.db", {"sub r64, r64", 3});
    test_sql("other.db", "UPDATE runs SET ssbd = 0");
    EXPECT(0, "merge", "other.db");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "compare")), "did not record");
}

/* This model's `vcmpeqpd` is so quick that a mask from it would seem not to be waited for. */
static void a_quick_producer_hides_no_advance(void)
{
    struct llvm llvm;
    if (!llvm_find(&llvm, NULL, &(struct error){0}) || llvm.major < 22)
        return;
    given_create(DB);
    GIVEN(DB, {"vreducepd ymm{k}{z}, m256, imm8", 0.5, NULL, "mask>op1=6"});
    EXPECT(0, "compare", "--mcpu", "sapphirerapids");
    CHECK_TEXT(test_sql(DB, "SELECT modelled NOTNULL FROM model_latencies"), "1");
}

/* This model gives the opcode a read that was meant for a register source. */
static void an_advance_on_the_base_register_is_seen(void)
{
    given_create(DB);
    GIVEN(DB, {"vbroadcastf64x4 zmm, m256", 0.5, NULL, "op2.base>op1=8"},
          {"vaddps zmm, zmm, m512", 0.5, NULL, "op3.base>op1=11"},
          {"vmulps zmm, zmm, m512", 0.5, NULL, "op3.base>op1=11"});
    EXPECT(0, "compare", "--mcpu", "skylake-avx512");
    CHECK_CONTAINS(findings_of("vbroadcastf64x4 zmm, m256", "file, cause"),
                   "X86SchedSkylakeServer.td|The model has a ReadAdvance on the base register");
}

const struct test tests[] = {TEST(masked_forms_that_wait_for_the_load_are_one_finding),
                             TEST(a_missing_advance_is_the_fault_of_the_file_that_lacks_it),
                             TEST(an_advance_on_the_base_register_is_seen),
                             TEST(a_quick_producer_hides_no_advance),
                             TEST(a_form_and_its_twin_with_a_load_share_a_finding),
                             TEST(each_finding_shows_its_own_pair),
                             TEST(a_form_on_other_units_is_not_one_that_lacks_a_uop),
                             TEST(no_one_change_fits_forms_that_measure_4_and_5),
                             TEST(wrong_ports_throughput_and_uops_are_one_finding),
                             TEST(units_that_the_model_lacks_explain_what_they_can),
                             TEST(one_odd_port_or_class_adds_no_unit),
                             TEST(ports_are_in_cycles_on_both_sides),
                             TEST(idioms_eliminated_moves_and_false_dependencies_are_compared),
                             TEST(a_false_dependency_is_one_finding_for_all_types_of_element),
                             TEST(core_facts_are_compared),
                             TEST(a_figure_with_a_condition_says_so),
                             TEST(a_form_that_may_be_trapped_is_not_judged),
                             TEST(findings_are_ranked_by_error_times_use),
                             TEST(a_census_counts_what_runs),
                             TEST(efficiency_cores_advise_nothing_for_a_model_of_large_ones),
                             TEST(runs_with_ssbd_are_kept_apart_and_say_so),
                             TEST(runs_that_did_not_record_ssbd_are_mentioned),
                             {0}};
