/* Copies runs, with all that belongs to them, from other databases. The tables and their foreign
 * keys are read from the schema, so a new table needs nothing here. */
#pragma once

#include "schema/database.h"
#include "support/text.h"

struct merge_counts {
    int64_t added, updated,
        present; /* runs; one is updated if the source has measured more of it */
    int64_t models;
};

/* One transaction: after a failure, the target is as it was. `counts` has one for each path. */
bool merge_databases(struct database *target, const text_list *paths, struct merge_counts *counts,
                     struct error *error);
