#include "tests/harness/results.h"

#include <stdio.h>
#include <string.h>

#define DB "opsweep.db"

/* Each must have a section. A view's must cover all its columns; a table's need not. */
static const char public_names[] =
    "summary latest latencies throughputs port_usage port_pressure failures runs forms jobs counts "
    "job_counts model_comparison model_latencies model_instructions model_findings model_changes "
    "model_finding_forms model_core_facts core_facts latest_core_facts core_curves repeats "
    "instruments "
    "experiments";
/* Described once for all. */
static const char common_columns[] = "run_id form job_id model model_id llvm_opcode sched_class";

/* The names in the first column of the section's table. */
static void list_documented(text_list *columns, const char *reference, const char *name)
{
    char heading[80];
    snprintf(heading, sizeof heading, "\n### %s\n", name);
    const char *line = strstr(reference, heading);
    if (!CHECK_THAT(line, "docs/schema.md has no section for %s", name))
        return;
    while ((line = strchr(line + 1, '\n')) && line[1] != '#') {
        if (!text_starts_with(line, "\n| `"))
            continue;
        char *cell = strndup(line + 2, strcspn(line + 2, "|"));
        text_list_split(columns, cell, "`,");
        free(cell);
    }
}

static void the_reference_matches_the_schema(void)
{
    struct buffer reference = {0};
    text_list names = {0};
    results_create(DB);
    results_read_source(&reference, "docs/schema.md");
    text_list_split(&names, public_names, " ");
    ARRAY_EACH(name, &names) {
        text_list documented = {0};
        text_list actual = {0};
        list_documented(&documented, buffer_text(&reference), *name);
        text_list_split(&actual, test_sql(DB, "SELECT name FROM pragma_table_xinfo('%s')", *name),
                        "\n");
        ARRAY_EACH(column, &documented)
            CHECK_THAT(text_list_contains(&actual, *column), "%s has no column %s", *name, *column);
        text_list_split(&documented, common_columns, " ");
        if (text_equal(test_sql(DB, "SELECT type FROM sqlite_schema WHERE name = '%s'", *name),
                       "view"))
            ARRAY_EACH(column, &actual)
                CHECK_THAT(text_list_contains(&documented, *column), "docs/schema.md lacks %s.%s",
                           *name, *column);
        text_list_free(&documented);
        text_list_free(&actual);
    }
    text_list_free(&names);
    buffer_free(&reference);
}

/* Two runs of an injected CPU, a comparison, and a real sweep: enough for every query to find rows.
 */
static void create_database(void)
{
    results_create(DB);
    results_add_core_facts(DB);
    results_create("again.db");
    test_sql("again.db", "UPDATE form_results SET throughput = 100 * throughput;"
                         "UPDATE forms SET skip_reason = 'injected' WHERE form = 'cpuid'");
    EXPECT(0, "compare");
    EXPECT(0, "merge", "again.db");
    EXPECT(0, "sweep", "--filter", "imul r64, r64", "--modes", "throughput");
}

static void every_query_of_the_cookbook_finds_rows(void)
{
    struct buffer cookbook = {0};
    size_t count = 0;
    create_database();
    results_read_source(&cookbook, "docs/cookbook.md");
    for (const char *at = buffer_text(&cookbook); (at = strstr(at, "```sql\n")); count++) {
        at += strlen("```sql\n");
        char *sql = strndup(at, strcspn(at, "`"));
        CHECK_THAT(EXPECT(0, "query", sql)->output.size > 0, "no rows from %s", sql);
        const struct program *shell = test_run((const char *[]){"sqlite3", DB, sql, NULL}, "");
        CHECK_THAT(shell->output.size > 0, "the sqlite3 shell says %s", ERRORS(shell));
        free(sql);
    }
    CHECK(count >= 12);
    buffer_free(&cookbook);
}

const struct test tests[] = {
    TEST(the_reference_matches_the_schema), TEST(every_query_of_the_cookbook_finds_rows), {0}};
