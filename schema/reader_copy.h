/* Keeps a slow reader out of a writer's way. Outside WAL mode a reader's lock stops every writer,
 * and a reader may stall for hours, as under a pager. So a thread watches, and when need be copies
 * the file, serves the rest of the transaction from the copy, and gives the lock up. */
#pragma once

#include <sqlite3.h>

struct reader_copy;

/* For a read-only connection that is not in a transaction. NULL if it cannot be watched. */
struct reader_copy *reader_copy_watch(sqlite3 *connection);
/* Just before the connection closes. Accepts NULL. */
void reader_copy_end(struct reader_copy *copy);
