/* Runs the SQL in schema/queries. "queue/claim" is the text after `-- name: claim` in queue.sql.
 *
 *     struct query *forms = database_query(database, "show/forms", VALUES(run_id, pattern));
 *     while (query_next(forms))
 *         puts(query_text(forms, 0));
 *     return database_check(database, error);
 */
#pragma once

#include "schema/database.h"
#include "schema/value.h"

struct query;

/* The handle owns the query and prepares it once, so two uses of one name cannot overlap. */
struct query *database_query(struct database *database, const char *name, struct values arguments);
/* Runs a statement that has no rows. Returns how many it changed. */
int64_t database_execute(struct database *database, const char *name, struct values arguments);
/* Returns the id of the new row. */
int64_t database_insert(struct database *database, const char *name, struct values arguments);
/* The first column of the first row: 0, or NAN, if there is none or it is NULL. */
int64_t database_integer(struct database *database, const char *name, struct values arguments);
double database_real(struct database *database, const char *name, struct values arguments);
/* Prepares one statement that a user wrote. It fails unless the statement only reads. */
struct query *database_query_text(struct database *database, const char *sql);

/* False after the last row, and after any failure of the database. */
bool query_next(struct query *query);
/* Whether its database has a failure that nobody has checked yet. */
bool query_has_failed(const struct query *query);
/* Stops before the last row, and so releases the query's snapshot of the database. */
void query_end(struct query *query);

/* Columns count from 0. Text and bytes last until the next row. NULL reads as 0, NAN or NULL. */
int64_t query_integer(const struct query *query, int column);
double query_real(const struct query *query, int column);
const char *query_text(const struct query *query, int column);
/* `otherwise` stands in for NULL. */
const char *query_text_or(const struct query *query, int column, const char *otherwise);
struct bytes query_bytes(const struct query *query, int column);
struct value query_value(const struct query *query, int column);
int query_column_count(const struct query *query);
const char *query_column_name(const struct query *query, int column);
