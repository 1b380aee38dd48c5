/* Private to this folder: waiting for other connections, and the journal that they share. */
#pragma once

#include "schema/sqlite.h"

extern double locks_patience_seconds; /* a variable for the sake of tests */

/* SQLite's busy handler. `context` is the database. */
int locks_wait(void *context, int tries);
/* Whether the waiting has been cut short by the flag of database_heed. */
bool locks_are_interrupted(void);
/* Enters WAL mode, unless the file is on a file system that other machines may share. */
void locks_choose_journal(struct database *database);
/* Commits, and folds a long log into the file unless another connection may be doing so. Fails if
 * the file no longer has its name. */
void locks_commit(struct database *database);
/* Takes or gives up a lock that stands for a claim's token, and that ends with the handle. It shows
 * that a process has died even across pid namespaces, as between containers. */
void locks_hold_token(struct database *database, int64_t token, bool holds);
/* False where that cannot be told, as outside WAL mode. */
bool locks_token_is_free(const struct database *database, int64_t token);
