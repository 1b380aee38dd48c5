/* Private to this folder: how the tables refer to each other, read from the schema itself. */
#pragma once

#include "schema/database.h"
#include "support/memory.h"

struct layout_table;

struct layout_column {
    char *name;
    struct layout_table *numbered_by; /* the table whose ids it holds, or NULL */
};

struct layout_table {
    char *name;
    ARRAY(struct layout_column) columns;
    struct layout_column *id; /* its own INTEGER PRIMARY KEY, or NULL */
    /* The first column that must hold another table's id: a row belongs to that row. NULL for runs,
     * and for tables that all runs share. */
    struct layout_column *owner;
};

/* Every table comes after its owner. */
struct layout {
    ARRAY(struct layout_table *) tables;
};

void layout_read(struct layout *layout, struct database *database);
void layout_free(struct layout *layout);
