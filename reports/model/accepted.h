/* A file of the differences that someone has accepted: CSV with the columns `form` and `metric`,
 * and optionally `modelled`. Other columns, and any rows above the header, are ignored. */
#pragma once

#include "schema/database.h"

/* Fills the temporary table `accepted`. */
bool accepted_load(struct database *database, const char *path, struct error *error);
