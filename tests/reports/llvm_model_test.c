#include "reports/llvm/classes.h"
#include "reports/llvm/schedule.h"
#include "reports/tablegen/issue.h"
#include "reports/tablegen/patterns.h"
#include "tests/harness/given.h"

#include <regex.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DB "opsweep.db"
#define EXPORT "export", "--to", "llvm-model", "--llvm-src", tree

enum {
    FIRST_THAT_READS_THE_TREE = 18,
};

static const char tree[] = SOURCE_DIRECTORY "/tests/reports/backend";

/* One slot is a sixth of a cycle. */
static const struct given givens[] = {
    {"add r64, r64", 0.25, "ALU0123", "op1>op1=1 op2>op1=1 op2>flags=1"},
    {"and r64, r64", 0.26, "ALU0123", "op1>op1=1.02 op2>op1=0.98"},
    {"or r64, r64", 0.25, "ALU0123", "op1>op1=1 op2>op1=1"},
    {"sub r64, r64", 1, "ALU1", "op1>op1=3 op2>op1=3 op2>flags=2 op1>flags=2"},
    {"xor r32, r32", 0.25, "ALU0123", "op1>op1=1 op2>op1=1 op1=op2>op1>same-register=0"},
    {"add r64, m64", 0.33, "ALU0123+LD012", "op1>op1=1 op2.base>op1=5"},
    {"add m64, r64", 0.5, "ALU0123+LD012+ST01", "op1.base>flags=5 op2>flags=1"},
    {"lock add m64, r64", 8, NULL, "op1.base>flags=12 op2>flags=12"},
    {"mov r32, m32", 0.33, "LD012", "op2.base>op1=4"},
    {"mov r64, m64", 0.33, "LD012", "op2.base>op1=4"},
    {"mov r64, m64 [base+index]", 0.33, "LD012", "op2.base>op1=4"},
    {"mov r64, m64 [base+index+disp8]", 0.33, "LD012", "op2.base>op1=5"},
    {"mov r64, m64 [base+index*scale]", 0.33, "LD012", "op2.base>op1=5"},
    {"mov r64, m64 [base+index*scale+disp8]", 0.33, "LD012", "op2.base>op1=5"},
    {"mov r64, m64 [index*scale+disp32]", 0.33, "LD012", "op2.index>op1=5"},
    {"mov r64, m64 [base+index+disp32]", 0.33, "LD012", "op2.base>op1=5"},
    {"movsx r32, m8", 0.33, "ALU0123+LD012", "op2.base>op1=5"},
    {"movsx r32, m16", 0.33, "ALU0123+LD012", "op2.base>op1=5"},
    {"movzx r32, m8", 0.33, "ALU0123+LD012", "op2.base>op1=5"},
    {"movzx r32, m16", 0.33, "ALU0123+LD012", "op2.base>op1=5"},
    {"mov r8, r8", 0.25, "ALU0123", "op2>op1=1"},
    {"mov r8h, r8", 0.5, "ALU0123", "op2>op1=1"},
    {"std", 4, "ALU1", ""},
    {"mov r64, r64", 0.17, "", "op2>op1=0"},
    {"pop r64", 0.33, "LD012", "rsp>op1=4 rsp>rsp=1"},
    {"div r64", 7, "ALU1", "op1>rax=10 op1>rdx=11"},
    {"cpuid", 1500, NULL, "eax>eax=1500"},
    {"cmovz r64, r64", 0.25, "ALU0123", "op1>op1=1 flags>op1=1"},
    {"cmovnz r64, r64", 0.25, "ALU0123", "op1>op1=1 flags>op1=1"},
    {"cmovs r64, r64", 0.25, "ALU0123", "op1>op1=1 flags>op1=1"},
    {"cmovbe r64, r64", 1, "ALU1", "op1>op1=2 flags>op1=2"},
    {"cmovnbe r64, r64", 1, "ALU1", "op1>op1=2 flags>op1=2"},
    {"lea r64, m [base+disp8]", 0.25, "ALU0123", "op2.base>op1=1"},
    {"lea r64, m [base+index]", 0.25, "ALU0123", "op2.base>op1=1"},
    {"lea r64, m [base+index*scale]", 0.25, "ALU0123", "op2.base>op1=1"},
    {"lea r64, m [base+index+disp8]", 1, "ALU1", "op2.base>op1=3 op2.index>op1=2"},
    {"lea r64, m [base+index*scale+disp8]", 1, "ALU1", "op2.base>op1=3 op2.index>op1=2"},
    {"sqrtss xmm, xmm", 4.5, "FP01", "op1>op1=2 op2>op1=14"},
    {"vaddps zmm, zmm, m512", 0.5, "FP01+LD012", "op2>op1=3 op3.base>op1=10"},
    {"vaddps zmm{k}, zmm, m512", 0.5, "FP01+LD012",
     "op1>op1=3 mask>op1=4 op2>op1=3 op3.base>op1=10"},
};

/* All tests share one cache, in the folder above their own. */
static bool find_llvm(struct llvm *llvm)
{
    char cache[PATH_MAX];
    REQUIRE(realpath("..", cache) && setenv("XDG_CACHE_HOME", cache, true) == 0);
    REQUIRE(llvm_find(llvm, NULL, &(struct error){0}));
    if (llvm->major >= FIRST_THAT_READS_THE_TREE &&
        path_exists(llvm->directory, "../include/llvm/TableGen/Record.h"))
        return true;
    test_skip("it needs LLVM 18 or later with its headers");
    return false;
}

static bool create(void)
{
    if (!find_llvm(&(struct llvm){0}))
        return false;
    given_create(DB);
    CHECK_TEXT(
        test_sql(
            DB,
            "INSERT INTO port_sets (run_id, ports, size, blocker) "
            "  VALUES (1, 'ST01', 2, 'injected');"
            "INSERT INTO port_blockers (run_id, form, kind, vector_bits, cycles, ports, is_chosen) "
            "  VALUES (1, 'nop', 'filler', 0, 0.167, NULL, 1), (1, 'load', 'load', 0, 0.33, "
            "'LD012', 1);"
            "INSERT INTO core_facts (run_id, name, value, unit, status) "
            "  SELECT 1, key, value, '', 'ok' FROM json_each('{\"dispatch_width\": 5.97,"
            "  \"reorder_buffer\": 256, \"stack_engine\": 1, \"load_queue\": 72, "
            "  \"integer_scheduler\": 96, \"vector_scheduler\": 64}')"),
        "");
    given_add_forms(DB, givens, COUNT_OF(givens));
    test_sql(DB, "UPDATE forms SET trapped = 'always' WHERE form = 'cpuid';"
                 "INSERT INTO idiom_ports (form_id, ports) SELECT id, '' FROM forms "
                 "WHERE form = 'xor r32, r32'");
    return true;
}

/* With single spaces, so that checks do not depend on where lines break. It lasts until the next
 * call. */
static const char *flatten(const struct program *program)
{
    static struct buffer text;
    buffer_clear(&text);
    for (const char *at = OUTPUT(program); *at; at++) {
        size_t blanks = text_starts_with(at, "\n//") ? strlen("\n//") : 0;
        blanks += strspn(at + blanks, " \n");
        buffer_append_byte(&text, blanks > 0 ? ' ' : (uint8_t)*at);
        at += blanks > 0 ? blanks - 1 : 0;
    }
    return buffer_text(&text);
}

static void the_sources_say_how_a_model_schedules_each_opcode(void)
{
    struct llvm llvm;
    struct schedule schedule;
    struct error error = {0};
    if (!find_llvm(&llvm))
        return;
    schedule_load(&schedule, &llvm, tree, "znver3", &error);
    REQUIRE(CHECK_TEXT(error.message, ""));
    CHECK_TEXT(schedule.location.file, "X86ScheduleToy.td");
    CHECK_INTEGER(schedule.cpus.count, 2);
    CHECK_TEXT(schedule_resource(&schedule, "ToyLoad")->super->name, "ToyPipes");
    CHECK_INTEGER(schedule_resource(&schedule, "ToyLoad")->buffer_size, 40);
    CHECK_INTEGER(schedule_resource(&schedule, "ToyAny")->members.count, 2);
    const struct sched_write *write = schedule_write(&schedule, "WriteALU");
    CHECK(write->latency == 77 && write->uops == 4 && write->location.line == 10);
    CHECK_TEXT(write->cycles.items[1], "3");
    CHECK_TEXT(write->folded->name, "WriteALULd");
    CHECK(schedule_write(&schedule, "ToyIdiom")->parts.items[0] == write);
    CHECK(schedule_write(&schedule, "ToyFree")->is_special_case && !write->is_special_case);
    CHECK_INTEGER(schedule_read(&schedule, "ReadAfterLd")->advance, 77);
    const struct sched_opcode *masked = schedule_opcode(&schedule, "VADDPSZrmk");
    CHECK(masked->def_count == 1 && masked->operands.count == 9);
    CHECK(masked->operands.items[4] == SCHED_BASE && masked->operands.items[6] == SCHED_INDEX);
    struct buffer matched = {0};
    ARRAY_EACH(opcode, &schedule.opcodes)
        if (opcode->override && opcode->override->location.line == 19)
            buffer_printf(&matched, "%s ", opcode->name);
    CHECK_TEXT(buffer_text(&matched), "AND64rm LEA64r OR64rm POP64r SUB64rr SUB64rr_REV ");
    buffer_free(&matched);
    schedule_free(&schedule);
}

static void a_class_has_the_figures_of_most_and_the_rest_an_instrw(void)
{
    if (!create())
        return;
    const char *model = flatten(EXPECT(0, EXPORT));
    CHECK_CONTAINS(model, "ToyWriteResPair<WriteALU, [ToyALU0123], 1, [1], 1, [ToyLD012], 4>;");
    CHECK_CONTAINS(model, "X86WriteRes<WriteRMW, [ToyST01], 0, [1], 0>;");
    CHECK_CONTAINS(model, "def ToyWrite_ALU1_Lat3 : ToyWriteRes<[ToyALU1], 3, [1], 1>;");
    CHECK_CONTAINS(model, "InstRW<[ToyWrite_ALU1_Lat3, ToyWrite_Lat2_0Uops], "
                          "(instrs SUB64rr, SUB64rr_REV)>;");
    CHECK(!strstr(model, "ADD64rr") && !strstr(model, "AND64rr") && !strstr(model, "ADD64rm"));
    CHECK_THAT(!strstr(model, "77"), "a figure of the stock model is in it");
    CHECK_CONTAINS(model, "X86WriteRes<WriteLoad, [ToyLD012], 4, [1], 1>;");
    CHECK_CONTAINS(model, "WriteDiv64, [ToyALU1, ToyIntDivider], 10, [1, 14], 1>;");
    CHECK_CONTAINS(model, "WriteFSqrt, [ToyFP01, ToyVecDivider], 14, [1, 9], 1>;");
}

static void each_operand_is_read_when_it_was_measured_to_be(void)
{
    if (!create())
        return;
    const char *model = flatten(EXPECT(0, EXPORT));
    CHECK_CONTAINS(model, "ReadAdvance<ReadAfterLd, 4>; def : ReadAdvance<ReadAfterVecLd, 7>;");
    CHECK_CONTAINS(model, "InstRW<[WriteFAddZLd, ReadAfterVecLd, ToyReadAfter6, ReadAfterVecLd], "
                          "(instrs VADDPSZrmk)>;");
    CHECK_CONTAINS(model, "def ToyReadAfter6 : SchedReadAdvance<6>;");
    CHECK_CONTAINS(model, "InstRW<[WriteFSqrt, ToyReadAfter12], (instrs SQRTSSr_Int)>;");
    CHECK_CONTAINS(model, "InstRW<[WriteLoad, ToyWrite_Lat0_0Uops], (instrs POP64r)>;");
}

static void twins_follow_the_opcode_that_was_measured(void)
{
    if (!create())
        return;
    const char *model = flatten(EXPECT(0, EXPORT));
    CHECK_CONTAINS(model, "InstRW<[ToyWrite_FP01_9xVecDivider_Lat14], (instrs SQRTSSr)>;");
    CHECK_CONTAINS(model, "8xIntLimit_Lat12], (instrs LOCK_ADD64mr)>;");
    CHECK_CONTAINS(model, "8xIntLimit_Lat8], (instrs LOCK_PREFIX)>;");
    CHECK_CONTAINS(model, "and 4 more follow one with their encoding");
}

static void forms_of_one_opcode_that_differ_become_a_variant(void)
{
    if (!create())
        return;
    const char *model = flatten(EXPECT(0, EXPORT));
    CHECK_CONTAINS(model, "<ToyHasThreeParts<1>>, [ToyWrite_ALU1_Lat3]>, "
                          "SchedVar<NoSchedPred, [WriteLEA]> ]>;");
    CHECK_CONTAINS(
        model,
        "SchedReadVariant<[ SchedVar<MCSchedPredicate<ToyHasThreeParts<1>>, "
        "[ToyReadAfter1]>, SchedVar<NoSchedPred, [ReadDefault]> ]>; def : InstRW<[ToyWriteLEA64r, "
        "ReadDefault, ReadDefault, ToyReadLEA64r_Use2],");
    CHECK_CONTAINS(model, "<ToyHasCondition<3, [\"BE\", \"A\"]>>, [ToyWrite_ALU1_Lat2]>, "
                          "SchedVar<NoSchedPred, [WriteCMOV]> ]>;");
    CHECK_CONTAINS(model,
                   "<ZeroIdiomPredicate>, [ToyWrite_Lat0]>, SchedVar<NoSchedPred, [WriteALU]>");
    CHECK_CONTAINS(model,
                   "IsZeroIdiomFunction<[ DepBreakingClass<[ XOR32rr ], ZeroIdiomPredicate>");
    CHECK_CONTAINS(model, "<ToyIsScaled<1>>, [ToyWrite_LD012_Lat5]>,");
    CHECK_THAT(!strstr(model, "IsIndexed"), "a case takes in a form that was right");
    CHECK_THAT(!strstr(model, "HighByte"), "having few registers makes a variant");
    CHECK_CONTAINS(model, "IsOptimizableRegisterMove<[ InstructionEquivalenceClass<[ MOV64rr ]");
    CHECK_CONTAINS(model, "X86WriteRes<WriteMove, [], 0, [], 1>;");
}

static void what_was_not_measured_is_marked_and_traps_stay_out(void)
{
    if (!create())
        return;
    const char *model = flatten(EXPECT(0, EXPORT));
    CHECK_CONTAINS(model, "let IssueWidth = 6; let MicroOpBufferSize = 256;");
    CHECK_CONTAINS(model, "let MispredictPenalty = 10; // Not measured");
    CHECK_CONTAINS(model, "ToyALU3]> { let BufferSize = 96;");
    CHECK_CONTAINS(model, "ToyFP3]> { let BufferSize = 64;");
    CHECK_CONTAINS(model, "def ToyLoad : ProcResource<1> { let BufferSize = 72; }");
    CHECK_CONTAINS(model, "<WriteNop, [], 1, [], 1>; // Not measured: a placeholder.");
    CHECK_CONTAINS(model, "<WriteFAddYLd, [ToyFP01, ToyLD012], 10, [1, 1], 1>; "
                          "// Not measured: from WriteFAddZLd.");
    CHECK_CONTAINS(model, "<WriteZero, [], 0, [], 1>; // Not measured: from XOR32rr.");
    CHECK_CONTAINS(model, "X86WriteResUnsupported<WriteEMMS>;");
    CHECK_CONTAINS(model,
                   "Injected Zen 3 (AuthenticAMD:19:01:1, microcode unknown), with opsweep test");
    CHECK_CONTAINS(model, "may trap them: cpuid.");
    CHECK(!strstr(model, "1500") && !strstr(model, "CPUID"));
    CHECK_CONTAINS(model, "model of znver3, sibling. For llvm-exegesis, X86PfmCounters.td needs "
                          "other resources in place of ToyPipes.");
}

static void a_figure_that_did_not_settle_counts_only_if_far_off(void)
{
    if (!create())
        return;
    test_sql(DB, "UPDATE form_throughputs SET cycles = 0.45, quality = 'unstable'" OF(
                     "or r64, r64") "UPDATE form_throughputs SET cycles = 2, quality = "
                                    "'unstable'" OF("and r64, r64"));
    const char *model = flatten(EXPECT(0, EXPORT));
    CHECK(!strstr(model, " OR64rr"));
    CHECK_CONTAINS(model, "InstRW<[ToyWrite_ALU0123_2xIntLimit_Lat1], (instrs AND64rr)>;");
}

static void neither_unsettled_nor_masked_forms_outvote_plain_ones(void)
{
    if (!create())
        return;
    GIVEN(DB, {"vaddps zmm{k}{z}, zmm, m512", 0.5, "FP01+LD012",
               "mask>op1=4 op2>op1=3 op3.base>op1=10"});
    test_sql(
        DB,
        "UPDATE pairs SET stored_cycles = 11.0 WHERE source = 'op3.base' AND form_id IN "
        "  (SELECT id FROM forms WHERE form LIKE '%%{k}%%');"
        "UPDATE pairs SET stored_cycles = 2.0, quality = 'unstable' WHERE form_id IN "
        "  (SELECT id FROM forms WHERE form IN ('add r64, r64', 'and r64, r64', 'or r64, r64'))");
    const char *model = flatten(EXPECT(0, EXPORT));
    CHECK_CONTAINS(model, "<WriteFAddZLd, [ToyFP01, ToyLD012], 10,");
    CHECK_CONTAINS(model, "<WriteALU, [ToyALU0123], 1,");
}

static void gaps_and_helpers_make_no_new_write(void)
{
    if (!create())
        return;
    GIVEN(DB, {"or r64, m64", 0.33, "ALU0123+LD012", "op1>op1=2"});
    test_sql(DB, "UPDATE form_throughputs SET cycles = 0.34" OF("or r64, r64"));
    const char *model = flatten(EXPECT(0, EXPORT));
    CHECK_CONTAINS(model, "InstRW<[WriteALULd, ToyReadAfter3");
    CHECK(!strstr(model, " OR64rr"));
}

static void a_load_whose_ports_are_unknown_takes_those_of_its_operation(void)
{
    if (!create())
        return;
    GIVEN(DB, {"cmovz r64, m64", 0.33, NULL, "op1>op1=1 op2.base>op1=6"});
    CHECK_CONTAINS(flatten(EXPECT(0, EXPORT)),
                   "<WriteCMOVLd, [ToyALU0123, ToyLD012], 6, [1, 1], 1>; "
                   "// Ports not measured: from WriteCMOV.");
}

static void microcode_has_no_more_slots_than_its_time_allows(void)
{
    if (!create())
        return;
    test_sql(DB, "UPDATE form_ports SET slots = 30, uops_bound = 'at least'" OF("std"));
    const char *model = flatten(EXPECT(0, EXPORT));
    CHECK_CONTAINS(model, "_24Uops], (instrs STD)>;");
    CHECK_CONTAINS(model, "X86WriteRes<WriteSystem, [], 100, [], 1>; // Not measured");
}

/* The text of the database stays in comments. */
static void tablegen_reads_the_model_back(void)
{
    struct llvm llvm;
    struct schedule schedule;
    struct error error = {0};
    if (!find_llvm(&llvm) || !create())
        return;
    test_sql(DB, "UPDATE runs SET cpu_model = 'a' || char(10) || 'def Injected : Missing;'");
    test_run((const char *[]){"cp", "-r", tree, "tree", NULL}, "");
    EXPECT(0, EXPORT, "-o", path_join("tree/" LLVM_BACKEND, "X86ScheduleToy.td").text);
    schedule_load(&schedule, &llvm, "tree", "sibling", &error);
    REQUIRE(CHECK_TEXT(error.message, ""));
    ARRAY_EACH(write, &schedule.writes)
        CHECK_THAT(write->location.file || !text_starts_with(write->name, "Write"),
                   "%s has no value", write->name);
    CHECK_INTEGER(schedule_write(&schedule, "WriteALULd")->latency, 5);
    CHECK_INTEGER(schedule_write(&schedule, "WriteALULd")->resources.count, 2);
    schedule_free(&schedule);
}

static void a_model_can_be_named_for_a_new_cpu(void)
{
    if (!create())
        return;
    const char *model = flatten(EXPECT(0, EXPORT, "--mcpu", "next-lake"));
    CHECK_CONTAINS(model, "def : ProcessorModel<\"next-lake\", NextLakeModel, [ FeatureX86_64, "
                          "FeatureAVX512 ], [ ]>;");
    CHECK_CONTAINS(model, "def NextLakeALU0 : ProcResource<1>;");
    CHECK_CONTAINS(flatten(EXPECT(0, EXPORT, "--mcpu", "toy")), "\"toy\", ToyNewModel,");
    EXPECT(0, EXPORT, "--mcpu", "next-lake", "-o", "new.td");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "compare", "--td", "new.td", "--llvm-src", tree)),
                   "give --mcpu next-lake");
}

static void mistakes_are_told_with_their_remedy(void)
{
    if (!create())
        return;
    CHECK_CONTAINS(ERRORS(EXPECT(2, "export", "--to", "llvm-model")), "needs --llvm-src");
    CHECK_CONTAINS(ERRORS(EXPECT(2, "export", "--to", "csv", "--llvm-src", ".")), "llvm-model");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "export", "--to", "llvm-model", "--llvm-src", ".")),
                   "scripts/llvm-sources");
    CHECK_CONTAINS(ERRORS(EXPECT(1, EXPORT, "--mcpu", "a\"b")), "--mcpu");
    CHECK_CONTAINS(ERRORS(EXPECT(1, EXPORT, "--mcpu", "x86-64")), "such as x86-64-measured");
    test_write_file("other.diff", "--- a/README\n+++ b/README\n@@ -1 +1 @@\n-a\n+b\n");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "compare", "--patch", "other.diff", "--llvm-src", tree)),
                   "changes no .td file");
    test_write_file("stale.diff", "--- a/" LLVM_BACKEND "/X86.td\n+++ b/" LLVM_BACKEND
                                  "/X86.td\n@@ -1 +1 @@\n-a\n+b\n");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "compare", "--patch", "stale.diff", "--llvm-src", tree)),
                   "does not apply");
    test_write_file("broken.td", "def ToyModel : SchedMachineModel;\ndef : Missing;\n");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "compare", "--td", "broken.td", "--llvm-src", tree)),
                   "\n" LLVM_BACKEND "/X86ScheduleToy.td:2:7: error:");
    results_create("other.db");
    test_sql("other.db", "UPDATE runs SET cpu_model = 'Another', uarch = 'sibling'");
    EXPECT(0, "merge", "other.db");
    CHECK_CONTAINS(ERRORS(EXPECT(1, EXPORT)), "--run 2: Another");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, EXPORT, "--mcpu", "sibling")), "Another");
}

static bool count_making(void *count, const char *folder, struct error *error)
{
    return ++*(int *)count != 1 ? folder_write(folder, "a/b", bytes_of_text("made"), error)
                                : error_set(error, "the first try fails");
}

static void the_cache_keeps_only_what_was_finished(void)
{
    char here[PATH_MAX];
    struct cache_key keys[2] = {0};
    struct path entry;
    struct error error;
    int count = 0;
    REQUIRE(getcwd(here, sizeof here) && setenv("XDG_CACHE_HOME", here, true) == 0);
    cache_key_add_text(&keys[0], "ab");
    cache_key_add_text(&keys[1], "a");
    cache_key_add_text(&keys[1], "b");
    CHECK(!cache_get(&entry, "test", keys[0], count_making, &count, &error));
    for (size_t i = 0; i < 4; i++)
        CHECK(cache_get(&entry, "test", keys[i % 2], count_making, &count, &error));
    CHECK_INTEGER(count, 3);
    CHECK(text_starts_with(entry.text, here) && path_exists(entry.text, "a/b"));
    /* Others could plant a library there. */
    chmod("opsweep", 0777);
    setenv("HOME", here, true);
    CHECK(cache_get(&entry, "test", keys[0], count_making, &count, &error));
    CHECK_CONTAINS(entry.text, "/.cache/opsweep/");
}

static void a_class_that_llvm_only_numbers_is_named_after_an_opcode(void)
{
    struct llvm llvm = {".", "16.0.6", 16};
    struct llvm_instruction instructions[] = {{"ANDN32rr"}, {"ADD32rr"}, {"IMUL32rr"}};
    struct llvm_code code = {.instructions = {instructions, COUNT_OF(instructions)}};
    test_write_file("llvm-exegesis", "#!/bin/sh\nprintf '0,,0,17\\n0,,1,17\\n0,,2,204\\n'\n");
    chmod("llvm-exegesis", 0700);
    CHECK(llvm_classify(&llvm, "znver3", &code, 1, &(struct error){0}));
    CHECK_TEXT(instructions[0].class_name, "class of ADD32rr");
    CHECK_TEXT(instructions[2].class_name, "class of IMUL32rr");
    TABLE_EACH(instruction, instructions)
        free(instruction->class_name);
}

static bool stays_as_it_is(const char *sets)
{
    struct port_table table = {0};
    struct cost cost = {0};
    text_list names = {0};
    text_list_split(&names, sets, " ");
    ARRAY_EACH(name, &names)
        cost_add_hold(&cost, hold_of_ports(port_table_add_set(&table, *name), 1));
    struct cost issuable = cost;
    cost_make_issuable(&issuable, &table);
    size_t cycles = 0;
    for (size_t i = 0; i < issuable.hold_count; i++)
        cycles += (size_t)issuable.holds[i].cycles;
    CHECK_INTEGER(cycles, names.count);
    text_list_free(&names);
    return cost_equal(&cost, &issuable);
}

/* Each outcome is what llvm-mca 22 does with those sets. */
static void only_sets_on_which_llvm_mca_would_hang_are_narrowed(void)
{
    CHECK(!stays_as_it_is("p15 p05 p1"));
    CHECK(!stays_as_it_is("p01 p05 p15"));
    CHECK(!stays_as_it_is("p06 p1 p015 p15 p6"));
    CHECK(stays_as_it_is("p0 p1 p01"));
    CHECK(stays_as_it_is("p01 p15 p0156 p23"));
}

static bool is_selected(const text_list *words, const char *opcode)
{
    bool matches = text_list_contains(words, opcode);
    ARRAY_EACH(word, words) {
        char pattern[512];
        regex_t expression;
        if (**word != '"')
            continue;
        snprintf(pattern, sizeof pattern, "^%.*s", (int)strcspn(*word + 1, "\""), *word + 1);
        REQUIRE(regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB) == 0);
        matches |= regexec(&expression, opcode, 0, NULL, 0) == 0;
        regfree(&expression);
    }
    return matches;
}

static void patterns_match_their_opcodes_and_no_other(void)
{
    static const char *const parts[][4] = {{"VFMADD132", "VFMADD213", "VPADD", "VPADDS"},
                                           {"PS", "D", "SD", ""},
                                           {"Z", "Z128", "64", ""},
                                           {"rr", "rrk", "rmbkz", "rr_Int"}};
    for (uint64_t round = 0; round < 6; round++) {
        text_list all = {0};
        text_list chosen = {0};
        text_list words = {0};
        struct buffer text = {0};
        for (unsigned i = 0; i < 256; i++) {
            buffer_printf(&text, "%s%s%s%s", parts[0][i >> 6], parts[1][i >> 4 & 3],
                          parts[2][i >> 2 & 3], parts[3][i & 3]);
            if (!text_list_contains(&all, buffer_text(&text)) && test_random(6) <= round)
                text_list_add(&chosen, buffer_text(&text));
            text_list_add(&all, buffer_text(&text));
            buffer_clear(&text);
        }
        tablegen_append_opcodes(&text, &chosen, 0);
        text.data[--text.size] = 0;
        text_list_split(&words, buffer_text(&text), " ,\n");
        CHECK(round < 5 || words.count < 12);
        ARRAY_EACH(opcode, &all)
            CHECK_THAT(is_selected(&words, *opcode) == text_list_contains(&chosen, *opcode), "%s",
                       *opcode);
        text_list_free(&all);
        text_list_free(&chosen);
        text_list_free(&words);
        buffer_free(&text);
    }
}

const struct test tests[] = {TEST(the_sources_say_how_a_model_schedules_each_opcode),
                             TEST(a_class_has_the_figures_of_most_and_the_rest_an_instrw),
                             TEST(each_operand_is_read_when_it_was_measured_to_be),
                             TEST(twins_follow_the_opcode_that_was_measured),
                             TEST(forms_of_one_opcode_that_differ_become_a_variant),
                             TEST(what_was_not_measured_is_marked_and_traps_stay_out),
                             TEST(a_figure_that_did_not_settle_counts_only_if_far_off),
                             TEST(neither_unsettled_nor_masked_forms_outvote_plain_ones),
                             TEST(gaps_and_helpers_make_no_new_write),
                             TEST(a_load_whose_ports_are_unknown_takes_those_of_its_operation),
                             TEST(microcode_has_no_more_slots_than_its_time_allows),
                             TEST(tablegen_reads_the_model_back),
                             TEST(a_model_can_be_named_for_a_new_cpu),
                             TEST(mistakes_are_told_with_their_remedy),
                             TEST(the_cache_keeps_only_what_was_finished),
                             TEST(a_class_that_llvm_only_numbers_is_named_after_an_opcode),
                             TEST(only_sets_on_which_llvm_mca_would_hang_are_narrowed),
                             TEST(patterns_match_their_opcodes_and_no_other),
                             {0}};
