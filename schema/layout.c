#include "schema/layout.h"

#include "schema/query.h"
#include "support/text.h"

static struct layout_table *find_table(const struct layout *layout, const char *name)
{
    ARRAY_EACH(table, &layout->tables)
        if (name && text_equal((*table)->name, name))
            return *table;
    return NULL;
}

static void read_columns(const struct layout *layout, struct layout_table *table,
                         struct database *database)
{
    enum {
        NAME,
        NUMBERED_BY,
        IS_REQUIRED,
        IS_ID
    };
    size_t id = SIZE_MAX;
    size_t owner = SIZE_MAX;
    struct query *rows = database_query(database, "merge/columns", VALUES(table->name));
    for (size_t i = 0; query_next(rows); i++) {
        struct layout_table *numbered_by = find_table(layout, query_text(rows, NUMBERED_BY));
        *ARRAY_PUSH(&table->columns) =
            (struct layout_column){text_duplicate(query_text(rows, NAME)), numbered_by};
        if (query_integer(rows, IS_ID))
            id = i;
        else if (numbered_by && numbered_by != table && query_integer(rows, IS_REQUIRED) &&
                 owner == SIZE_MAX)
            owner = i;
    }
    table->id = id < table->columns.count ? &table->columns.items[id] : NULL;
    table->owner = owner < table->columns.count ? &table->columns.items[owner] : NULL;
}

static size_t depth_of(const struct layout_table *table)
{
    return table->owner ? 1 + depth_of(table->owner->numbered_by) : 0;
}

static int by_depth(const void *left, const void *right)
{
    return (int)depth_of(*(struct layout_table *const *)left) -
           (int)depth_of(*(struct layout_table *const *)right);
}

void layout_read(struct layout *layout, struct database *database)
{
    *layout = (struct layout){0};
    struct query *names = database_query(database, "merge/tables", NO_VALUES);
    while (query_next(names)) {
        struct layout_table *table = memory_allocate(1, sizeof *table);
        table->name = text_duplicate(query_text(names, 0));
        *ARRAY_PUSH(&layout->tables) = table;
    }
    ARRAY_EACH(table, &layout->tables)
        read_columns(layout, *table, database);
    if (layout->tables.count > 0)
        qsort(layout->tables.items, layout->tables.count, sizeof *layout->tables.items, by_depth);
}

void layout_free(struct layout *layout)
{
    ARRAY_EACH(table, &layout->tables) {
        ARRAY_EACH(column, &(*table)->columns)
            free(column->name);
        free((*table)->columns.items);
        free((*table)->name);
        free(*table);
    }
    free(layout->tables.items);
}
