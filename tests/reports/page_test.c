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
        "op11.00LLVM 1op2≤ 9.00op2.base5.02LLVM 5\n",
        "command: opsweep sweep --filter 'add r64, m64'\n",
        "as text: 19 2 true\n",
        "reason: latency, unstable: op2 -&gt; op1: its samples did not settle.\n",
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
    buffer_append_text(&page, "<script>");
    results_read_source(&page, "tests/reports/page_driver.js");
    buffer_append_text(&page, "</script>");
    test_write_file("page.html", buffer_text(&page));
    buffer_free(&page);

    const char *document = OUTPUT(
        test_run((const char *[]){"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                                  "--user-data-dir=profile", "--disable-background-networking",
                                  "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1400,900",
                                  "--dump-dom", "page.html", NULL},
                 ""));
    const char *seen = strstr(document, "<pre>SEEN");
    check_strip(seen);
    TABLE_EACH(line, expected)
        CHECK_CONTAINS(seen, *line);
}

static void report_needs_no_comparison(void)
{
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

const struct test tests[] = {TEST(works_in_a_browser), TEST(report_needs_no_comparison), {0}};
