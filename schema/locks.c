#include "schema/locks.h"

#include "support/timer.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    NOTICE_SECONDS = 5,
    CHECKPOINT_PAGES = 1000, /* SQLite's default */
};

/* Long enough for another worker's turn, so that an interrupted one can still store its results. */
static const double short_patience_seconds = 1;

double locks_patience_seconds = 60;
static const atomic_bool *interrupt;
static _Atomic double gave_up_at = -INFINITY;

void database_heed(const atomic_bool *is_interrupted)
{
    interrupt = is_interrupted;
}

bool locks_are_interrupted(void)
{
    return interrupt && *interrupt;
}

/* SQLite's own handler sleeps for whole milliseconds, which is as long as a worker holds the lock.
 * Once one wait has failed, the other threads and the clearing up do not each wait again. */
int locks_wait(void *context, int tries)
{
    struct database *database = context;
    double now = timer_now();
    if (tries == 0)
        database->waiting_since = now;
    double waited = now - database->waiting_since;
    if (waited >= (locks_are_interrupted() ? short_patience_seconds : locks_patience_seconds))
        gave_up_at = now;
    if (now - gave_up_at < short_patience_seconds)
        return false;
    timer_sleep(MIN(100e-6 + waited / 8, 0.05));
    if (!database->is_secondary && waited < NOTICE_SECONDS &&
        timer_now() - database->waiting_since >= NOTICE_SECONDS)
        fprintf(stderr, "opsweep: waiting up to %.0f s for another program to release %s\n",
                locks_patience_seconds, database->path);
    return true;
}

static bool may_be_shared_by_machines(const char *path)
{
    static const uint32_t types[] = {
        0x6969,     /* NFS */
        0x517b,     /* SMB */
        0xff534d42, /* CIFS */
        0xfe534d42, /* SMB2 */
        0x5346414f, /* OpenAFS */
        0x6b414653, /* the kernel's AFS */
        0x00c36400, /* Ceph */
        0x01021997, /* 9P */
        0x0bd00bd0, /* Lustre */
        0x47504653, /* GPFS */
        0x19830326, /* BeeGFS */
        0xaad7aaea, /* PanFS */
        0x01161970, /* GFS2 */
        0x7461636f, /* OCFS2 */
        0x65735546, /* FUSE: sshfs, GlusterFS, virtiofs and many more */
    };
    struct statfs system;
    if (statfs(path, &system) != 0)
        return false;
    TABLE_EACH(type, types)
        if ((uint32_t)system.f_type == *type)
            return true;
    return false;
}

/* WAL mode rests on shared memory, which two machines do not have. The older journal needs only
 * locks. Changing the mode does not call the busy handler when two processes try at once. */
void locks_choose_journal(struct database *database)
{
    bool wants_wal = !may_be_shared_by_machines(database->path);
    const char *sql = wants_wal ? "PRAGMA journal_mode = WAL"
                                : "PRAGMA journal_mode = DELETE; PRAGMA synchronous = FULL";
    double since = timer_now();
    while (!database->has_failed) {
        int code = sqlite3_exec(database->connection, sql, NULL, NULL, NULL);
        if (code == SQLITE_OK) {
            database->has_entered_wal = wants_wal;
            sqlite3_wal_autocheckpoint(database->connection, 0);
            return;
        }
        database->waiting_since = since;
        if (code != SQLITE_BUSY || !locks_wait(database, 1))
            database_record_failure(database);
    }
}

/* SQLite keeps no locks on its log, so ours may, and closing a descriptor of it drops none of
 * theirs. The log lasts for as long as any connection does. */
static int open_log(const struct database *database)
{
    return database->has_entered_wal
               ? open(sqlite3_filename_wal(sqlite3_db_filename(database->connection, "main")),
                      O_RDONLY | O_CLOEXEC)
               : -1;
}

/* A file that has been renamed gets what is in the log, which stays under the old name. */
static void check_still_there(struct database *database, bool may_checkpoint)
{
    int has_moved = 0;
    if (database->has_failed || !database->is_writer || !database->path ||
        sqlite3_file_control(database->connection, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved) !=
            SQLITE_OK ||
        !has_moved)
        return;
    if (may_checkpoint)
        sqlite3_wal_checkpoint(database->connection, "main");
    database->has_failed = true;
    error_set(&database->failure,
              "%s was deleted or renamed while in use; if renamed, run the same command with "
              "its new name",
              database->path);
}

/* Up to version 3.51.2, SQLite can lose commits if one connection starts the log afresh just as
 * another begins a checkpoint. A log starts afresh only when all of it is in the file. So the right
 * to checkpoint is taken before the commit: nobody else can then put that commit in the file. */
void locks_commit(struct database *database)
{
    sqlite3 *connection = database->connection;
    int log = open_log(database);
    bool may_checkpoint = log >= 0 && flock(log, LOCK_EX | LOCK_NB) == 0;
    if (may_checkpoint)
        sqlite3_wal_autocheckpoint(connection, CHECKPOINT_PAGES);
    database_run_script(database, "COMMIT");
    check_still_there(database, may_checkpoint);
    if (log < 0)
        return;
    sqlite3_wal_autocheckpoint(connection, 0);
    flock(log, LOCK_UN); /* a process that is being spawned may share the descriptor */
    close(log);
}

static struct flock byte_of(int64_t token, short type)
{
    return (struct flock){.l_type = type, .l_start = token, .l_len = 1};
}

void locks_hold_token(struct database *database, int64_t token, bool holds)
{
    if (database->token_file <= 0)
        database->token_file = open_log(database);
    struct flock lock = byte_of(token, holds ? F_RDLCK : F_UNLCK);
    if (database->token_file > 0)
        fcntl(database->token_file, F_OFD_SETLK, &lock);
}

bool locks_token_is_free(const struct database *database, int64_t token)
{
    int log = open_log(database);
    struct flock lock = byte_of(token, F_WRLCK);
    bool is_free = log >= 0 && fcntl(log, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
    if (log >= 0)
        close(log);
    return is_free;
}
