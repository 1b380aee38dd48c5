#include "isa/x86/cpu.h"
#include "reports/analysis/analysis.h"
#include "support/file.h"
#include "tests/harness/browser.h"
#include "tests/harness/results.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DB "opsweep.db"
#define LOOP                                                                                       \
    "1: imul rax, rbx; mov rcx, rax; xor edx, edx; imul rcx, rcx; mov rax, rcx; dec rsi; jnz 1b"

static void create(const char *path)
{
    struct buffer sql = {0};
    unlink(path);
    results_create(path);
    results_read_source(&sql, "tests/harness/zen3_loops.sql");
    CHECK_TEXT(test_sql(path, "%s", buffer_text(&sql)), "");
    buffer_free(&sql);
}

/* Another CPU, whose multiplier takes 5 cycles. */
static void add_other_cpu(void)
{
    create("other.db");
    test_sql("other.db",
             "UPDATE runs SET uarch = 'other', cpu_model = 'Slow <b>', cpu_signature = "
             "'x', started_at = '2001'; UPDATE pairs SET stored_cycles = 5.0" OF("imul r64, r64"));
    EXPECT(0, "merge", "other.db");
}

static void make_host(const char *uarch)
{
    struct cpu host;
    cpu_identify(&host);
    test_sql(DB, "UPDATE runs SET cpu_model = '%s', cpu_signature = '%s' WHERE uarch = '%s'",
             host.brand, host.signature, uarch);
}

/* Evaluates SQL on each element `value` of an array in the program's JSON. */
static const char *pick(const struct program *program, const char *array, const char *expressions)
{
    static struct buffer json;
    buffer_clear(&json);
    for (const char *at = OUTPUT(program); *at; at++)
        buffer_printf(&json, *at == '\'' ? "'%c" : "%c", *at);
    return test_sql(":memory:", "SELECT %s FROM json_each('%s', '%s')", expressions,
                    buffer_text(&json), array);
}

static void the_table_explains_a_loop(void)
{
    static const char *const expected[] = {
        "status  predicted  bottleneck\n",
        "6.000  loop-carried chain\n",
        "Injected Zen 3 (znver3): 6.00 cycles a pass. Bottleneck: loop-carried chain.\n",
        "Easing the bottleneck can gain up to 4.00 cycles (67%); then comes ports ALU1 at 2.00.\n",
        "6.00  ########################\n",
        "2.00  ########\n",
        "front end (dispatch)",
        "imul rax, rbx     1  1*ALU1         3.0  * chain\n",
        "mov rcx, rax      1  none           0.0  * chain, eliminated\n",
        "  idiom\n",
        "  fused, taken\n",
        "Critical chain: 6.00 cycles a pass\n",
        "imul rcx, rcx    3.00  rcx\n",
        "mov rax, rcx     0.00  rax, to the next pass\n",
        "Assumed:\n  - one pass of the loop\n",
    };
    create(DB);
    const char *text = OUTPUT(EXPECT(0, "analyze", LOOP));
    TABLE_EACH(line, expected)
        CHECK_CONTAINS(text, *line);
    CHECK_TEXT(OUTPUT(EXPECT(0, "analyze", "--brief", "imul rax, rax")),
               "name           status  predicted  bottleneck\n"
               "imul rax, rax  ok          3.000  loop-carried chain\n");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "analyze", "add [rdi], rax")), "memory, to the next pass");

    text = OUTPUT(EXPECT(0, "analyze", "imul rax, rax; imul rbx, rbx; imul rcx, rcx"));
    CHECK_CONTAINS(text, "As tight as the bottleneck: ");
    CHECK_CONTAINS(text, "Easing both can gain");
}

static void json_has_all_of_it(void)
{
    create(DB);
    const struct program *json = EXPECT(0, "analyze", LOOP, "--format", "json");
    CHECK_TEXT(pick(json, "$",
                    "value ->> 'predicted', value ->> 'bottleneck', value ->> 'next_limit', "
                    "value ->> 'uops', value ->> 'ports', value ->> '$.pressure.ALU1'"),
               "6|loop-carried chain|ports ALU1|6|1*ALU0123+2*ALU1|2");
    CHECK_TEXT(pick(json, "$[0].chain",
                    "value ->> 'instruction', value ->> 'cycles', value ->> "
                    "'through', value ->> 'passes'"),
               "0|3|rax|1\n1|0|rcx|0\n3|3|rcx|0\n4|0|rax|0");
    CHECK_CONTAINS(
        pick(json, "$[0].instructions",
             "value ->> 'form', value ->> 'bytes', value ->> 'traits', value ->> "
             "'is_limiting', value ->> 'pressure'"),
        "xor r32, r32|31d2|[\"idiom\"]|0|{}\nimul r64, r64|480fafc9|[\"chain\"]|1|{\"ALU1\":1}\n");
    CHECK_TEXT(pick(json, "$[0].timeline",
                    "count(DISTINCT value ->> 'instruction'), count(DISTINCT "
                    "value ->> 'pass') > 1"),
               "7|1");
    CHECK_TEXT(pick(json, "$[0].limits", "max(value ->> 'cycles'), count(*) > 3"), "6|1");

    json = EXPECT(0, "analyze",
                  "imul rax, rbx; xor eax, eax; add rcx, rdx; imul rax, rbx; xor eax, eax",
                  "--format", "json");
    CHECK_TEXT(pick(json, "$[0].instructions", "group_concat(value ->> 'is_limiting')"),
               "1,0,0,1,0");
    CHECK_TEXT(
        OUTPUT(EXPECT(0, "analyze", "--hex", "480fafc0", "--format", "csv")),
        "name,uarch,status,predicted,bottleneck,next_limit,next_cycles,cpu,run_id,error,note\n"
        "480fafc0,znver3,ok,3,loop-carried chain,ports ALU1,1,Injected Zen 3,1,,\n");
}

static void ok_rests_on_nothing_unknown(void)
{
    create(DB);
    const struct program *partly = EXPECT(0, "analyze", "imul rax, rax; sub rbx, rcx");
    CHECK_CONTAINS(OUTPUT(partly), "uncertain");
    CHECK_CONTAINS(OUTPUT(partly), "perhaps 3.00 cycles");
    CHECK_CONTAINS(OUTPUT(partly), "Unknown:\n  - `sub r64, r64` was not measured");
    CHECK_CONTAINS(OUTPUT(partly), "?  ?");
    CHECK_CONTAINS(ERRORS(partly), "on znver3: opsweep sweep --filter 'sub r64, r64'\n");
    CHECK_CONTAINS(ERRORS(EXPECT(0, "analyze", "--brief", "imul rax, rax; sub rbx, rcx")),
                   "`sub r64, r64` was not measured");

    const struct program *json =
        EXPECT(1, "analyze", "--format", "json", "vpmulld ymm0, ymm0, ymm1", "sub rbx, rcx",
               "imul rax, rax; vpaddd zmm0, zmm0, zmm0");
    CHECK_TEXT(
        pick(json, "$", "value ->> 'status', value ->> 'predicted' NOTNULL, value ->> 'error'"),
        "uncertain|1|\nfailed|0|none of its instructions was measured on this CPU\n"
        "skipped|0|`vpaddd zmm, zmm, zmm` is not on this CPU: it lacks avx512f");
    CHECK(!strstr(ERRORS(json), "--filter 'vpaddd"));

    CHECK_TEXT(ERRORS(EXPECT(0, "analyze", "vpmulld ymm0, ymm0, ymm1")), "");
    test_sql(DB, "UPDATE runs SET settings = '{\"modes\":[\"latency\"]}'; INSERT INTO forms "
                 "(run_id, form, skip_reason) VALUES (1, 'hlt', 'privileged')");
    CHECK_CONTAINS(ERRORS(EXPECT(0, "analyze", "vpmulld ymm0, ymm0, ymm1")), ": opsweep sweep\n");
    test_sql(DB, "DELETE FROM port_blockers; DELETE FROM core_facts; DELETE FROM form_throughputs");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "analyze", "mov rax, rbx")), "no figure that limits it");
    CHECK_TEXT(ERRORS(EXPECT(1, "analyze", "hlt")),
               "opsweep: hlt: `hlt` cannot be swept: privileged\n");
}

static void a_call_counts_each_pass_of_its_loop(void)
{
    static const char counts[] = "value ->> 'address', value ->> 'text', value ->> 'times'";
    create(DB);
    test_write_file("f.s", ".intel_syntax noprefix\n.type g, @function\ng: ret\n.size g, 1\n"
                           ".type f, @function\nf: xor eax, eax\n1: imul rax, rax\ndec rdi\n"
                           "jnz 1b\nret\n.size f, . - f\n");
    const struct program *json = EXPECT(0, "analyze", "--file", "f.s", "--function", "f", "--reg",
                                        "rdi=50", "--format=json");
    CHECK_TEXT(
        pick(json, "$[0].instructions", counts),
        "|call 1|1\n1|xor eax, eax|1\n3|imul rax, rax|50\n7|dec rdi|50\n10|jne 3|50\n12|ret|1");
    CHECK_TEXT(pick(json, "$", "value ->> 'per', value ->> 'predicted' BETWEEN 50 AND 170"),
               "call|1");
    CHECK_TEXT(pick(json, "$", "json_array_length(value, '$.chain') <= 6"), "1");
    json = EXPECT(0, "analyze", "--file", "f.s", "--loops", "--format=json");
    CHECK_TEXT(pick(json, "$[0].instructions", counts),
               "3|imul rax, rax|1\n7|dec rdi|1\n10|jne 3|1");
    CHECK_TEXT(pick(json, "$", "value ->> 'per', value ->> 'predicted'"), "pass|3");
    CHECK_CONTAINS(
        ERRORS(EXPECT(1, "analyze", "--file", "f.s", "--function", "f", "--reg", "rdi=999999")),
        "one call could not be followed");
}

static void nothing_is_run_or_written(void)
{
    struct buffer before = {0};
    struct buffer after = {0};
    struct error error;
    mkdir("locked", 0700);
    create("locked/a.db");
    make_host("znver3");
    REQUIRE(file_read("locked/a.db", 1 << 24, &before, &error));
    chmod("locked/a.db", 0400);
    chmod("locked", 0500);
    const char *text = OUTPUT(EXPECT(0, "analyze", "--db", "locked/a.db", "--reg", "rdi=0",
                                     "imul rax, rax; add rbx, [rdi]"));
    CHECK_CONTAINS(text, "perhaps 3.00 cycles");
    CHECK_CONTAINS(text, "and may crash");
    chmod("locked", 0700);
    REQUIRE(file_read("locked/a.db", 1 << 24, &after, &error));
    CHECK(before.size == after.size && memcmp(before.data, after.data, after.size) == 0);
    buffer_free(&before);
    buffer_free(&after);
}

static void without_a_sweep_it_gives_the_command(void)
{
    unlink(DB);
    CHECK_CONTAINS(ERRORS(EXPECT(1, "analyze", "nop")), "there is no opsweep.db. `opsweep sweep` ");
    CHECK(access(DB, F_OK) != 0);
    create("it's.db");
    test_sql("it's.db", "UPDATE runs SET kind = 'measure'");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "analyze", "--db", "it's.db", "nop")),
                   "`opsweep sweep --db 'it'\\''s.db'`");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "analyze", "--db", "it's.db", "--run", "1", "nop")),
                   "has no sweep 1");
    EXPECT(2, "analyze", "--brief", "--explain", "nop");
    EXPECT(2, "analyze", "--events", "page-faults", "nop");
}

static void cpus_stand_side_by_side(void)
{
    create(DB);
    add_other_cpu();
    const char *text = OUTPUT(EXPECT(0, "analyze", "imul rax, rax"));
    CHECK_CONTAINS(text, "imul rax, rax  znver3  ok          3.000");
    CHECK_CONTAINS(text, "imul rax, rax  other   ok          5.000");
    CHECK_CONTAINS(text, "3.00  ############  loop-carried chain      5.00  ############\n");
    CHECK_CONTAINS(text, "Critical chain on other: 5.00");
    static const char cpus[] = "value ->> 'uarch'";
    CHECK_TEXT(
        pick(EXPECT(0, "analyze", "imul rax, rax", "--format=json", "--uarch", "slow*"), "$", cpus),
        "other");
    CHECK_TEXT(
        pick(EXPECT(0, "analyze", "imul rax, rax", "--format=json", "--run", "2"), "$", cpus),
        "other");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "analyze", "nop", "--uarch", "z80")), "other (Slow <b>)");
    make_host("other");
    CHECK_TEXT(pick(EXPECT(0, "analyze", "imul rax, rax", "--format=json"), "$", cpus),
               "other\nznver3");

    test_sql(DB,
             "UPDATE runs SET uarch = 'same'; DELETE FROM form_results WHERE form_id IN (SELECT "
             "id FROM forms WHERE (form, run_id) = ('dec r64', 2))");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "analyze", "imul rax, rax")), "same run 2 uops");
    CHECK_CONTAINS(ERRORS(EXPECT(0, "analyze", "dec rax")), "dec rax on same run 2: none of its");
}

static void measuring_is_compared_with_this_cpu_alone(void)
{
    create(DB);
    add_other_cpu();
    CHECK_CONTAINS(ERRORS(EXPECT(1, "analyze", "--measure", "imul rax, rax")), "for another");
    make_host("other");
    const struct program *json =
        EXPECT(1, "analyze", "--db", DB, "--measure", "--rounds", "1", "--format=json", "--reg",
               "rdi=0", "imul rax, rax", "add rax, [rdi]");
    CHECK_TEXT(
        pick(json, "$",
             "value ->> 'uarch', value ->> 'status' = 'failed', value ->> 'cycles' BETWEEN 2 "
             "AND 9, abs(value ->> 'error_percent' - 100 * (5 / (value ->> 'cycles') - 1)) < 0.01, "
             "value ->> 'error' LIKE 'measuring: SIGSEGV%'"),
        "other|0|1|1|\nznver3|0|||\nother|1|||1\nznver3|0|||");
    CHECK_TEXT(test_sql(DB, "SELECT count(*) FROM runs"), "2");
}

static void an_unsettled_measurement_is_not_ok(void)
{
    static const uint8_t imul[] = {0x48, 0x0f, 0xaf, 0xc0};
    struct subject subject = {"imul", .code = {imul, sizeof imul},
                              .timing = {"unstable", "noisy", 3.5}};
    struct error error;
    struct analysis analysis;
    create(DB);
    struct database *database = database_open(DB, DATABASE_READ, &error);
    REQUIRE(database && analysis_open_cpu(&analysis, database, 1));
    analysis_make(&analysis, &subject, DETAIL_CYCLES);
    CHECK_TEXT(analysis.status, "ok");
    analysis.is_host = true;
    analysis_make(&analysis, &subject, DETAIL_CYCLES);
    CHECK_TEXT(analysis.status, "unstable");
    CHECK_TEXT(buffer_text(&analysis.note), "measuring: noisy");
    analysis_close_cpu(&analysis);
    database_close(database);
}

static void long_lists_are_kept_in_bounds(void)
{
    create(DB);
    const char *text = OUTPUT(
        EXPECT(0, "analyze",
               ".rept 9; xor eax, eax; imul rax, rbx; xor ecx, ecx; imul ecx, ebx; add rcx, [rdi]; "
               "vmulps ymm0, ymm1, ymm2; vaddps ymm3, ymm1, [rsi]; .endr; dec rdx"));
    CHECK_CONTAINS(text, "\n  loop-carried chain");
    struct buffer blocks = {0};
    for (int i = 0; i < 502; i++)
        buffer_append_text(&blocks, "480fafc0\n");
    test_write_file("blocks.csv", buffer_text(&blocks));
    buffer_free(&blocks);
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "analyze", "--blocks", "blocks.csv", "--html", "-")),
                   "\"leftOut\":2,");

    for (int i = 0; i < 3; i++) {
        create("other.db");
        test_sql("other.db", "UPDATE runs SET uarch = 'cpu%d', cpu_model = '%d'", i, i);
        EXPECT(0, "merge", "other.db");
    }
    text = OUTPUT(EXPECT(0, "analyze", "imul rax, rax"));
    CHECK_CONTAINS(text, "Critical chain on cpu0: 3.00");
    CHECK_CONTAINS(text, "Critical chain: 3.00");
}

/* Both read one sweep, so they agree even where noise has left a figure unknown. */
static void measure_has_the_same_ports(void)
{
    static const char loop[] = "1: add rax, [rdi]; jmp 2f; hlt; 2: xor ecx, ecx; dec rsi; jnz 1b";
    static const char totals[] = "value ->> 'uops', value ->> 'ports'";
    char *measured = text_duplicate(pick(
        EXPECT(0, "measure", "--db", "p.db", "--rounds", "1", "--ports", "--format=json", loop),
        "$", totals));
    CHECK_TEXT(pick(EXPECT(0, "analyze", "--db", "p.db", "--format=json", loop), "$", totals),
               measured);
    CHECK_TEXT(
        test_sql("p.db", "SELECT sum(form = 'jnz rel8 [taken]'), sum(form = 'hlt') FROM forms"),
        "1|0");
    free(measured);
}

static void blocks_go_on_after_bad_rows(void)
{
    static const char columns[] = "value ->> 'name', value ->> 'status' = 'skipped', value ->> "
                                  "'predicted', value ->> 'line', value ->> 'frequency'";
    static const char rows[] = "480fafc0|0|3|1|0.5\nline 2|1||2|\n480fafc0480fafc0|0|6|3|0.25";
    create(DB);
    make_host("znver3");
    test_write_file("blocks.csv", "480fafc0,0.5\nzz\n480fafc0480fafc0,0.25\n");
    const struct program *json = EXPECT(0, "analyze", "--blocks", "blocks.csv", "--format=json");
    CHECK_TEXT(pick(json, "$", columns), rows);
    CHECK_CONTAINS(ERRORS(json), "blocks.csv:2:");
    CHECK(!strstr(OUTPUT(json), "instructions"));
    json =
        EXPECT(0, "analyze", "--blocks", "blocks.csv", "--format=json", "--explain", "--measure");
    CHECK_TEXT(pick(json, "$", columns), rows);
    CHECK_TEXT(pick(json, "$",
                    "json_array_length(value, '$.instructions'), value ->> 'cycles' / "
                    "(value ->> 'predicted') BETWEEN 0.7 AND 2"),
               "1|1\n0|\n2|1");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "analyze", "--blocks", "blocks.csv", "--explain")),
                   "Critical chain: 6.00");
    test_write_file("blocks.csv", "4829d8\n");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "analyze", "--blocks", "blocks.csv")),
                   "no block of blocks.csv");
}

static void the_page_works_in_a_browser(void)
{
    static const char *const expected[] = {
        "loops: 2 loops, 4 rows\n",
        "cpus: 2, tiles: 6.00 loop-carried chain\n",
        "pressure: ALU1 2.00\n",
        "chain: 4 links, through rax, to the next pass\n",
        "timeline: true, marked in each pass: 4, joined: true\n",
        "as text: true 0\n",
        "second: 3.00\n",
        "theme changes: true\n",
        "fits: true\n",
    };
    create(DB);
    add_other_cpu();
    test_write_file("two.s", "# LLVM-MCA-BEGIN </div><img src=x>{{data}}\"\\\xff\n" LOOP
                             "\n# LLVM-MCA-END\n# LLVM-MCA-BEGIN\nimul rax, rax\n# LLVM-MCA-END\n");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "analyze", "--file", "two.s", "--html", "two.s")), "two.s");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "analyze", "--file", "two.s", "--format=json")),
                   "\\\"\\\\\xef\xbf\xbd\"");
    EXPECT(1, "analyze", "bogus", "--html", "page.html");
    CHECK(access("page.html", F_OK) != 0);
    struct buffer page = {0};
    buffer_append_text(&page, OUTPUT(EXPECT(0, "analyze", "--file", "two.s", "--html", "-")));
    CHECK(text_starts_with(buffer_text(&page), "<!DOCTYPE"));
    CHECK(!strstr(buffer_text(&page), "http:") && !strstr(buffer_text(&page), "https:"));
    const char *seen = browser_drive(buffer_text(&page), "tests/cli/analyze_driver.js", 500);
    TABLE_EACH(line, expected)
        CHECK_CONTAINS(seen, *line);
    buffer_free(&page);
}

const struct test tests[] = {TEST(the_table_explains_a_loop),
                             TEST(json_has_all_of_it),
                             TEST(ok_rests_on_nothing_unknown),
                             TEST(a_call_counts_each_pass_of_its_loop),
                             TEST(nothing_is_run_or_written),
                             TEST(without_a_sweep_it_gives_the_command),
                             TEST(cpus_stand_side_by_side),
                             TEST(measuring_is_compared_with_this_cpu_alone),
                             TEST(an_unsettled_measurement_is_not_ok),
                             TEST(long_lists_are_kept_in_bounds),
                             TEST(measure_has_the_same_ports),
                             TEST(blocks_go_on_after_bad_rows),
                             TEST(the_page_works_in_a_browser),
                             {0}};
