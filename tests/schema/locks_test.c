/* Connections that meet: readers, writers, checkpoints, and file systems that machines share. */
#include "collector/owner.h"
#include "schema/locks.h"
#include "support/file.h"
#include "support/timer.h"
#include "tests/harness/results.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define DB "a.db"

static struct error error;
static long file_system = EXT4_SUPER_MAGIC;
static int sqlite_version = SQLITE_VERSION_NUMBER;

/* Takes the place of SQLite's. */
int sqlite3_libversion_number(void)
{
    return sqlite_version;
}

/* Takes the place of the C library's. */
int fake_statfs(const char *path, struct statfs *system) __asm__("statfs");
int fake_statfs(const char *path, struct statfs *system)
{
    (void)path;
    *system = (struct statfs){.f_type = file_system};
    return 0;
}

static struct database *open_writer(void)
{
    struct database *database = database_open(DB, DATABASE_CREATE, &error);
    CHECK_THAT(database, "%s", error.message);
    return database;
}

/* Larger than a connection's cache. */
static void make_big_table(void)
{
    database_close(open_writer());
    CHECK_TEXT(test_sql(DB,
                        "CREATE TABLE big AS WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT "
                        "i + 1 FROM n LIMIT 4000) SELECT i, zeroblob(3000) FROM n"),
               "");
}

static void a_stalled_reader_keeps_its_snapshot_and_stops_no_writer(void)
{
    make_big_table();
    struct database *reader = database_open(DB, DATABASE_READ, &error);
    struct query *rows = database_query_text(reader, "SELECT i FROM big");
    CHECK(query_next(rows));
    const char *change = "UPDATE big SET i = 0; VACUUM";
    const struct program *shell =
        test_run((const char *[]){"sqlite3", "-cmd", ".timeout 20000", DB, change, NULL}, "");
    CHECK_TEXT(ERRORS(shell), "");
    int64_t sum = 1;
    while (query_next(rows))
        sum += query_integer(rows, 0);
    CHECK_INTEGER(sum, 2000 * 4001);
    rows = database_query_text(reader, "SELECT sum(i) FROM big");
    CHECK(query_next(rows) && query_integer(rows, 0) == 0);
    CHECK_THAT(database_check(reader, &error), "%s", error.message);
    database_close(reader);
}

static void a_reader_that_is_never_idle_gives_way_too(void)
{
    make_big_table();
    struct program reader;
    const char *endless =
        "WITH RECURSIVE n (j) AS (SELECT 1 UNION ALL SELECT j + 1 FROM n) "
        "SELECT j, iif(j < 3, zeroblob(9000), 0) FROM n CROSS JOIN big WHERE i + j < 4";
    REQUIRE(program_start(
        &reader,
        (const char *[]){OPSWEEP_PROGRAM, "query", "--db", DB, "--format", "csv", endless, NULL},
        (struct bytes){0}, &error));
    for (struct stat output = {0}; output.st_size == 0 && kill(reader.pid, 0) == 0;) {
        timer_sleep(0.01);
        fstat(reader.output_file, &output);
    }
    EXPECT(0, "sweep", "--db", DB, "--filter", "bswap r64", "--modes", "throughput");
    CHECK_TEXT(test_sql(DB, "PRAGMA journal_mode"), "delete");
    program_free(&reader);
}

static sqlite3 *hold_lock(const char *sql)
{
    sqlite3 *holder = NULL;
    sqlite3_open(DB, &holder);
    REQUIRE(sqlite3_exec(holder, sql, NULL, NULL, NULL) == SQLITE_OK);
    return holder;
}

static void a_lock_is_waited_for_once(void)
{
    database_close(open_writer());
    locks_patience_seconds = 3;
    sqlite3 *holder = hold_lock("BEGIN; SELECT * FROM runs");
    double start = timer_now();
    CHECK(!database_open(DB, DATABASE_WRITE, &error));
    CHECK_NEAR(timer_now() - start, 4.4, 1.4);
    CHECK_CONTAINS(error.message, "close the other program");
    sqlite3_close(holder);

    timer_sleep(1);
    struct database *database = open_writer();
    holder = hold_lock("BEGIN IMMEDIATE");
    start = timer_now();
    for (int i = 0; i < 3; i++) {
        database_begin(database);
        CHECK(!database_commit(database, &error));
    }
    CHECK_NEAR(timer_now() - start, 4.4, 1.4);
    sqlite3_close(holder);
    database_close(database);
    locks_patience_seconds = 60;
}

static void a_signal_ends_the_wait_for_a_lock(void)
{
    EXPECT(0, "plan", "--db", DB, "--filter", "bswap r64");
    sqlite3 *holder = hold_lock("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE");
    struct program collect;
    REQUIRE(program_start(&collect, (const char *[]){OPSWEEP_PROGRAM, "collect", "--db", DB, NULL},
                          (struct bytes){0}, &error));
    timer_sleep(1);
    double start = timer_now();
    kill(collect.pid, SIGTERM);
    CHECK(program_wait(&collect, &error));
    CHECK_INTEGER(collect.exit_status, 128 + SIGTERM);
    CHECK(timer_now() - start < 20);
    program_free(&collect);
    sqlite3_close(holder);
}

/* Returns the size of the file itself, without its log. */
static off_t commit_much(struct database *database)
{
    struct stat file;
    database_begin(database);
    database_run_script(database,
                        "CREATE TABLE IF NOT EXISTS t (x); INSERT INTO t VALUES (zeroblob(5e6))");
    CHECK_THAT(database_commit(database, &error), "%s", error.message);
    stat(DB, &file);
    return file.st_size;
}

static void only_one_connection_at_a_time_may_checkpoint(void)
{
    struct database *database = open_writer();
    off_t size = commit_much(database);
    CHECK(size > 5000000);
    int log = open(DB "-wal", O_RDONLY);
    REQUIRE(flock(log, LOCK_EX | LOCK_NB) == 0);
    CHECK_INTEGER(commit_much(database), size);
    close(log);
    CHECK(commit_much(database) > 15000000);
    database_close(database);
}

static void a_network_file_system_gets_no_log(void)
{
    database_close(open_writer());
    test_sql(DB, "PRAGMA journal_mode = WAL");
    file_system = NFS_SUPER_MAGIC;
    struct database *first = open_writer();
    struct database *second = database_open_another(first, &error);
    CHECK(commit_much(first) < commit_much(second));
    CHECK(access(DB "-wal", F_OK) != 0 && access(DB "-shm", F_OK) != 0);
    database_close(second);
    database_close(first);
    file_system = EXT4_SUPER_MAGIC;
}

static void another_host_s_claim_is_not_taken_for_dead(void)
{
    struct claim_owner owner;
    owner_identify(&owner);
    CHECK(!owner_is_gone(&owner));
    owner.pid_space[0] = 'x'; /* another boot */
    CHECK(owner_is_gone(&owner));
    text_copy(strchr(owner.pid_space, ' '), 16, " another-host");
    CHECK(!owner_is_gone(&owner));
}

static void an_old_library_is_not_taken_for_a_damaged_file(void)
{
    sqlite_version = 3037002;
    CHECK(!database_open(DB, DATABASE_CREATE, &error));
    CHECK_CONTAINS(error.message, "needs SQLite 3.38");
    sqlite_version = SQLITE_VERSION_NUMBER;
}

static void a_copy_goes_where_there_is_room(void)
{
    static const struct {
        uint64_t size;
        const char *place;
    } cases[] = {{1, "/own/"}, {UINT64_MAX, "memfd"}};
    mkdir("own", 0700);
    setenv("TMPDIR", "own", true);
    TABLE_EACH(row, cases) {
        char link[32];
        char target[512] = "";
        int file = file_open_temporary(row->size);
        snprintf(link, sizeof link, "/proc/self/fd/%d", file);
        CHECK(readlink(link, target, sizeof target - 1) > 0 && write(file, "x", 1) == 1);
        int trial = open("own", O_TMPFILE | O_RDWR, 0600);
        CHECK_CONTAINS(target, trial >= 0 ? row->place : "");
        close(trial);
        close(file);
    }
    unsetenv("TMPDIR");
}

static bool is_never_gone(const struct claim_owner *owner)
{
    (void)owner;
    return false;
}

static const char *after_take_over(struct database *database)
{
    database_begin(database);
    queue_take_over(database, 1, "here", is_never_gone);
    CHECK(database_commit(database, &error));
    return test_sql(DB, "SELECT count(*) FROM jobs WHERE state = 'running'");
}

static void a_claim_from_another_container_lasts_as_long_as_its_holder(void)
{
    EXPECT(0, "plan", "--db", DB, "--filter", "bswap r64");
    struct database *database = open_writer();
    struct database *holder = open_writer();
    struct claim claim = {0};
    database_begin(holder);
    queue_claim(holder, 1, &(struct claim_owner){"there", 1, 1}, 1, &claim);
    CHECK(database_commit(holder, &error));
    CHECK_TEXT(after_take_over(database), "1");
    database_close(holder);
    CHECK_TEXT(after_take_over(database), "0");
    database_close(database);
    claim_free(&claim);
}

static void a_file_that_loses_its_name_stops_the_writer_and_keeps_its_commits(void)
{
    struct database *database = open_writer();
    database_begin(database);
    database_run_script(database, "CREATE TABLE kept AS SELECT 7");
    CHECK(rename(DB, "moved.db") == 0);
    CHECK(!database_commit(database, &error));
    CHECK_CONTAINS(error.message, "deleted or renamed");
    database_close(database);
    CHECK_TEXT(test_sql("moved.db", "SELECT * FROM kept"), "7");
}

const struct test tests[] = {
    TEST(a_claim_from_another_container_lasts_as_long_as_its_holder),
    TEST(a_file_that_loses_its_name_stops_the_writer_and_keeps_its_commits),
    TEST(a_copy_goes_where_there_is_room),
    TEST(an_old_library_is_not_taken_for_a_damaged_file),
    TEST(a_stalled_reader_keeps_its_snapshot_and_stops_no_writer),
    TEST(a_reader_that_is_never_idle_gives_way_too),
    TEST(only_one_connection_at_a_time_may_checkpoint),
    TEST(a_network_file_system_gets_no_log),
    TEST(another_host_s_claim_is_not_taken_for_dead),
    TEST(a_signal_ends_the_wait_for_a_lock),
    TEST(a_lock_is_waited_for_once),
    {0}};
