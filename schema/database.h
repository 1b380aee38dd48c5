/* A results database. The handle keeps its first failure, and every later query does nothing and
 * has no rows, so callers check once: with database_commit, or with database_check. A handle is
 * for one thread. */
#pragma once

#include "support/error.h"

#include <stdatomic.h>
#include <stdint.h>

enum {
    DATABASE_APPLICATION_ID = 0x6f707377, /* "opsw" */
    DATABASE_VERSION = 2,
};

enum database_access {
    DATABASE_READ,
    DATABASE_WRITE,
    DATABASE_CREATE, /* writes, and makes the file if it is missing or empty */
};

struct database;

/* Refuses, without changing it, a file that is not an opsweep database or is of a newer format.
 * A writer upgrades a file of an older format, and a reader works on an upgraded copy of it.
 * A NULL path gives a new database in memory. Returns NULL on failure. */
struct database *database_open(const char *path, enum database_access access, struct error *error);
/* The format of a file, or 0 if database_open would refuse it. Changes and copies nothing. */
int64_t database_format(const char *path, struct error *error);
/* A second writer of the same file, for another thread. Close it before the first. */
struct database *database_open_another(const struct database *first, struct error *error);
/* Rolls back what is not committed. The last writer leaves a single file. Accepts NULL. */
void database_close(struct database *database);
/* Gives the file's unused pages back. Not within a transaction. */
void database_compact(struct database *database);
/* NULL for a database in memory. */
const char *database_path(const struct database *database);

/* Once the flag is set, no handle of this process waits more than a second for a lock. */
void database_heed(const atomic_bool *is_interrupted);
/* Starts a transaction. A writer's takes the write lock at once, waiting if it must. */
void database_begin(struct database *database);
/* Commits, or rolls back and reports the failure if there has been one. */
bool database_commit(struct database *database, struct error *error);
void database_rollback(struct database *database);
/* Reports and forgets the failure, if there has been one. */
bool database_check(struct database *database, struct error *error);
