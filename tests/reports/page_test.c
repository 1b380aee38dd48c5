#include "tests/harness/browser.h"
#include "tests/harness/results.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DB "opsweep.db"

/* A real sweep for samples and code, and a second CPU with 20,000 forms and names to escape. */
static void create_database(void)
{
    results_create(DB);
    test_sql(DB, "UPDATE runs SET host = '</script><!--<script>';"
                 "UPDATE forms SET form = '<img src=x>{{data}}' WHERE form = 'push fs'");
    results_add_core_facts(DB);
    test_sql(DB, "UPDATE runs SET check_error = 1.5; INSERT INTO instruments (run_id, role, "
                 "candidate, is_chosen, reason) VALUES (1, 'filler', 'nop', 0, 'it fuses')");
    EXPECT(0, "compare", "--label", "</select><img>");
    CHECK_TEXT(
        test_sql(
            DB,
            "WITH RECURSIVE n (i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 20099) "
            "INSERT INTO forms (id, run_id, form) SELECT i, 1, 'filler ' || i FROM n;"
            "INSERT INTO form_results (form_id, status, throughput) "
            "SELECT id, 'ok', id / 1e3 FROM forms WHERE id >= 100"),
        "");
    EXPECT(0, "sweep", "--filter", "imul r64, r64", "--modes", "latency,throughput");
}

/* The first strip is of the real sweep's throughput job. */
static void check_strip(const char *seen)
{
    static const char samples[] = "FROM throughputs JOIN jobs ON jobs.id = throughputs.job_id JOIN "
                                  "samples USING (job_id) WHERE jobs.run_id = 2";
    double low = 0;
    double high = 0;
    double kept = 0;
    double rejected = 0;
    const char *strip = seen ? strstr(seen, "strip: ") : NULL;
    if (!CHECK(strip && sscanf(strip, "strip: %lf %lf %lf samples kept, %lf", &low, &high, &kept,
                               &rejected) == 4))
        return;
    double least = SQL_NUMBER(
        DB, "SELECT min(samples.cycles / copies) %s AND rejected_reason ISNULL", samples);
    double most = SQL_NUMBER(
        DB, "SELECT max(samples.cycles / copies) %s AND rejected_reason ISNULL", samples);
    CHECK_NEAR(low, 0.98 * least - 0.005, 0.01);
    CHECK_NEAR(high, most + 0.02 * least + 0.005, 0.01);
    CHECK_INTEGER(kept, SQL_NUMBER(DB, "SELECT count(samples.cycles) %s AND rejected_reason ISNULL",
                                   samples));
    CHECK_INTEGER(
        rejected,
        SQL_NUMBER(DB, "SELECT count(samples.cycles) %s AND rejected_reason NOTNULL", samples));
}

static void works_in_a_browser(void)
{
    static const char *const expected[] = {
        "opens: LLVM findings\n",
        "plotted: true\n",
        "finding: 1 finding; true\n",
        "all: 20,024 forms; few rows: true\n",
        "slowest: cpuid\n",
        "last: filler 100\n",
        "wrong ports: 1 form imul r32, r32\n",
        "op11.00LLVM 1op2≤ 9.00 (1)op2.base5.02LLVM 5\n",
        "command: opsweep sweep --filter 'add r64, m64'\n",
        "as text: 19 2 true\n",
        "reason: unstable: op2 -&gt; op1: its samples did not settle\n",
        "hint: op2 -&gt; op1: its samples did not settle\n",
        "core: 2 facts, 1 plotted, 32 KiB\n",
        "knee on its point: true\n",
        "checked: true true\n",
        "ports: 11, coloured: true\n",
        "theme changes: true\n",
        "measured: true true\n",
    };
    create_database();
    struct buffer page = {0};
    buffer_append_text(&page, OUTPUT(EXPECT(0, "compare", "--model", "</select><img>", "--html",
                                            "-", "--with-host")));
    CHECK(!strstr(buffer_text(&page), "http:") && !strstr(buffer_text(&page), "https:"));
    CHECK_THAT(page.size < 400000, "20,000 forms take %zu bytes", page.size);
    const char *seen = browser_drive(buffer_text(&page), "tests/reports/page_driver.js", 1400);
    buffer_free(&page);
    check_strip(seen);
    TABLE_EACH(line, expected)
        CHECK_CONTAINS(seen, *line);
}

/* Two CPUs, of which the first has two models, a skipped form, and names that only a search needs.
 */
static char *create_two_of_each(void)
{
    static const char names[] =
        "WITH given (form, isa) AS (VALUES ('jnz rel8', 'I86'), ('mov rax, m64', 'I86'), ('aesenc "
        "xmm, xmm', 'AES'), ('{evex} vpmulld ymm, ymm, ymm', 'AVX'), ('vcmpps ymm, ymm, ymm, "
        "imm8', "
        "'AVX'), ('jnz rel8 [taken]', 'I86'), "
        "('shl r32, cl', 'I86'), ('shl r32, imm8', 'I86'), ('shl r32, 1', 'I86'), "
        "('movzx r32, m8', 'I86'), ('movzx r32, m16', 'I86'), ('mov r64, m64', 'I86'), "
        "('mov r64, m64 [base+index*scale+disp8]', 'I86'), ('or r64, r64', 'I86'), "
        "('vaddpd zmm{k}{z}, zmm, m64bcst', 'AVX512F_512'), ('vaddpd zmm{k}, zmm, m64bcst', "
        "'AVX512F_512')) "
        "INSERT INTO forms (run_id, form, isa) SELECT 1, form, isa FROM given;"
        "WITH RECURSIVE n (i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 400) "
        "INSERT INTO forms (run_id, form) SELECT 1, 'filler ' || i FROM n;"
        "INSERT INTO forms (run_id, form, skip_reason) VALUES (1, 'hlt', 'privileged');"
        "INSERT INTO form_results (form_id, status) SELECT id, iif(form = 'hlt', 'skipped', 'ok') "
        "FROM forms WHERE run_id = 1 AND id NOT IN (SELECT form_id FROM form_results);"
        "UPDATE forms SET isa = 'AVX2GATHER' WHERE form LIKE 'vpgather%';"
        "UPDATE form_results SET ports_status = 'unstable', status = 'unstable', ports_reason = "
        "'no blocker'" OF("popcnt r64, r64") "UPDATE form_ports SET uops_bound = 'at most'" OF(
            "popcnt r64, r64");
    unlink(DB);
    unlink("other.db");
    results_create(DB);
    results_add_core_facts(DB);
    test_sql(DB, "UPDATE core_facts SET value = 9 WHERE name = 'dispatch_width'");
    EXPECT(0, "compare", "--label", "old", "--mcpu", "znver2");
    EXPECT(0, "compare", "--label", "new");
    CHECK_TEXT(test_sql(DB, "%s", names), "");
    results_create("other.db");
    test_sql(
        "other.db",
        "UPDATE runs SET cpu_model = 'Other', started_at = '2001'; UPDATE forms SET isa = 'OTHER'");
    EXPECT(0, "merge", "other.db");
    return text_duplicate(OUTPUT(EXPECT(0, "report", "--html", "-")));
}

static void check_lines(const char *seen, const char *const *lines, size_t count)
{
    seen = seen ? seen : "no page";
    for (size_t i = 0; i < count; i++)
        CHECK_THAT(strstr(seen, lines[i]) != NULL, "no line %s", lines[i]);
    if (CU_get_number_of_failures() > 0)
        puts(seen);
}

static void answers_a_newcomer(void)
{
    static const char *const expected[] = {
        "jne -&gt; jnz rel8; 2\n",
        "sal eax, cl -&gt; shl r32, cl;",
        "shl $5, %eax -&gt; shl r32, imm8;",
        "shl eax, 1 -&gt; shl r32, 1;",
        "IMUL  R64 ,R64 -&gt; imul r64, r64;",
        "imul r9, r8 -&gt; imul r64, r64; 1\n",
        "addq 8(%rdi), %rax -&gt; add r64, m64; 1\n",
        "movzwl (%rdi), %eax -&gt; movzx r32, m16; 1\n",
        "mov rax, [rdi+rcx*8+16] -&gt; mov r64, m64 [base+index*scale+disp8];",
        "mov rax, qword ptr [rdi] -&gt; mov r64, m64;",
        "ADD (R64, M64) -&gt; add r64, m64; 1\n",
        "ADD_LOCK_M32_I8 -&gt; lock add m32, imm8; 1\n",
        "VADDPD_Z (ZMM, K, ZMM, M64_1to8) -&gt; vaddpd zmm{k}{z}, zmm, m64bcst; 1\n",
        "vaddpd zmm0 {k1}, zmm1, [rax]{1to8} -&gt; vaddpd zmm{k}, zmm, m64bcst;",
        "avx-512 -&gt; vaddpd zmm{k}, zmm, m64bcst; 2\n",
        "avx2 gather -&gt; vpgatherdd ymm, vsib_ymm, ymm; 1\n",
        "vp(min|max)sd -&gt; vpminsd ymm, ymm, ymm; 2\n",
        "cpuid or popcnt -&gt; cpuid; 2\n",
        "cpuid popcnt -&gt; cpuid; 2\n",
        "or -&gt; or r64, r64;",
        "ADD64rm -&gt; add r64, m64;",
        "[( -&gt; undefined; 0\n",
        "byte ptr [rsi] -&gt; rep movsb; 1\n",
        "%ymm2 -&gt; vcmpps ymm, ymm, ymm, imm8; 1\n",
        "[rbp-8] -&gt; mov r64, m64;",
        "imul r64 r64 -&gt; imul r64, r64;",
        "r/m64, r64 -&gt; add r64, r64;",
        "aes-ni -&gt; aesenc xmm, xmm; 1\n",
        "%rbx,%rax -&gt; imul r64, r64; 1\n",
        "ymm17, ymm1, ymm2 -&gt; {evex} vpmulld",
        "rbx, rcx -&gt; popcnt r64, r64; 1\n",
        "AVX2 has its gathers: true\n",
        "why: uops≤1unstable: no blocker|no run has measured it\n",
        "bound: only a longer chain",
        "skipped: “Not skipped” hides 1 form. Show it; then hlt skipped: privileged\n",
        "no finding: No finding is about imul r64, r64.; then Forms imul r64, r64\n",
        "nothing: No form of this CPU matches “zzz”. Clear the search\n",
        "no port: No port is used by mov r64, r64.\n",
        "facts: 2 facts\n",
        "legends: true true\n",
        "cause first: true\n",
        "copied: true true true\n",
        "core fact: true\n",
        "command: opsweep export --to llvm-patch --model 'new' --run 1 --finding \n",
        "change: true\n",
        "search after sorting: add r64, r64, 0\n",
        "hidden filter: true\n",
        "back: LLVM findings, Forms unstable, Forms \n",
        "linked row in sight: true\n",
        "unknown: This CPU has no form “nonesuch”. Search for it; 0 marked\n",
        "unknown finding: new has no finding 999.\n",
        "pattern: add r64, r64|popcnt r64, r64; then 2 forms Only ports 1*ALU0123 ✕\n",
        "point: true\n",
        "baseline: true\n",
        "other CPU: imul r64, r64, 24 forms, model hidden: true\n",
        "focus: column throughput, solid\n",
        "arrows: true, query\n",
        "cut headings: \n",
    };
    static const char *const on_a_phone[] = {"in sight: throughput ports\n", "sideways: \n",
                                             "whole ports: true\n", "panel in sight: true\n"};
    char *page = create_two_of_each();
    check_lines(browser_drive(page, "tests/reports/page_newcomer.js", 1280), expected,
                COUNT_OF(expected));
    check_lines(browser_drive(page, "tests/reports/page_phone.js", 500), on_a_phone,
                COUNT_OF(on_a_phone));
    free(page);
}

static void report_needs_no_comparison(void)
{
    unlink(DB);
    unlink("page.html");
    results_create(DB);
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "report", "--html", "-")), "\"vextractf128 xmm, ymm, imm8\"");
    CHECK(!strstr(OUTPUT(EXPECT(0, "report", "--html", "-")), "alpha"));
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "report", "--html", "-", "--with-host")), "alpha");
    EXPECT(2, "report");
    test_sql(DB, "DELETE FROM forms");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "report", "--html", "page.html")), "no results");
    CHECK(access("page.html", F_OK) != 0);
    results_add_core_facts(DB);
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "report", "--html", "-")), "\"l1_size\"");
}

const struct test tests[] = {
    TEST(works_in_a_browser), TEST(answers_a_newcomer), TEST(report_needs_no_comparison), {0}};
