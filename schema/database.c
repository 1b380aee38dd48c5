#include "schema/locks.h"
#include "schema/query.h"
#include "support/file.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

/* `cause` is the errno behind a failure to open, read or write. */
static const char *remedy_for(int code, int cause)
{
    if (code == SQLITE_IOERR_LOCK || code == SQLITE_IOERR_RDLOCK || cause == ENOLCK)
        return "; its file system has no working locks, so keep it on a local disk";
    struct rlimit size;
    if ((cause == EFBIG || code == SQLITE_IOERR_WRITE || code == SQLITE_IOERR_SHMSIZE) &&
        getrlimit(RLIMIT_FSIZE, &size) == 0 && size.rlim_cur != RLIM_INFINITY)
        return "; raise `ulimit -f` and check that the disk has room, then run the same command "
               "again";
    if (cause == ENOSPC)
        return "; check that the disk has room and inodes, then run the same command again";
    if (*error_remedy(cause))
        return error_remedy(cause);
    switch (code & 0xff) {
    case SQLITE_FULL:
    case SQLITE_IOERR:
        return "; check that the disk has room, then run the same command again";
    case SQLITE_NOMEM:
        return error_remedy(ENOMEM);
    case SQLITE_BUSY:
        if (locks_are_interrupted())
            return "; interrupted while waiting for it, and the same command resumes";
        return "; close the other program that holds it, then run the same command again";
    case SQLITE_CORRUPT:
        return "; the file is damaged or cut short, so copy it again, or choose another with --db";
    case SQLITE_NOTADB:
        return "; it is not an opsweep database, so choose another file with --db";
    case SQLITE_READONLY:
        return "; this needs to write to the file and its folder, so work on a copy of it";
    case SQLITE_CANTOPEN:
        return "; check the path and the permissions of the file and its folder";
    default:
        return "";
    }
}

/* Where SQLite cannot create a file it tries to read one, and reports that there is none. */
static int cause_of(const struct database *database, int code)
{
    if ((code & 0xff) != SQLITE_IOERR && (code & 0xff) != SQLITE_CANTOPEN)
        return 0;
    int cause = sqlite3_system_errno(database->connection);
    struct buffer folder = {0};
    struct statvfs system;
    file_append_folder(&folder, database->path ? database->path : "");
    if (cause == ENOENT && statvfs(buffer_text(&folder), &system) == 0 && system.f_files > 0 &&
        system.f_favail == 0)
        cause = ENOSPC;
    buffer_free(&folder);
    return cause;
}

void database_record_failure(struct database *database)
{
    if (database->has_failed)
        return;
    database->has_failed = true;
    int code = sqlite3_extended_errcode(database->connection);
    int cause = cause_of(database, code);
    error_set(&database->failure, "%s: %s%s%s%s", database->path ? database->path : "database",
              sqlite3_errmsg(database->connection), cause ? ": " : "", cause ? strerror(cause) : "",
              remedy_for(code, cause));
}

void database_run_script(struct database *database, const char *sql)
{
    if (!database->has_failed &&
        sqlite3_exec(database->connection, sql, NULL, NULL, NULL) != SQLITE_OK)
        database_record_failure(database);
}

bool database_check(struct database *database, struct error *error)
{
    if (!database->has_failed)
        return true;
    *error = database->failure;
    database->has_failed = false;
    return false;
}

void database_begin(struct database *database)
{
    database_run_script(database, database->is_writer ? "BEGIN IMMEDIATE" : "BEGIN");
}

static void end_queries(struct database *database)
{
    ARRAY_EACH(query, &database->queries)
        query_end(*query);
}

void database_rollback(struct database *database)
{
    end_queries(database);
    if (!sqlite3_get_autocommit(database->connection))
        sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
}

bool database_commit(struct database *database, struct error *error)
{
    end_queries(database);
    locks_commit(database);
    database_rollback(database);
    return database_check(database, error);
}

void database_compact(struct database *database)
{
    end_queries(database);
    database_run_script(database, "PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY");
}

const char *database_path(const struct database *database)
{
    return database->path;
}
