/* Private to this folder: what a database handle holds. */
#pragma once

#include "schema/database.h"
#include "schema/value.h"
#include "support/memory.h"

#include <sqlite3.h>

struct query {
    struct database *database;
    char *name;
    sqlite3_stmt *statement; /* NULL if it could not be prepared */
    bool has_ended;
};

struct database {
    sqlite3 *connection;
    char *path;
    bool is_writer, is_secondary;
    bool has_entered_wal;
    int token_file; /* of locks_hold_token, if above 0 */
    double waiting_since;
    struct reader_copy *reader_copy;
    ARRAY(struct query *) queries;
    bool has_failed;
    struct error failure;
};

/* Records SQLite's last error, with its remedy, unless an earlier one is recorded. */
void database_record_failure(struct database *database);
/* Runs statements that take no arguments and return nothing. */
void database_run_script(struct database *database, const char *sql);
/* For SQL that has to be put together. The handle owns the query; query_start runs it, any number
 * of times, and borrows the arguments until it ends. */
struct query *database_prepare(struct database *database, const char *sql);
struct query *query_start(struct query *query, struct values arguments);
void database_free_queries(struct database *database);
