/* A database of each released format, as tests/schema/versions/make left it, still opens whole. */
#include "schema/sqlite.h"
#include "support/timer.h"
#include "tests/harness/results.h"

#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define OLD "old.db"
#define SHELL(command) test_run((const char *[]){"sh", "-c", command, OPSWEEP_PROGRAM, NULL}, "")

static const char schema_sql[] =
    "SELECT type, name, tbl_name, sql FROM sqlite_schema ORDER BY 2; PRAGMA user_version;"
    "PRAGMA application_id; PRAGMA journal_mode; PRAGMA integrity_check; PRAGMA foreign_key_check";
/* Those that the format's docs/schema.md described. */
static const char documented_names[] =
    "summary latest latencies throughputs port_usage port_pressure failures runs forms jobs counts "
    "job_counts model_comparison model_latencies model_instructions model_findings model_changes "
    "snippets";

static void copy_version(int version, const char *copy)
{
    char path[sizeof SOURCE_DIRECTORY + 48];
    snprintf(path, sizeof path, SOURCE_DIRECTORY "/tests/schema/versions/%d.db", version);
    REQUIRE(test_run((const char *[]){"install", "-m644", path, copy, NULL}, "")->exit_status == 0);
}

static int format_of(const char *path)
{
    return (int)SQL_NUMBER(path, "PRAGMA user_version");
}

/* Every row has the same values in the columns that it had. A job's code is stored in another way
 * now, and is compared as `show` lists it. */
static void check_same_rows(const char *before, const char *after)
{
    text_list names = {0};
    text_list_split(&names, documented_names, " ");
    ARRAY_EACH(name, &names) {
        char *columns = text_duplicate(
            test_sql(before,
                     "SELECT group_concat('[' || name || ']') FROM pragma_table_info('%s') WHERE "
                     "name NOT IN ('stage', 'setup', 'body', 'rewind', 'state_id')",
                     *name));
        const char *format = "SELECT %s FROM %s ORDER BY %s";
        char *expected = text_duplicate(test_sql(before, format, columns, *name, columns));
        CHECK(!text_starts_with(expected, "error"));
        CHECK_THAT(text_equal(test_sql(after, format, columns, *name, columns), expected),
                   "%s has changed", *name);
        free(expected);
        free(columns);
    }
    text_list_free(&names);
}

static void check_reads_whole(const char *path)
{
    const char *text = OUTPUT(EXPECT(0, "show", "--evidence", "--db", path, "add"));
    CHECK_CONTAINS(text, "LLVM's tables");
    CHECK_CONTAINS(text, "add r");
}

static void every_format_opens_whole(void)
{
    for (int version = 1; version < DATABASE_VERSION; version++) {
        copy_version(version, "original.db");
        copy_version(version, OLD);
        check_reads_whole(OLD);
        EXPECT(0, "report", "--db", OLD, "--html", "page.html");
        CHECK_INTEGER(SHELL("cmp old.db original.db")->exit_status, 0);
        CHECK_CONTAINS(ERRORS(EXPECT(0, "upgrade", "--db", OLD)), "upgrading old.db");
        check_same_rows("original.db", OLD);
        check_reads_whole(OLD);
        CHECK(!strstr(ERRORS(EXPECT(0, "plan", "--db", OLD, "--filter", "nop")), "upgrading"));
    }
}

static void an_upgraded_file_has_the_schema_of_a_new_one(void)
{
    database_close(database_open("new.db", DATABASE_CREATE, &(struct error){0}));
    char *expected = text_duplicate(test_sql("new.db", schema_sql));
    CHECK_CONTAINS(expected, "CREATE VIEW summary");
    for (int version = 1; version < DATABASE_VERSION; version++) {
        copy_version(version, OLD);
        database_close(database_open(OLD, DATABASE_WRITE, &(struct error){0}));
        CHECK_TEXT(test_sql(OLD, schema_sql), expected);
    }
    free(expected);
}

static void old_forms_get_a_status_for_each_figure(void)
{
    static const struct {
        const char *status, *change, *expected;
    } cases[] = {
        {"ok", "", "ok|ok|ok|ok||"},
        {"unstable", "UPDATE pairs SET quality = 'unstable'",
         "unstable|unstable|ok|ok|op1 -> op1: its samples did not settle|"},
        {"unstable", "UPDATE form_throughputs SET quality = 'impossible', reason = 'too fast'",
         "unstable|ok|unstable|unstable||too fast"},
        {"unstable",
         "UPDATE form_throughputs SET quality = 'impossible', reason = 'too fast';"
         "UPDATE form_results SET throughput = NULL, uops = NULL, ports = NULL",
         "unstable|unstable|||its throughput is in doubt: too fast|"},
        {"failed", "UPDATE jobs SET state = 'failed', error = 'crashed' WHERE kind = 'latency'",
         "failed|failed|ok|ok|crashed|"},
        {"failed", "", "failed|failed|failed|failed|the run had one status for all figures|the"},
        {"ok", "UPDATE pairs SET quality = 'unstable'", "ok|ok|ok|ok||"},
        {"skipped", "", "skipped|skipped|skipped|skipped||"},
    };
    TABLE_EACH(row, cases) {
        copy_version(1, OLD);
        CHECK_TEXT(
            test_sql(OLD, "UPDATE form_results SET status = '%s'; %s", row->status, row->change),
            "");
        EXPECT(0, "upgrade", "--db", OLD);
        CHECK_CONTAINS(test_sql(OLD, "SELECT status, latency_status, throughput_status, "
                                     "ports_status, latency_reason, throughput_reason FROM summary "
                                     "WHERE form = 'bswap r64'"),
                       row->expected);
    }
}

static void what_users_added_stays(void)
{
    copy_version(1, OLD);
    CHECK_TEXT(
        test_sql(
            OLD,
            "CREATE TABLE notes (form_id REFERENCES forms, text); INSERT INTO notes VALUES (1, "
            "'mine'); CREATE VIEW slow AS SELECT form FROM summary JOIN runs ON id = run_id;"
            "CREATE INDEX by_isa ON forms (isa); CREATE INDEX by_stage ON runs (stage);"
            "CREATE TRIGGER log AFTER INSERT ON runs BEGIN INSERT INTO notes VALUES (1, 'new');"
            "END; ALTER TABLE forms ADD COLUMN \"my \"\"tag\" TEXT;"
            "UPDATE forms SET \"my \"\"tag\" = 'hot' WHERE form = 'hlt';"
            "ALTER TABLE form_throughputs ADD COLUMN value INT; UPDATE form_throughputs SET value "
            "= form_id; CREATE TABLE Experiments (x); INSERT INTO experiments VALUES (7);"
            "CREATE VIEW mine AS SELECT x FROM experiments; CREATE TABLE old_runs AS SELECT 8;"
            "CREATE VIEW \"instruments\" AS SELECT 9; ANALYZE"),
        "");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "query", "--db", OLD, "SELECT * FROM notes, mine")), "mine");
    const char *errors = ERRORS(EXPECT(0, "plan", "--db", OLD, "--filter", "nop"));
    CHECK_CONTAINS(errors, "table Experiments is now called Experiments_user");
    CHECK_CONTAINS(errors, "It was: CREATE INDEX by_stage ON runs (stage)");
    CHECK_TEXT(test_sql(OLD,
                        "SELECT text FROM notes; SELECT count(*) > 3 FROM slow;"
                        "SELECT * FROM mine, old_runs_user, instruments_user;"
                        "SELECT form FROM forms INDEXED BY by_isa WHERE \"my \"\"tag\" = 'hot';"
                        "SELECT min(value = form_id) FROM form_throughputs;"
                        "SELECT name FROM sqlite_schema WHERE name LIKE 'user%%';"
                        "PRAGMA integrity_check; PRAGMA foreign_key_check"),
               "mine\nnew\n1\n7|8|9\nhlt\n1\nok");
}

/* `jobs` was a table, and is now a view. */
static void additions_to_jobs_do_not_stop_a_sweep(void)
{
    copy_version(1, OLD);
    CHECK_TEXT(
        test_sql(OLD,
                 "CREATE TABLE mine (job_id REFERENCES jobs); INSERT INTO mine VALUES (1); ALTER "
                 "TABLE jobs ADD COLUMN tag TEXT; UPDATE jobs SET tag = 'hot' WHERE id = 1"),
        "");
    const char *errors =
        ERRORS(EXPECT(0, "sweep", "--db", OLD, "--filter", "bswap r64", "--modes", "throughput"));
    CHECK_CONTAINS(errors, "its values are in the table user_jobs_tag");
    CHECK_CONTAINS(errors, "a foreign key of your table mine");
    CHECK_TEXT(
        test_sql(
            OLD,
            "SELECT tag FROM mine JOIN jobs ON jobs.id = job_id JOIN user_jobs_tag USING (id)"),
        "hot");
}

static void a_broken_view_is_no_obstacle(void)
{
    copy_version(1, OLD);
    test_sql(OLD, "CREATE VIEW broken AS SELECT * FROM gone; CREATE TABLE experiments AS SELECT 7");
    EXPECT(0, "upgrade", "--db", OLD);
    CHECK_TEXT(test_sql(OLD, "SELECT * FROM experiments_user"), "7");
}

static void the_copy_for_reading_refuses_writes(void)
{
    static const char *const writes[] = {"DELETE FROM forms", "UPDATE runs SET host = 1",
                                         "CREATE TABLE t (x)", "DROP VIEW latest"};
    struct error error;
    copy_version(1, OLD);
    struct database *database = database_open(OLD, DATABASE_READ, &error);
    REQUIRE(database != NULL);
    TABLE_EACH(sql, writes) {
        database_run_script(database, *sql);
        CHECK_THAT(!database_check(database, &error), "%s was allowed", *sql);
    }
    database_close(database);
}

/* With enough samples that an upgrade takes a while and outgrows SQLite's cache. */
static void create_large(const char *path)
{
    copy_version(1, path);
    CHECK_TEXT(test_sql(path, "WITH RECURSIVE n (i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n "
                              "WHERE i < 7000) INSERT INTO forms (run_id, form, note) "
                              "SELECT 1, 'filler ' || i, printf('%%1500d', i) FROM n"),
               "");
}

static void a_kill_at_any_moment_loses_nothing(void)
{
    const char *upgrade[] = {OPSWEEP_PROGRAM, "upgrade", "--db", OLD, NULL};
    create_large("original.db");
    SHELL("cp original.db old.db");
    double start = timer_now();
    test_run(upgrade, "");
    double duration = timer_now() - start;
    for (int round = 0; round < 6; round++) {
        struct program program;
        SHELL("rm -f old.db*; cp original.db old.db");
        REQUIRE(program_start(&program, upgrade, (struct bytes){0}, &(struct error){0}));
        timer_sleep(duration * (round + (double)test_random(100) / 100) / 6);
        program_free(&program);
        check_reads_whole(OLD);
        EXPECT(0, "upgrade", "--db", OLD);
        check_same_rows("original.db", OLD);
    }
}

static void a_full_disk_loses_nothing(void)
{
    create_large("original.db");
    SHELL("cp original.db old.db");
    const struct program *full = SHELL("trap '' XFSZ; ulimit -f 2000; $0 upgrade --db old.db");
    CHECK_INTEGER(full->exit_status, 1);
    CHECK_CONTAINS(ERRORS(full), "check that the disk has room");
    CHECK_TEXT(test_sql(OLD, "PRAGMA user_version; PRAGMA journal_mode"), "1\ndelete");
    check_same_rows("original.db", OLD);
    full = SHELL("trap '' XFSZ; ulimit -f 2000; $0 status --db old.db");
    CHECK_INTEGER(full->exit_status, 1);
    CHECK_CONTAINS(ERRORS(full), "TMPDIR");
    CHECK_CONTAINS(ERRORS(EXPECT(0, "status", "--db", OLD)), "`opsweep upgrade");
}

static void several_processes_may_upgrade_at_once(void)
{
    static const char script[] = "for command in 'plan --filter nop' status upgrade; do "
                                 "($0 $command --db old.db >/dev/null; echo $?) & done; wait";
    create_large(OLD);
    const struct program *all = SHELL(script);
    CHECK_TEXT(OUTPUT(all), "0\n0\n0\n");
    CHECK_TEXT(test_sql(OLD, "SELECT count(*) FROM runs; PRAGMA integrity_check"), "3\nok");
}

static void an_older_writer_is_waited_for(void)
{
    sqlite3 *writer = NULL;
    struct program program;
    struct error error;
    copy_version(1, OLD);
    sqlite3_open(OLD, &writer);
    sqlite3_exec(writer, "PRAGMA journal_mode = WAL; SELECT * FROM runs", NULL, NULL, NULL);
    sqlite3_busy_timeout(writer, 20000);
    REQUIRE(program_start(&program, (const char *[]){OPSWEEP_PROGRAM, "upgrade", "--db", OLD, NULL},
                          (struct bytes){0}, &error));
    timer_sleep(0.4);
    CHECK_INTEGER(
        sqlite3_exec(writer, "UPDATE runs SET stage = 1, host = 'late'", NULL, NULL, NULL),
        SQLITE_OK);
    sqlite3_close(writer);
    CHECK(program_wait(&program, &error) && program.exit_status == 0);
    program_free(&program);
    CHECK_INTEGER(format_of(OLD), DATABASE_VERSION);
    CHECK_TEXT(test_sql(OLD, "SELECT DISTINCT host FROM runs"), "late");
}

/* Copies a database with its companions as they are in the middle of `sql`, as a kill would leave
 * them. */
static void leave_behind(const char *sql)
{
    sqlite3 *writer = NULL;
    copy_version(1, "live.db");
    sqlite3_open("live.db", &writer);
    CHECK_INTEGER(sqlite3_exec(writer, sql, NULL, NULL, NULL), SQLITE_OK);
    SHELL("rm -rf kept; mkdir kept; cp live.db* kept");
    sqlite3_close(writer);
}

static void a_reader_gets_past_a_killed_writers_journal(void)
{
    leave_behind("PRAGMA cache_size = 1; BEGIN; DELETE FROM samples; DELETE FROM forms");
    CHECK(access("kept/live.db-journal", F_OK) == 0);
    check_reads_whole("kept/live.db");
}

static void opens_from_a_read_only_folder(void)
{
    static const char *const removals[] = {"true", "rm kept/*-shm", "rm kept/*-shm kept/*-wal"};
    /* Root's programs give up their right to ignore permissions. */
    if (geteuid() == 0 && prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE) != 0) {
        test_skip("root cannot be made to respect permissions here");
        return;
    }
    for (size_t i = 0; i <= COUNT_OF(removals); i++) {
        bool is_wal = i < COUNT_OF(removals);
        leave_behind(is_wal ? "PRAGMA journal_mode = WAL; UPDATE runs SET host = 'logged'" : "");
        SHELL(is_wal ? removals[i] : "true");
        SHELL("chmod -R a-w kept");
        check_reads_whole("kept/live.db");
        CHECK_CONTAINS(OUTPUT(EXPECT(0, "status", "--db", "kept/live.db")),
                       i < 2 ? "logged" : "example");
        CHECK_CONTAINS(ERRORS(EXPECT(1, "upgrade", "--db", "kept/live.db")), " folder");
        SHELL("chmod -R u+w kept");
    }
}

static void old_files_merge_and_diff(void)
{
    copy_version(1, "a?b%41#.db");
    copy_version(1, OLD);
    test_sql(OLD, "UPDATE runs SET uid = uid || 'x'; UPDATE form_throughputs SET cycles = 9");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "diff", "a?b%41#.db", OLD)), "bswap r64");
    EXPECT(0, "merge", "--db", "all.db", OLD);
    CHECK_TEXT(test_sql("all.db", "SELECT status, throughput_status, (SELECT count(*) > 0 FROM "
                                  "counts) FROM latest WHERE form = 'bswap r64'"),
               "ok|ok|1");
    CHECK_INTEGER(format_of(OLD), 1);
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "merge", "--db", OLD, "a?b%41#.db", "--format", "csv")),
                   ",2,0,0,1");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "diff", "--db", OLD, "1", "3")), "bswap r64");
}

static void an_unfinished_old_run_keeps_its_figures_but_is_not_ok(void)
{
    static const char figures_sql[] =
        "SELECT form, latency_max, throughput, uops, ports FROM summary WHERE run_id = 1;"
        "SELECT count(*) FROM jobs WHERE run_id = 1 AND state = 'pending'";
    EXPECT(0, "plan", "--db", "here.db", "--filter", "bswap r64", "--meter", "clock");
    copy_version(1, OLD);
    CHECK_TEXT(test_sql(OLD,
                        "ATTACH 'here.db' AS here; UPDATE runs SET finished_at = NULL,"
                        "(cpu_signature, cpu_model, microcode, host, meter, settings) = (SELECT "
                        "cpu_signature, cpu_model, microcode, host, meter, settings FROM "
                        "here.runs) WHERE id = 1; UPDATE jobs SET state = 'pending' WHERE id = "
                        "(SELECT min(id) FROM jobs WHERE kind = 'latency')"),
               "");
    char *before = text_duplicate(test_sql(OLD, figures_sql));
    CHECK_CONTAINS(ERRORS(EXPECT(0, "export", "--db", OLD, "--to", "csv")), "another version");
    EXPECT(0, "collect", "--db", OLD);
    CHECK_CONTAINS(
        ERRORS(EXPECT(0, "plan", "--db", OLD, "--filter", "bswap r64", "--meter", "clock")),
        "Starting run 3");
    CHECK_TEXT(test_sql(OLD, figures_sql), before);
    CHECK_TEXT(test_sql(OLD, "SELECT form FROM summary WHERE run_id = 1 AND 'ok' IN (status, "
                             "latency_status, throughput_status, ports_status)"),
               "");
    CHECK_CONTAINS(test_sql(OLD, "SELECT throughput_reason FROM summary WHERE run_id = 1"),
                   "unfinished");
    free(before);
}

static void names_that_zydis_4_1_swapped_are_put_back(void)
{
    copy_version(1, OLD);
    CHECK_TEXT(
        test_sql(OLD, "INSERT INTO forms (run_id, form, mnemonic, isa) VALUES "
                      "(1, 'vpmadd52luq xmm, xmm, xmm', 'vpmadd52luq', 'AVX_IFMA'),"
                      "(1, '{evex} vpmadd52luq xmm, xmm, xmm', 'vpmadd52luq', 'AVX512_IFMA_128')"),
        "");
    EXPECT(0, "upgrade", "--db", OLD);
    CHECK_TEXT(
        test_sql(OLD, "SELECT form, isa FROM forms WHERE mnemonic = 'vpmadd52luq' ORDER BY 1"),
        "vpmadd52luq xmm, xmm, xmm|AVX512_IFMA_128\nvpmadd52luq xmm, xmm, xmm [vex]|AVX_IFMA");
}

const struct test tests[] = {TEST(every_format_opens_whole),
                             TEST(an_upgraded_file_has_the_schema_of_a_new_one),
                             TEST(old_forms_get_a_status_for_each_figure),
                             TEST(what_users_added_stays),
                             TEST(additions_to_jobs_do_not_stop_a_sweep),
                             TEST(a_broken_view_is_no_obstacle),
                             TEST(the_copy_for_reading_refuses_writes),
                             TEST(a_kill_at_any_moment_loses_nothing),
                             TEST(a_full_disk_loses_nothing),
                             TEST(several_processes_may_upgrade_at_once),
                             TEST(an_older_writer_is_waited_for),
                             TEST(a_reader_gets_past_a_killed_writers_journal),
                             TEST(old_files_merge_and_diff),
                             TEST(an_unfinished_old_run_keeps_its_figures_but_is_not_ok),
                             TEST(names_that_zydis_4_1_swapped_are_put_back),
                             TEST(opens_from_a_read_only_folder),
                             {0}};
