#include "tests/harness/results.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DB "opsweep.db"

static void create_with_awkward_names(void)
{
    results_create(DB);
    test_sql(DB, "UPDATE runs SET host = '=1+1', cpu_model = '<b a=\"1\">&' || char(1, 10, 233) || "
                 "CAST(x'ff' AS TEXT);"
                 "UPDATE forms SET form = '@SUM(A1), \"x\"' WHERE form = 'cpuid'");
}

static void csv_keeps_text_from_being_formulas(void)
{
    create_with_awkward_names();
    const char *csv = OUTPUT(EXPECT(0, "export", "--to", "CSV", "--with-host"));
    CHECK(text_starts_with(csv,
                           "run_id,form,mnemonic,isa,status,latency_min,latency_max,throughput"));
    CHECK_CONTAINS(csv, "\n1,\"add r64, m64\",add,I86,ok,1.0,5.02,0.33,1.0,1*ALU0123+1*LD012,");
    CHECK_CONTAINS(csv, ",\"'@SUM(A1), \"\"x\"\"\",");
    CHECK_CONTAINS(csv, ",'=1+1,ok,ok,ok,,,,,\n");
}

static void the_host_is_left_out_unless_asked_for(void)
{
    static const char *const formats[] = {"csv", "json", "uops-xml"};
    results_create(DB);
    test_sql(DB, "UPDATE runs SET host = 'secret-host'");
    TABLE_EACH(format, formats) {
        CHECK(!strstr(OUTPUT(EXPECT(0, "export", "--to", *format)), "secret-host"));
        CHECK_CONTAINS(OUTPUT(EXPECT(0, "export", "--to", *format, "--with-host")), "secret-host");
    }
}

static void a_run_with_store_bypass_disabled_says_so(void)
{
    results_create(DB);
    CHECK(!strstr(OUTPUT(EXPECT(0, "export", "--to", "uops-xml")), "ssbd"));
    test_sql(DB, "UPDATE runs SET ssbd = 1");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "export", "--to", "csv")), ",ok,ok,ok,,,,,1\n");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "export", "--to", "json")), "\"ssbd\":1");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "export", "--to", "uops-xml")), " ssbd=\"1\"");
}

static void json_holds_every_latency(void)
{
    results_create(DB);
    char *json = text_duplicate(OUTPUT(EXPECT(0, "export", "--to", "json")));
    CHECK_TEXT(
        test_sql(DB,
                 "SELECT count(*) = (SELECT count(*) FROM forms), "
                 "sum(json_array_length(value, '$.latencies')) = (SELECT count(*) FROM pairs), "
                 "max(value ->> 'throughput') FROM json_each('%s')",
                 json),
        "1|1|150.0");
    free(json);
}

static void xml_has_the_shape_of_uops_info(void)
{
    create_with_awkward_names();
    const char *xml = OUTPUT(EXPECT(0, "export", "--to", "uops-xml"));
    CHECK_CONTAINS(xml, "string=\"VEXTRACTF128 (XMM, YMM, I8)\"");
    CHECK_CONTAINS(xml, "<architecture name=\"ZEN3\" cpu=\"&#60;b "
                        "a=&#34;1&#34;&#62;&#38;&#65533;&#10;&#233;&#65533;\"");
    CHECK_CONTAINS(xml, "TP_unrolled=\"0.33\" uops=\"1\" ports=\"1*ALU0123+1*LD012\">");
    CHECK_CONTAINS(xml, "<latency start_op=\"2\" target_op=\"1\" cycles_addr=\"5\" "
                        "cycles_mem=\"9\" cycles_mem_is_upper_bound=\"1\"/>");
    CHECK_CONTAINS(xml, "max_cycles=\"40\" min_cycles=\"10\"");
    int depth = 0;
    for (const char *tag = strchr(xml + 1, '<'); tag; tag = strchr(tag + 1, '<'))
        depth += tag[1] == '/' ? -1 : strchr(tag, '>')[-1] != '/';
    CHECK_INTEGER(depth, 0);
}

static void each_metric_comes_from_the_newest_run_that_has_it(void)
{
    results_create(DB);
    results_create("later.db");
    test_sql("later.db",
             "UPDATE runs SET started_at = '2999'; DELETE FROM pairs;"
             "UPDATE form_results SET latency_min = NULL, latency_max = NULL, throughput = 77");
    EXPECT(0, "merge", "later.db");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "export", "--to", "csv")),
                   "\n2,\"add r64, m64\",add,I86,ok,1.0,5.02,77.0,");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "export", "--to", "csv", "--run", "1")), ",1.0,5.02,0.33,");
}

static void check_with_tblgen(const char *folder)
{
    char tool[256];
    char include[256];
    char target[300];
    snprintf(tool, sizeof tool, "%s/llvm-tblgen", folder);
    snprintf(include, sizeof include, "%s/../include", folder);
    snprintf(target, sizeof target, "%s/llvm/Target/Target.td", include);
    if (access(target, R_OK) != 0) {
        test_skip("an LLVM lacks its headers, so its llvm-tblgen has not checked the records");
        return;
    }
    const struct program *tblgen = test_run(
        (const char *[]){tool, "-gen-subtarget", "-DOPSWEEP_STUB", "-I", include, "model.td", NULL},
        "");
    CHECK_TEXT(ERRORS(tblgen), "");
    CHECK_CONTAINS(OUTPUT(tblgen), "VPGATHERDDYrm");
}

static void tablegen_records_give_the_measured_figures(void)
{
    results_create(DB);
    CHECK_CONTAINS(ERRORS(EXPECT(1, "export", "--to", "tablegen")), "run `opsweep compare`");
    ARRAY_EACH(folder, results_llvm_folders()) {
        EXPECT(0, "compare", "--llvm-bin", *folder);
        const char *records = OUTPUT(EXPECT(0, "export", "--to", "tablegen"));
        CHECK_CONTAINS(records, "SchedWriteRes<[Zn3ALU2]> {\n  let Latency = 3;");
        CHECK_CONTAINS(records, "let Latency = 6;");
        CHECK_CONTAINS(records, "], (instrs VPMINSDYrr)>;");
        CHECK_CONTAINS(records, "SchedReadAdvance<");
        CHECK(!strstr(records, "ADD64r") && !strstr(records, "VPMAXSD"));
        test_write_file("model.td", records);
        check_with_tblgen(*folder);
    }
}

static void an_output_file_is_whole_or_untouched(void)
{
    results_create(DB);
    CHECK_CONTAINS(ERRORS(EXPECT(1, "export", "--to", "csv", "-o", DB)), "is a database");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "report", "--html", "missing/page.html")), "cannot write");
    CHECK_CONTAINS(ERRORS(EXPECT(2, "export", "--to", "yaml")), "csv, json");
    test_write_file("kept", "precious");
    EXPECT(1, "export", "--to", "tablegen", "-o", "kept");
    CHECK_TEXT(OUTPUT(test_run((const char *[]){"sh", "-c", "cat kept*", NULL}, "")), "precious");
    EXPECT(0, "export", "--to", "csv", "-o", "kept");
    CHECK_CONTAINS(OUTPUT(test_run((const char *[]){"cat", "kept", NULL}, "")), "vpminsd");
}

const struct test tests[] = {TEST(csv_keeps_text_from_being_formulas),
                             TEST(the_host_is_left_out_unless_asked_for),
                             TEST(a_run_with_store_bypass_disabled_says_so),
                             TEST(json_holds_every_latency),
                             TEST(xml_has_the_shape_of_uops_info),
                             TEST(each_metric_comes_from_the_newest_run_that_has_it),
                             TEST(tablegen_records_give_the_measured_figures),
                             TEST(an_output_file_is_whole_or_untouched),
                             {0}};
