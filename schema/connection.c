/* Opening and closing a database, and files of an older format. */
#include "schema/contents.h"
#include "schema/format.h"
#include "schema/locks.h"
#include "schema/query.h"
#include "schema/reader_copy.h"
#include "schema/sqlite.h"
#include "schema/upgrade.h"
#include "support/file.h"
#include "support/text.h"
#include "support/timer.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OLDEST_SQLITE = 3038000,
    LEAVE_WAL_TRIES = 20,
    SLOW_COPY_BYTES = 8 << 20,
};

/* SQLite takes a lock around every allocation to keep statistics, which nothing here reads. */
__attribute__((constructor)) static void configure_sqlite(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

/* The path goes into a URI, escaped and after "./" if it is relative, so that SQLite takes
 * ":memory:" and "file:..." as file names. */
static int open_file(const char *path, int flags, const char *parameters, sqlite3 **connection)
{
    struct buffer uri = {0};
    buffer_append_text(&uri, !path ? ":memory:" : path[0] == '/' ? "file://" : "file:./");
    for (const char *at = path; at && *at; at++)
        buffer_printf(&uri, strchr("%?#", *at) ? "%%%02x" : "%c", *at);
    buffer_append_text(&uri, parameters);
    int code = sqlite3_open_v2(buffer_text(&uri), connection,
                               flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    buffer_free(&uri);
    return code;
}

/* False while another connection has the file open in WAL mode. Each try has its own connection,
 * so that two processes that try together do not keep each other out. */
static bool try_to_leave_wal(const char *path)
{
    sqlite3 *connection = NULL;
    bool is_done = open_file(path, SQLITE_OPEN_READWRITE, "", &connection) != SQLITE_OK ||
                   sqlite3_exec(connection, "PRAGMA journal_mode = DELETE", 0, 0, 0) != SQLITE_BUSY;
    sqlite3_close(connection);
    return is_done;
}

static void configure(struct database *database)
{
    sqlite3_busy_handler(database->connection, locks_wait, database);
    contents_add_functions(database->connection);
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    database_run_script(database, "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL;"
                                  "PRAGMA cache_size = -8000; PRAGMA temp_store = MEMORY");
}

static void disconnect(struct database *database)
{
    database_free_queries(database);
    reader_copy_end(database->reader_copy);
    database->reader_copy = NULL;
    sqlite3_close(database->connection);
    database->connection = NULL;
}

static bool has_companion(const struct database *database, const char *suffix)
{
    char *name = sqlite3_mprintf("%s%s", sqlite3_db_filename(database->connection, "main"), suffix);
    bool exists = access(name, F_OK) == 0;
    sqlite3_free(name);
    return exists;
}

/* A read-only connection cannot by itself read all that a killed writer leaves. A journal needs
 * rolling back. WAL mode needs an index file, which a read-only folder has no room for; but then
 * no writer is at work either, so the file is read without locks. */
static void get_past_leftovers(struct database *database)
{
    if (sqlite3_exec(database->connection, "PRAGMA schema_version", 0, 0, 0) == SQLITE_OK)
        return;
    int code = sqlite3_extended_errcode(database->connection);
    if (code == SQLITE_READONLY_ROLLBACK) {
        try_to_leave_wal(database->path);
    } else if ((code == SQLITE_READONLY_DIRECTORY || code == SQLITE_CANTOPEN) &&
               !has_companion(database, "-shm") && !has_companion(database, "-journal")) {
        const char *parameters =
            has_companion(database, "-wal") ? "?vfs=unix-none" : "?immutable=1";
        disconnect(database);
        if (open_file(database->path, SQLITE_OPEN_READONLY, parameters, &database->connection))
            database_record_failure(database);
        database_run_script(database, "PRAGMA locking_mode = EXCLUSIVE");
    }
}

/* SQLite would blame the disk for a folder, wait for ever on a pipe, and call a file missing that
 * it may not create. */
static bool check_path(const char *path, enum database_access wanted, struct error *error)
{
    struct stat file;
    if (!path)
        return true;
    if (stat(path, &file) == 0)
        return S_ISREG(file.st_mode) ||
               (S_ISDIR(file.st_mode)
                    ? error_set(error, "%s is a folder; name a file, such as %s/opsweep.db", path,
                                path)
                    : error_set(error, "%s is a pipe or a device, and a database must be a file",
                                path));
    struct buffer folder = {0};
    file_append_folder(&folder, path);
    bool ok =
        wanted != DATABASE_CREATE || access(buffer_text(&folder), W_OK) == 0 ||
        error_set(error, "cannot create %s: %s; check that its folder exists and can be written",
                  path, strerror(errno));
    buffer_free(&folder);
    return ok;
}

static bool connect(struct database *database, enum database_access access, int64_t *version,
                    struct error *error)
{
    static const int flags[] = {[DATABASE_READ] = SQLITE_OPEN_READONLY,
                                [DATABASE_WRITE] = SQLITE_OPEN_READWRITE,
                                [DATABASE_CREATE] = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE};
    /* It would call today's tables damaged. The build checks only the header. */
    if (sqlite3_libversion_number() < OLDEST_SQLITE)
        return error_set(error, "opsweep needs SQLite 3.38 or later, and libsqlite3 here is %s",
                         sqlite3_libversion());
    if (!check_path(database->path, access, error))
        return false;
    if (open_file(database->path, flags[access], "", &database->connection) != SQLITE_OK) {
        if (access != DATABASE_CREATE && sqlite3_system_errno(database->connection) == ENOENT)
            return error_set(error, "there is no %s; run `opsweep sweep`, or name a file with --db",
                             database->path);
        database_record_failure(database);
        return database_check(database, error);
    }
    if (access == DATABASE_READ)
        get_past_leftovers(database);
    configure(database);
    return (access != DATABASE_CREATE || format_create_if_empty(database, error)) &&
           format_check(database, version, error);
}

/* Temporary tables stay writable. SQLite asks about its schema table for json_each and the like. */
static int refuse_writes(void *context, int action, const char *object, const char *detail,
                         const char *schema, const char *view)
{
    (void)context, (void)detail, (void)view;
    bool is_harmless = action == SQLITE_READ || action == SQLITE_PRAGMA ||
                       (action == SQLITE_UPDATE && text_equal(object, "sqlite_master"));
    return !is_harmless && schema && text_equal(schema, "main") ? SQLITE_DENY : SQLITE_OK;
}

/* The copy is a temporary file, which SQLite removes however the program ends. */
static bool read_through_copy(struct database *database, int64_t version, struct error *error)
{
    struct stat file;
    if (stat(database->path, &file) == 0 && file.st_size > SLOW_COPY_BYTES)
        fprintf(stderr,
                "opsweep: reading an upgraded copy of %s, which has format %lld; `opsweep upgrade "
                "--db FILE` upgrades it for good\n",
                database->path, (long long)version);
    sqlite3 *copy = NULL;
    sqlite3_open_v2("", &copy, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    sqlite3_backup *backup = sqlite3_backup_init(copy, "main", database->connection, "main");
    bool is_copied = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
    sqlite3_backup_finish(backup);
    disconnect(database);
    database->connection = copy;
    if (!is_copied)
        database_record_failure(database);
    configure(database);
    text_list notices = {0};
    bool ok = upgrade_run(database, &notices, error);
    text_list_free(&notices);
    sqlite3_set_authorizer(copy, refuse_writes, NULL);
    return ok || error_set(error,
                           "%s (a file of format %lld is read through a copy in $TMPDIR or "
                           "/var/tmp, which needs twice its size)",
                           error->message, (long long)version);
}

/* A writer of the older opsweep would fail when its tables went. Writers are in WAL mode, which
 * only a sole connection can leave. The other program may also be upgrading the file. */
static bool wait_until_alone(struct database *database, int64_t *version, struct error *error)
{
    double since = timer_now();
    for (;;) {
        disconnect(database);
        bool is_alone = try_to_leave_wal(database->path);
        database->waiting_since = since;
        if (!is_alone && !locks_wait(database, 1))
            return error_set(error,
                             "%s needs upgrading, and another program has it open; let that end, "
                             "then run the same command again",
                             database->path);
        if (!connect(database, DATABASE_WRITE, version, error))
            return false;
        if (is_alone || *version == DATABASE_VERSION)
            return true;
    }
}

/* In WAL mode, so that readers can go on meanwhile, and after a kill. */
static bool upgrade_in_place(struct database *database, int64_t version, struct error *error)
{
    if (!wait_until_alone(database, &version, error))
        return false;
    if (version == DATABASE_VERSION)
        return true;
    locks_choose_journal(database);
    if (!database_check(database, error))
        return false;
    fprintf(stderr, "opsweep: upgrading %s to format %d, which an older opsweep cannot open\n",
            database->path, DATABASE_VERSION);
    text_list notices = {0};
    bool ok = upgrade_run(database, &notices, error);
    for (size_t i = 0; ok && i < notices.count; i++)
        fprintf(stderr, "opsweep: %s\n", notices.items[i]);
    text_list_free(&notices);
    return ok || error_set(error, "%s (it still has format %lld, and nothing is lost)",
                           error->message, (long long)version);
}

static struct database *new_handle(const char *path, enum database_access access)
{
    struct database *database = memory_allocate(1, sizeof *database);
    database->path = path ? text_duplicate(path) : NULL;
    database->is_writer = access != DATABASE_READ;
    return database;
}

struct database *database_open(const char *path, enum database_access access, struct error *error)
{
    struct database *database = new_handle(path, access);
    int64_t version = 0;
    bool ok = connect(database, access, &version, error);
    if (ok && version < DATABASE_VERSION)
        ok = (database->is_writer ? upgrade_in_place : read_through_copy)(database, version, error);
    if (ok && database->is_writer && path)
        locks_choose_journal(database);
    if (ok && !database->is_writer && version == DATABASE_VERSION)
        database->reader_copy = reader_copy_watch(database->connection);
    if (ok && database_check(database, error))
        return database;
    database_close(database);
    return NULL;
}

int64_t database_format(const char *path, struct error *error)
{
    struct database *database = new_handle(path, DATABASE_READ);
    int64_t version = 0;
    bool ok = connect(database, DATABASE_READ, &version, error);
    database_close(database);
    return ok ? version : 0;
}

struct database *database_open_another(const struct database *first, struct error *error)
{
    struct database *database = database_open(first->path, DATABASE_WRITE, error);
    if (database)
        database->is_secondary = true;
    return database;
}

/* The last writer leaves WAL mode, in which the sqlite3 shell cannot open a file in a read-only
 * folder. */
void database_close(struct database *database)
{
    if (!database)
        return;
    if (database->token_file > 0)
        close(database->token_file);
    disconnect(database);
    if (database->has_entered_wal && !database->is_secondary)
        for (int tries = 0; tries < LEAVE_WAL_TRIES && !try_to_leave_wal(database->path); tries++)
            timer_sleep(1e-3 * (5 + getpid() % 7));
    free(database->path);
    free(database);
}
