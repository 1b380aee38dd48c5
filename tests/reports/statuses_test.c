/* Each figure keeps its own status and reason through every report. */
#include "tests/harness/results.h"

#include <stdio.h>
#include <string.h>

#define DB "opsweep.db"
#define IMUL "imul r64, r64"

static const char figures_sql[] =
    "SELECT status, latency_max, latency_status, latency_run_id, throughput, throughput_status, "
    "uops, ports, ports_status, ports_run_id FROM latest WHERE form = '" IMUL "'";

/* A newer run of the same CPU. */
static void add_run(const char *change)
{
    static int count;
    char path[32];
    snprintf(path, sizeof path, "later%d.db", ++count);
    results_create(path);
    CHECK_TEXT(test_sql(path, "UPDATE runs SET started_at = '2999-%04d'; %s", count, change), "");
    EXPECT(0, "merge", path);
}

static void latest_shows_an_old_figure_with_its_old_status(void)
{
    results_create(DB);
    test_sql(DB, "UPDATE form_results SET status = 'unstable', latency_status = 'unstable', "
                 "latency_reason = 'shaky'");
    add_run("UPDATE form_results SET latency_min = NULL, latency_max = NULL, "
            "latency_status = NULL, latency_reason = NULL, throughput = 2");
    CHECK_TEXT(test_sql(DB, figures_sql), "unstable|3.0|unstable|1|2.0|ok|1.0|1*ALU1|ok|2");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "show", IMUL)), "3.00 (unstable: shaky)");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "export", "--to", "csv")),
                   "\"" IMUL "\",imul,I86,unstable,3.0,3.0,2.0,");
    CHECK_TEXT(test_sql(DB, "SELECT name FROM pragma_table_info('summary') "
                            "EXCEPT SELECT name FROM pragma_table_info('latest')"),
               "");
}

static void a_withheld_figure_is_not_covered_by_an_older_one(void)
{
    results_create(DB);
    add_run("UPDATE form_results SET ports = NULL, uops = 2, ports_reason = 'contradicted'");
    CHECK_TEXT(test_sql(DB, figures_sql), "ok|3.0|ok|2|1.0|ok|2.0||ok|2");
    add_run("UPDATE form_results SET ports = NULL, uops = NULL, ports_reason = 'no blocker', "
            "ports_status = 'unstable', status = 'unstable'");
    CHECK_TEXT(test_sql(DB, figures_sql), "unstable|3.0|ok|3|1.0|ok|||unstable|3");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "show", IMUL)), "unknown (unstable: no blocker)");
}

static void unfinished_and_failed_runs_replace_no_finished_figure(void)
{
    results_create(DB);
    test_sql(DB, "UPDATE form_results SET ports = NULL, uops = NULL, ports_status = NULL");
    add_run("UPDATE runs SET finished_at = NULL; UPDATE form_results SET latency_max = 1");
    add_run("UPDATE form_results SET status = 'failed', latency_status = 'failed', "
            "latency_max = 2, latency_reason = 'crashed', throughput = NULL, uops = NULL, "
            "ports = NULL, throughput_status = NULL, ports_status = NULL");
    CHECK_TEXT(test_sql(DB, figures_sql), "ok|3.0|ok|1|1.0|ok|1.0|1*ALU1|ok|2");
    CHECK_CONTAINS(ERRORS(EXPECT(0, "export", "--to", "csv")), "run 2 is unfinished");
}

/* Whatever the history, the view, the exports and `show` tell the same. */
static void a_run_that_was_killed_early_leaves_a_skipped_form_skipped(void)
{
    results_create(DB);
    test_sql(DB, "DELETE FROM form_results; INSERT INTO form_results (form_id, status) SELECT id, "
                 "'skipped' FROM forms");
    add_run("UPDATE runs SET finished_at = NULL; DELETE FROM form_results");
    CHECK_TEXT(test_sql(DB, "SELECT DISTINCT run_id, status FROM latest"), "1|skipped");
}

static void every_report_chooses_the_same_runs(void)
{
    static const char *const figures[] = {"latency", "throughput", "ports"};
    static const char *const columns[] = {"latency_min", "throughput", "uops"};
    results_create(DB);
    for (int run = 2; run <= 5; run++) {
        add_run(test_random(3) ? "" : "UPDATE runs SET finished_at = NULL");
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            CHECK_TEXT(
                test_sql(DB,
                         "UPDATE form_results SET %s = iif(kind < 2, %d, NULL), "
                         "%s_status = '[\"ok\", \"unstable\", \"ok\", \"failed\"]' ->> kind, "
                         "%s_reason = iif(kind IN (1, 2, 3), 'why', NULL), ports = NULL "
                         "FROM (SELECT id, id * id * %d %% 251 %% 6 AS kind FROM forms "
                         "WHERE run_id = %d) WHERE form_id = id",
                         columns[i], run, figures[i], figures[i], (int)test_random(250) + 1, run),
                "");
    }
    char *json = text_duplicate(OUTPUT(EXPECT(0, "export", "--to", "json")));
    CHECK_TEXT(test_sql(DB,
                        "SELECT count(*) FROM latest, json_each('%s') WHERE (form, run_id, status, "
                        "latency_min, throughput, uops, ports_status) IS (value ->> 'form', "
                        "value ->> 'run_id', value ->> 'status', value ->> 'latency_min', "
                        "value ->> 'throughput', value ->> 'uops', value ->> 'ports_status')",
                        json),
               "24");
    free(json);
    json = text_duplicate(OUTPUT(EXPECT(0, "show", "*", "--format", "json")));
    CHECK_TEXT(test_sql(DB,
                        "WITH shown AS (SELECT value ->> 'form', value ->> 'run_id' FROM "
                        "json_each('%s')), used AS (SELECT form, latency_run_id FROM latest UNION "
                        "SELECT form, throughput_run_id FROM latest UNION SELECT form, "
                        "ports_run_id FROM latest) SELECT count(*) > 30, count(*) = (SELECT "
                        "count(*) FROM shown), min((form, latency_run_id) IN shown) FROM used",
                        json),
               "1|1|1");
    free(json);
}

static void create_with_a_doubtful_latency(const char *path)
{
    results_create(path);
    test_sql(path, "UPDATE form_results SET status = 'unstable', latency_status = 'unstable', "
                   "latency_reason = 'op1 -> op1: two speeds'" OF(IMUL));
}

static void a_doubtful_latency_leaves_the_other_verdicts(void)
{
    create_with_a_doubtful_latency(DB);
    test_sql(DB, "UPDATE form_results SET status = 'unstable', ports_status = 'unstable', "
                 "ports_reason = 'a lost blocker'" OF("imul r32, r32"));
    EXPECT(0, "compare");
    CHECK_TEXT(test_sql(DB, "SELECT metric, verdict, reason FROM model_comparison "
                            "WHERE form LIKE 'imul%%' ORDER BY form, metric"),
               "latency|agrees|\n"
               "ports|uncertain|the measurement did not settle: a lost blocker\n"
               "throughput|agrees|\n"
               "uops|uncertain|the measurement did not settle: a lost blocker\n"
               "latency|uncertain|the measurement did not settle: op1 -> op1: two speeds\n"
               "ports|agrees|\nthroughput|agrees|\nuops|agrees|");
    CHECK(!strstr(OUTPUT(EXPECT(0, "export", "--to", "tablegen")), "IMUL32rr"));
}

static void withheld_ports_and_bounded_uops_get_no_verdict(void)
{
    results_create(DB);
    test_sql(DB, "UPDATE form_ports SET uops_bound = 'at most'" OF("mov r64, r64"));
    test_sql(DB, "UPDATE form_ports SET contradiction = 'mixes'" OF("imul r32, r32"));
    test_sql(DB, "UPDATE form_results SET uops = NULL, ports = NULL, ports_status = 'unstable', "
                 "ports_reason = 'mixes'" OF("imul r32, r32"));
    EXPECT(0, "compare");
    CHECK_TEXT(
        test_sql(DB, "SELECT measured, verdict FROM model_comparison WHERE (form, metric) IN "
                     "(VALUES ('imul r32, r32', 'ports'), ('mov r64, r64', 'uops')) ORDER BY form"),
        "|uncertain\n3.0|uncertain");
    CHECK(!strstr(OUTPUT(EXPECT(0, "export", "--to", "json")), "ALU2"));
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "show", "mov")), "at most 3");
}

static void exports_give_the_status_of_the_figure(void)
{
    create_with_a_doubtful_latency(DB);
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "export", "--to", "csv")),
                   ",unstable,ok,ok,op1 -> op1: two speeds,,,,\n");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "export", "--to", "json")),
                   "\"latency_status\":\"unstable\",\"throughput_status\":\"ok\",\"ports_status\":"
                   "\"ok\",\"latency_reason\":\"op1 -> op1: two speeds\"");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "export", "--to", "uops-xml")),
                   "latency_status=\"unstable\" latency_reason=\"op1 -&#62; op1: two speeds\">");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "export", "--to", "exegesis", "--mode", "latency")),
                   "did not settle: op1 -> op1: two speeds");
    CHECK(!strstr(OUTPUT(EXPECT(0, "export", "--to", "exegesis", "--mode", "inverse_throughput")),
                  "two speeds"));
}

static void diff_takes_each_figure_by_itself(void)
{
    results_create("a.db");
    create_with_a_doubtful_latency("b.db");
    test_sql("b.db", "UPDATE form_results SET ports = '1*ALU2'" OF(IMUL));
    test_sql("b.db", "UPDATE form_results SET uops = 9, ports_status = 'unstable', status = "
                     "'failed', latency_status = 'failed', latency_reason = 'it crashed'" OF(
                         "add r64, r64"));
    const struct program *diff = EXPECT(0, "diff", "a.db", "b.db", "--format", "csv");
    CHECK_TEXT(strchr(OUTPUT(diff), '\n'),
               "\n\"add r64, r64\",status,latency,measured,failed,,,it crashed\n"
               "\"" IMUL "\",ports,,1*ALU1,1*ALU2,,,\n");
    CHECK_CONTAINS(ERRORS(diff), "4 figures are left out");
}

static void an_import_fails_only_the_figure_without_a_result(void)
{
    static const char head[] = "key:\n  instructions: ['IMUL64rr RAX RAX RBX']\n  config: ''\n"
                               "cpu_name: znver3\nllvm_triple: x86_64-unknown-linux-gnu\n";
    struct buffer yaml = {0};
    buffer_printf(&yaml,
                  "---\nmode: latency\n%smeasurements: []\nerror: 'it crashed'\n...\n"
                  "---\nmode: inverse_throughput\n%smeasurements: [{key: inverse_throughput, "
                  "value: 1, per_snippet_value: 1}]\nerror: ''\n...\n",
                  head, head);
    test_write_file("results.yaml", buffer_text(&yaml));
    buffer_free(&yaml);
    EXPECT(0, "import", "results.yaml");
    CHECK_TEXT(test_sql(DB, "SELECT status, latency_status, latency_reason, throughput, "
                            "throughput_status, ports_status FROM summary"),
               "failed|failed|it crashed|1.0|ok|");
}

static void show_gives_the_self_check_and_failed_instruments(void)
{
    create_with_a_doubtful_latency(DB);
    test_sql(DB, "UPDATE runs SET check_error = 1.25; INSERT INTO instruments (run_id, role, "
                 "candidate, is_chosen, reason) VALUES (1, 'filler', 'nop', 0, 'it fuses'), "
                 "(1, 'probe', 'a', 0, 'second best'), (1, 'probe', 'b', 1, 'steady')");
    const char *text = OUTPUT(EXPECT(0, "show", IMUL));
    CHECK_CONTAINS(text, "mean error of 1.3%");
    CHECK_CONTAINS(text, "it fuses");
    CHECK(!strstr(text, "second best"));
    CHECK(!strstr(OUTPUT(EXPECT(0, "show", "popcnt")), "it fuses"));
}

const struct test tests[] = {TEST(latest_shows_an_old_figure_with_its_old_status),
                             TEST(a_withheld_figure_is_not_covered_by_an_older_one),
                             TEST(unfinished_and_failed_runs_replace_no_finished_figure),
                             TEST(a_run_that_was_killed_early_leaves_a_skipped_form_skipped),
                             TEST(every_report_chooses_the_same_runs),
                             TEST(a_doubtful_latency_leaves_the_other_verdicts),
                             TEST(withheld_ports_and_bounded_uops_get_no_verdict),
                             TEST(exports_give_the_status_of_the_figure),
                             TEST(diff_takes_each_figure_by_itself),
                             TEST(an_import_fails_only_the_figure_without_a_result),
                             TEST(show_gives_the_self_check_and_failed_instruments),
                             {0}};
