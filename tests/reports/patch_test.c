/* Findings against LLVM's model of Zen 3 are mended in patched.td, which says the same of a few
 * opcodes. TableGen then reads the outcome. */
#include "reports/llvm/schedule.h"
#include "reports/patch/td.h"
#include "tests/harness/given.h"

#include <string.h>

#define DB "opsweep.db"
#define MODEL "tree/" LLVM_BACKEND "/X86ScheduleToy.td"
#define EXPORT "export", "--to", "llvm-patch", "--llvm-src", "tree"

enum {
    FIRST_THAT_READS_THE_TREE = 18,
};

static struct llvm llvm;

/* All tests share one cache, in the folder above their own. */
static bool create(void)
{
    char cache[PATH_MAX];
    REQUIRE(realpath("..", cache) && setenv("XDG_CACHE_HOME", cache, true) == 0);
    REQUIRE(llvm_find(&llvm, NULL, &(struct error){0}));
    if (llvm.major < FIRST_THAT_READS_THE_TREE ||
        !path_exists(llvm.directory, "../include/llvm/TableGen/Record.h")) {
        test_skip("it needs LLVM 18 or later with its headers");
        return false;
    }
    test_run((const char *[]){"cp", "-r", "--no-preserve=mode",
                              (SOURCE_DIRECTORY "/tests/reports/backend"), "tree", NULL},
             "");
    test_run((const char *[]){"cp", SOURCE_DIRECTORY "/tests/reports/patched.td", MODEL, NULL}, "");
    given_create(DB);
    return true;
}

/* Applies a patch, and returns the lines that it adds. They last until the next call. */
static const char *apply(const struct program *export)
{
    static struct buffer added;
    struct schedule schedule;
    struct error error = {""};
    char *patch = text_duplicate(OUTPUT(export));
    buffer_clear(&added);
    for (const char *line = strstr(patch, "\n@@"); line && (line = strstr(line + 1, "\n+"));)
        buffer_printf(&added, "%.*s\n", (int)strcspn(line + 2, "\n"), line + 2);
    CHECK_INTEGER(
        test_run((const char *[]){"patch", "-p1", "-d", "tree", NULL}, patch)->exit_status, 0);
    CHECK_THAT(schedule_load(&schedule, &llvm, "tree", "znver3", &error), "%s", error.message);
    schedule_free(&schedule);
    free(patch);
    return buffer_text(&added);
}

static const char *mend_all(void)
{
    EXPECT(0, "compare");
    return apply(EXPECT(0, EXPORT));
}

/* The names of its writes and reads in the patched tree, with the first write's latency. */
static const char *list_of(const char *opcode)
{
    static struct buffer text;
    struct schedule schedule;
    buffer_clear(&text);
    REQUIRE(schedule_load(&schedule, &llvm, "tree", "znver3", &(struct error){0}));
    const struct sched_list *list = schedule_list(schedule_opcode(&schedule, opcode));
    ARRAY_EACH(write, &list->writes)
        buffer_printf(&text, "%s=%d ", (*write)->name, (*write)->latency);
    ARRAY_EACH(read, &list->reads)
        buffer_printf(&text, "%d ", (*read)->advance);
    schedule_free(&schedule);
    return buffer_text(&text);
}

static const char *rank_of(const char *form)
{
    static char rank[16];
    text_copy(rank, sizeof rank,
              test_sql(DB, "SELECT min(rank) FROM model_finding_forms WHERE form = '%s'", form));
    return rank;
}

static void a_class_is_edited_where_that_fits_its_forms(void)
{
    if (!create())
        return;
    GIVEN(DB, {"mov r64, m64", 0.33, "LD012", "op2.base>op1=4"},
          {"mov r32, m32", 0.33, "LD012", "op2.base>op1=4"},
          {"add r64, r64", 0.5, "2*ALU0123", "op2>op1=2"},
          {"add r64, m64", 0.5, "2*ALU0123+LD012", "op1>op1=2 op2.base>op1=6"},
          {"lea r64, m [base+disp8]", 0.25, "ALU0123", "op2.base>op1=2"});
    CHECK_TEXT(
        mend_all(),
        "defm : ToyPair<WriteALU, [Zn3ALU0123], 2, [2]>; // Simple operations.\n"
        "defm : X86WriteRes<WriteLoad, [Zn3AGU012, Zn3Load], ToyModel.LoadLatency, [1, 1], 1>;\n"
        "def : WriteRes<WriteLEA, [Zn3ALU0123]> {\n  let Latency = 2;\n}\n");
}

static void a_form_that_the_edit_would_break_keeps_its_figures(void)
{
    if (!create())
        return;
    GIVEN(DB, {"mov r64, m64", 0.33, "LD012", "op2.base>op1=4"},
          {"mov r32, m32", 0.33, "LD012", "op2.base>op1=4"},
          {"movsx r32, m8", 0.33, "LD012", "op2.base>op1=5"},
          {"add r64, r64", 0.25, "ALU0123", "op2>op1=2"},
          {"add r64, m64", 0.33, "ALU0123+LD012", "op1>op1=1 op2.base>op1=5"});
    CHECK_CONTAINS(
        mend_all(),
        "defm : X86WriteRes<WriteALULd, [Zn3AGU012, Zn3Load, Zn3ALU0123], 5, [1, 1, 1], 1>;");
    CHECK_TEXT(list_of("MOV64rm"), "WriteLoad=4 ");
    CHECK_TEXT(list_of("MOVSX32rm8"), "Zn3Write_AGU012_Load_Lat5=5 ");
    CHECK_TEXT(list_of("MOVZX32rm8"), "WriteLoad=4 ");
    CHECK_TEXT(list_of("ADD64rr"), "WriteALU=2 ");
}

static void an_opcode_leaves_its_instrw_and_a_reference_is_followed(void)
{
    if (!create())
        return;
    GIVEN(DB, {"sub r64, r64", 0.25, "ALU0123", "op2>op1=3"},
          {"sub r64, m64", 0.33, "ALU0123+LD012", "op1>op1=3 op2.base>op1=7"},
          {"or r64, m64", 0.33, "ALU0123+LD012", "op1>op1=1 op2.base>op1=5"});
    test_write_file("blocks.csv", "482b06\n");
    EXPECT(0, "compare", "--rank-by", "blocks.csv");
    CHECK_TEXT(apply(EXPECT(0, EXPORT)),
               "def ToySub : SchedWriteRes<[Zn3ALU0123]> { let Latency = 3; }\n"
               "def : InstRW<[ToySubLd, ReadAfterLd], (instrs SUB64rm)>;\n");
    CHECK_TEXT(list_of("SUB64rm"), "ToySubLd=7 4 ");
    CHECK_TEXT(list_of("OR64rm"), "WriteALULd=5 4 ");
}

static void operands_get_their_own_reads_and_writes(void)
{
    if (!create())
        return;
    GIVEN(DB, {"cmovz r64, r64", 0.5, "ALU03", "op1>op1=1 op2>op1=1 flags>op1=2"},
          {"and r64, r64", 0.25, "ALU0123", "op2>op1=1 op2>flags=3"});
    mend_all();
    CHECK_TEXT(list_of("CMOV64rr"), "WriteCMOV=1 0 0 0 -1 ");
    CHECK_TEXT(list_of("AND64rr"), "WriteALU=1 Zn3Write_Lat3_0Uops=3 ");
}

static void forms_of_one_opcode_become_a_variant_and_an_idiom_stays_one(void)
{
    if (!create())
        return;
    GIVEN(DB, {"mov r64, m64", 0.33, "LD012", "op2.base>op1=4"},
          {"mov r64, m64 [base+index*scale]", 0.33, "LD012", "op2.base>op1=5"},
          {"add r64, r64", 0.25, "ALU0123", "op2>op1=1"},
          {"or r64, r64", 0.25, "ALU0123", "op2>op1=1"},
          {"xor r32, r32", 0.25, "ALU0123", "op2>op1=2"});
    test_write_file("blocks.csv", "4801c8\n");
    EXPECT(0, "compare", "--rank-by", "blocks.csv");
    apply(EXPECT(0, EXPORT));
    const char *added = OUTPUT(test_run((const char *[]){"cat", MODEL, NULL}, ""));
    CHECK_CONTAINS(
        added,
        "<Zn3IsScaled<1>>, [Zn3Write_AGU012_Load_Lat5]>,\n  SchedVar<NoSchedPred, [WriteLoad]>");
    CHECK_CONTAINS(
        added,
        "<ZeroIdiomPredicate>, [ToyFree]>,\n  SchedVar<NoSchedPred, [Zn3Write_ALU0123_Lat2]>");
}

static void no_case_is_added_that_another_form_loses_by(void)
{
    if (!create())
        return;
    GIVEN(DB, {"mov r64, m64", 0.33, "LD012", "op2.base>op1=4"},
          {"mov r64, m64 [base+index]", 0.33, "LD012", "op2.base>op1=4"},
          {"mov r64, m64 [base+index*scale]", 0.33, "LD012", "op2.base>op1=5"},
          {"mov r64, m64 [base+index+disp8]", 0.33, "LD012", "op2.base>op1=5"},
          {"mov r64, m64 [base+index+disp32]", 0.33, "LD012", "op2.base>op1=5"},
          {"mov r64, m64 [index*scale+disp32]", 0.33, "LD012", "op2.index>op1=5"});
    const char *added = mend_all();
    CHECK(strstr(added, "IsScaled<1>") && strstr(added, "HasThreeParts<1>") &&
          !strstr(added, "IsIndexed"));
    CHECK_CONTAINS(ERRORS(EXPECT(1, EXPORT)), "mended already");
}

/* The form that real code uses most is the odd one here. */
static void the_usual_form_is_the_one_that_most_are_like(void)
{
    if (!create())
        return;
    GIVEN(DB, {"cmovbe r64, r64", 0.5, "ALU03", "op2>op1=1 flags>op1=2"},
          {"cmovz r64, r64", 0.5, "ALU03", "op2>op1=1 flags>op1=1"},
          {"cmovs r64, r64", 0.5, "ALU03", "op2>op1=1 flags>op1=1"}, {"add r64, r64", 0.5});
    test_write_file("blocks.csv", "480f46c1\n");
    EXPECT(0, "compare", "--rank-by", "blocks.csv");
    const struct program *patch = EXPECT(0, EXPORT);
    CHECK_CONTAINS(OUTPUT(patch), "wrong,");
    apply(patch);
    CHECK_TEXT(list_of("CMOV64rr"), "WriteCMOV=1 ");
}

static void time_that_overlapping_ports_cannot_take_goes_on_a_new_unit(void)
{
    if (!create())
        return;
    GIVEN(DB, {"cmovz r64, r64", 9, "ALU03+ALU0123"}, {"lea r64, m [base+disp8]", 4, "ALU1"});
    const char *added = mend_all();
    CHECK_CONTAINS(added, "def Zn3Sequencer : ProcResource<1>;");
    CHECK_CONTAINS(added, "<WriteCMOV, [Zn3ALU03, Zn3ALU0123, Zn3Sequencer], 1, [1, 1, 9], 1>");
    CHECK_CONTAINS(added, "[Zn3ALU1]> {\n  let ReleaseAtCycles = [4];");
}

static void units_and_core_facts_are_edited_in_place(void)
{
    if (!create())
        return;
    GIVEN(DB, {"add r64, r64", 0.17, "ALU012345"}, {"mov r64, m64", 0.25, "LD0123"},
          {"add r64, m64", 0.25, "ALU012345+LD0123"},
          {"popcnt r64, m64", 0.25, "ALU012345+LD0123"});
    given_add_facts(DB, "{\"dispatch_width\": 7.98, \"store_queue\": 104}");
    const char *added = mend_all();
    static const char *const lines[] = {
        "  let IssueWidth = 8;\n",
        "def Zn3ALU4 : ProcResource<1>;\ndef Zn3ALU5 :",
        "def Zn3AGU0123 : ProcResGroup<[Zn3AGU0, Zn3AGU1, Zn3AGU2, Zn3AGU3]>;",
        "Zn3AGU2, Zn3AGU3, Zn3ALU4, Zn3ALU5]> { let BufferSize = 96; }",
        "def Zn3Load : ProcResource<4>;",
        "  let BufferSize = 104;\n",
        "defm : ToyPair<WriteALU, [Zn3ALU012345], 1>;"};
    TABLE_EACH(line, lines)
        CHECK_CONTAINS(added, *line);
    CHECK(!strstr(added, "comment") && !strstr(added, "Sequencer"));
}

static void idioms_and_moves_are_listed_as_measured(void)
{
    if (!create())
        return;
    GIVEN(DB, {"sub r64, r64", 0.25, "ALU0123", "op1=op2>op1>same-register=1"},
          {"and r64, r64", 0.25, "ALU0123", "op1=op2>op1>same-register=0"},
          {"mov r64, r64", 0.25, "ALU0123", "op2>op1=1"});
    const char *added = mend_all();
    CHECK_CONTAINS(added, "InstructionEquivalenceClass<[MOV8rr], TruePred>");
    CHECK_CONTAINS(added, "DepBreakingClass<[XOR32rr, ], ZeroIdiomPredicate>");
    CHECK_CONTAINS(added, "def : IsDepBreakingFunction<[\n  DepBreakingClass<[\n    AND64rr\n");
}

static void one_finding_changes_only_its_own_and_patches_follow_each_other(void)
{
    if (!create())
        return;
    GIVEN(DB, {"mov r64, m64", 0.33, "LD012", "op2.base>op1=4"},
          {"cmovz r64, r64", 1, "ALU1", "op2>op1=1"});
    test_sql(DB, "UPDATE runs SET cpu_model = 'Odd' || char(10) || '--- a/name'");
    EXPECT(0, "compare");
    const struct program *patch = EXPECT(0, EXPORT, "--finding", rank_of("mov r64, m64"));
    static const char *const parts[] = {
        "[X86] ToyModel: fix the latency of MOV64rm\n\n",
        "    mov r64, m64: latency op2.base -> op1 measured 4.00, modelled 5\n",
        "on Odd --- a/name", "-mcpu=(znver3|sibling)", "update_mca_test_checks.py"};
    TABLE_EACH(part, parts)
        CHECK_CONTAINS(OUTPUT(patch), *part);
    CHECK(!strstr(OUTPUT(patch), "alpha"));
    CHECK(!strstr(apply(patch), "CMOV"));
    CHECK_CONTAINS(ERRORS(EXPECT(1, EXPORT, "--finding", rank_of("mov r64, m64"))),
                   "mended already");
    CHECK_TEXT(apply(EXPECT(0, EXPORT, "--top", "30")),
               "defm : ToyPair<WriteCMOV, [Zn3ALU1], 1, [1], 1>;\n");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "export", "--to", "tablegen", "--llvm-src", "tree")),
                   "def ToyModel");
}

static void mistakes_are_told_with_their_remedy(void)
{
    if (!create())
        return;
    GIVEN(DB, {"blsi r64, r64", 0.5, NULL, "op1>op1>false-dependency=1"}, {"add r64, r64", 2});
    CHECK_CONTAINS(ERRORS(EXPECT(1, EXPORT)), "run `opsweep compare`");
    EXPECT(0, "compare");
    CHECK_CONTAINS(ERRORS(EXPECT(1, EXPORT, "--finding", "1,99")), "no finding 99");
    CHECK_CONTAINS(
        ERRORS(EXPECT(1, EXPORT, "--finding",
                      test_sql(DB, "SELECT rank FROM model_findings WHERE metric LIKE 'false%%'"))),
        "false dependency");
    EXPECT(2, EXPORT, "--finding", "3-1");
    EXPECT(2, "export", "--to", "csv", "--top", "1");
    EXPECT(2, "export", "--to", "llvm-patch");
    test_sql(DB, "UPDATE model_resources SET name = 'Other' WHERE name = 'Zn3BRU1'");
    CHECK_CONTAINS(ERRORS(EXPECT(1, EXPORT)), "has no Other");
    test_sql(DB, "UPDATE models SET llvm_version = '3.9'");
    CHECK_CONTAINS(ERRORS(EXPECT(1, EXPORT)), "--llvm-bin");
}

/* Whatever the text, every span lies within it. */
static void any_text_can_be_searched_and_edited(void)
{
    static const char *const pieces[] = {"def ", "defm", " : ", "<",   ">",     "[",  "]",  "{",
                                         "}",    ";",    ",",   "\n",  "//",    "/*", "*/", "\"",
                                         "\\",   "let ", "A",   " = ", "!add(", ")",  "1"};
    for (int round = 0; round < 3000; round++) {
        struct td file = {0};
        for (size_t i = test_random(40); i > 0; i--)
            buffer_append_text(&file.text, pieces[test_random(COUNT_OF(pieces))]);
        struct span statement = td_statement(&file, (int)test_random(3));
        struct span spans[] = {statement, td_argument(&file, statement, test_random(3)),
                               td_field(&file, statement, "A"),
                               td_statement_name(&file, statement)};
        TABLE_EACH(span, spans)
            REQUIRE(span->start <= span->end && span->end <= file.text.size);
        td_change_number(&file, spans[2], 1, 2);
        td_remove_item(&file, spans[1]);
        td_add_lines(&file, statement, "new\n");
        td_apply(&file);
        td_free(&file);
    }
}

const struct test tests[] = {TEST(a_class_is_edited_where_that_fits_its_forms),
                             TEST(a_form_that_the_edit_would_break_keeps_its_figures),
                             TEST(an_opcode_leaves_its_instrw_and_a_reference_is_followed),
                             TEST(operands_get_their_own_reads_and_writes),
                             TEST(forms_of_one_opcode_become_a_variant_and_an_idiom_stays_one),
                             TEST(no_case_is_added_that_another_form_loses_by),
                             TEST(the_usual_form_is_the_one_that_most_are_like),
                             TEST(time_that_overlapping_ports_cannot_take_goes_on_a_new_unit),
                             TEST(units_and_core_facts_are_edited_in_place),
                             TEST(idioms_and_moves_are_listed_as_measured),
                             TEST(one_finding_changes_only_its_own_and_patches_follow_each_other),
                             TEST(mistakes_are_told_with_their_remedy),
                             TEST(any_text_can_be_searched_and_edited),
                             {0}};
