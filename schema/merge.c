#include "schema/merge.h"

#include "schema/layout.h"
#include "schema/query.h"
#include "schema/sqlite.h"

#include <string.h>

struct id_change {
    int64_t old, new;
    bool is_copied; /* false if the target has the row already */
};

/* In order of `old`. */
typedef ARRAY(struct id_change) id_map;

struct merge {
    struct database *target, *source;
    const struct layout *layout;
    id_map *maps; /* one for each table */
    struct merge_counts *counts;
    bool has_deleted;
};

static id_map *map_of(const struct merge *merge, const struct layout_table *table)
{
    size_t index = 0;
    while (merge->layout->tables.items[index] != table)
        index++;
    return &merge->maps[index];
}

static int by_old(const void *left, const void *right)
{
    int64_t first = ((const struct id_change *)left)->old;
    int64_t second = ((const struct id_change *)right)->old;
    return (first > second) - (first < second);
}

static const struct id_change *look_up(const id_map *map, int64_t old)
{
    return map->count == 0 ? NULL
                           : bsearch(&(struct id_change){old}, map->items, map->count,
                                     sizeof *map->items, by_old);
}

/* Appends `pattern` for each column, with its name for @ and its position for #. */
static void append_each(struct buffer *sql, const struct layout_table *table, const char *pattern,
                        const char *separator, bool includes_id)
{
    const char *before = "";
    ARRAY_EACH(column, &table->columns) {
        if (column == table->id && !includes_id)
            continue;
        buffer_append_text(sql, before);
        before = separator;
        for (const char *at = pattern; *at; at++) {
            if (*at == '@')
                buffer_printf(sql, "[%s]", column->name);
            else if (*at == '#')
                buffer_printf(sql, "%td", column - table->columns.items + 1);
            else
                buffer_append_byte(sql, (uint8_t)*at);
        }
    }
}

/* Takes the text. */
static struct query *prepare(struct database *database, struct buffer *sql)
{
    struct query *query = database_prepare(database, buffer_text(sql));
    buffer_free(sql);
    return query;
}

static struct query *read_rows(const struct merge *merge, const struct layout_table *table)
{
    struct buffer sql = {0};
    buffer_append_text(&sql, "SELECT ");
    append_each(&sql, table, "@", ", ", true);
    buffer_printf(&sql, " FROM [%s]%s", table->name, table->id ? " ORDER BY rowid" : "");
    return query_start(prepare(merge->source, &sql), NO_VALUES);
}

static int64_t first_integer(struct query *query)
{
    int64_t value = query_next(query) ? query_integer(query, 0) : 0;
    query_end(query);
    return value;
}

static int64_t last_id(const struct merge *merge, const struct layout_table *table)
{
    struct buffer sql = {0};
    buffer_printf(&sql, "SELECT max(rowid) FROM [%s]", table->name);
    return first_integer(query_start(prepare(merge->target, &sql), NO_VALUES));
}

/* A run is known by its uid. A copy that has got further replaces ours, under the same id. */
static void map_runs(struct merge *merge, const struct layout_table *table)
{
    enum {
        ID,
        UID
    };
    int64_t last = last_id(merge, table);
    struct query *runs = database_query(merge->source, "merge/runs", NO_VALUES);
    while (query_next(runs)) {
        struct id_change *run = ARRAY_PUSH(map_of(merge, table));
        *run = (struct id_change){
            query_integer(runs, ID),
            database_integer(merge->target, "merge/find_run", VALUES(query_text(runs, UID))), true};
        if (!run->new) {
            run->new = ++last;
            merge->counts->added++;
        } else if (database_integer(merge->source, "merge/progress", VALUES(run->old)) >
                   database_integer(merge->target, "merge/progress", VALUES(run->new))) {
            database_execute(merge->target, "merge/remove_run", VALUES(run->new));
            merge->has_deleted = true;
            merge->counts->updated++;
        } else {
            run->is_copied = false;
            merge->counts->present++;
        }
    }
}

/* A model may be made long after its run was merged. Of two with one label, the newer stays. */
static void map_models(struct merge *merge, const struct layout_table *table)
{
    enum {
        ID,
        RUN_ID,
        LABEL,
        CREATED_AT
    };
    int64_t last = last_id(merge, table);
    struct query *models = database_query(merge->source, "merge/models", NO_VALUES);
    while (query_next(models)) {
        const struct id_change *run =
            look_up(map_of(merge, table->owner->numbered_by), query_integer(models, RUN_ID));
        struct values key =
            VALUES(run ? run->new : 0, query_text(models, LABEL), query_text(models, CREATED_AT));
        if (!run || database_integer(merge->target, "merge/has_model", key))
            continue;
        merge->has_deleted |= database_execute(merge->target, "merge/remove_model", key) > 0;
        *ARRAY_PUSH(map_of(merge, table)) =
            (struct id_change){query_integer(models, ID), ++last, true};
        merge->counts->models++;
    }
}

static void read_values(const struct query *rows, const struct layout_table *table,
                        struct value *values)
{
    for (size_t i = 0; i < table->columns.count; i++)
        values[i] = query_value(rows, (int)i);
}

/* A row of a shared table is known by all that it holds. */
static void map_shared(struct merge *merge, const struct layout_table *table)
{
    struct buffer sql = {0};
    buffer_printf(&sql, "SELECT rowid FROM [%s] WHERE ?%zu IS ?%zu AND ", table->name,
                  table->columns.count, table->columns.count);
    append_each(&sql, table, "@ IS ?#", " AND ", false);
    struct query *same = prepare(merge->target, &sql);
    struct value *values = memory_allocate(table->columns.count, sizeof *values);
    int64_t last = last_id(merge, table);
    for (struct query *rows = read_rows(merge, table); query_next(rows);) {
        read_values(rows, table, values);
        int64_t id =
            first_integer(query_start(same, (struct values){values, table->columns.count}));
        *ARRAY_PUSH(map_of(merge, table)) = (struct id_change){
            values[table->id - table->columns.items].integer, id ? id : ++last, id == 0};
    }
    free(values);
}

static bool is_copied(const struct merge *merge, const struct layout_table *table,
                      const struct layout_column *column, const struct query *row)
{
    const struct id_change *change =
        look_up(map_of(merge, column->numbered_by),
                query_integer(row, (int)(column - table->columns.items)));
    return change && change->is_copied;
}

static bool copies_any(const id_map *map)
{
    ARRAY_EACH(change, map)
        if (change->is_copied)
            return true;
    return false;
}

static void map_owned(struct merge *merge, const struct layout_table *table)
{
    if (!copies_any(map_of(merge, table->owner->numbered_by)))
        return;
    int64_t last = last_id(merge, table);
    for (struct query *rows = read_rows(merge, table); query_next(rows);)
        if (is_copied(merge, table, table->owner, rows))
            *ARRAY_PUSH(map_of(merge, table)) = (struct id_change){
                query_integer(rows, (int)(table->id - table->columns.items)), ++last, true};
}

static bool is_unit(const struct layout_table *table)
{
    return text_equal(table->name, "runs") || text_equal(table->name, "models");
}

/* Deletes what belonged to the runs and models that are being replaced. */
static void remove_orphans(const struct merge *merge)
{
    ARRAY_EACH(entry, &merge->layout->tables) {
        const struct layout_table *table = *entry;
        if (!table->owner || is_unit(table))
            continue;
        struct buffer sql = {0};
        buffer_printf(&sql, "DELETE FROM [%s] WHERE [%s] NOT IN (SELECT rowid FROM [%s])",
                      table->name, table->owner->name, table->owner->numbered_by->name);
        first_integer(query_start(prepare(merge->target, &sql), NO_VALUES));
    }
}

static bool renumber(const struct merge *merge, const struct layout_table *table,
                     struct value *values, struct error *error)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct layout_column *column = &table->columns.items[i];
        if (!column->numbered_by || values[i].type != VALUE_INTEGER)
            continue;
        const struct id_change *change =
            look_up(map_of(merge, column->numbered_by), values[i].integer);
        if (!change)
            return error_set(error, "%s is damaged: %s.%s names a row that is not in %s",
                             database_path(merge->source), table->name, column->name,
                             column->numbered_by->name);
        values[i].integer = change->new;
    }
    return true;
}

static bool copy_table(const struct merge *merge, const struct layout_table *table,
                       struct error *error)
{
    const struct layout_column *key = table->id ? table->id : table->owner;
    if (key && !copies_any(map_of(merge, key->numbered_by)))
        return true;
    struct buffer sql = {0};
    buffer_printf(&sql, "INSERT %sINTO [%s] (", key ? "" : "OR IGNORE ", table->name);
    append_each(&sql, table, "@", ", ", true);
    buffer_append_text(&sql, ") VALUES (");
    append_each(&sql, table, "?#", ", ", true);
    buffer_append_text(&sql, ")");
    struct query *insert = prepare(merge->target, &sql);
    struct value *values = memory_allocate(table->columns.count, sizeof *values);
    bool ok = true;
    for (struct query *rows = read_rows(merge, table); ok && query_next(rows);) {
        if (key && !is_copied(merge, table, key, rows))
            continue;
        read_values(rows, table, values);
        ok = renumber(merge, table, values, error);
        query_next(query_start(insert, (struct values){values, table->columns.count}));
    }
    free(values);
    return ok;
}

static bool copy_all(struct merge *merge, struct error *error)
{
    const struct layout *layout = merge->layout;
    ARRAY_EACH(table, &layout->tables)
        if (is_unit(*table))
            ((*table)->owner ? map_models : map_runs)(merge, *table);
    if (merge->has_deleted)
        remove_orphans(merge);
    bool has_news = merge->counts->added + merge->counts->updated + merge->counts->models > 0;
    ARRAY_EACH(table, &layout->tables)
        if (has_news && (*table)->id && !is_unit(*table))
            ((*table)->owner ? map_owned : map_shared)(merge, *table);
    ARRAY_EACH(table, &layout->tables)
        if (has_news && !copy_table(merge, *table, error))
            return false;
    return database_check(merge->source, error) && database_check(merge->target, error);
}

static bool merge_one(struct merge *merge, const char *path, struct error *error)
{
    merge->source = database_open(path, DATABASE_READ, error);
    if (!merge->source)
        return false;
    size_t count = merge->layout->tables.count;
    merge->maps = memory_allocate(count, sizeof *merge->maps);
    database_begin(merge->source);
    bool ok = copy_all(merge, error);
    for (size_t i = 0; i < count; i++)
        free(merge->maps[i].items);
    free(merge->maps);
    database_close(merge->source);
    return ok;
}

/* From a fresh schema, so that tables which users have added are left alone. */
static bool read_layout(struct layout *layout, struct error *error)
{
    struct database *fresh = database_open(NULL, DATABASE_CREATE, error);
    if (fresh)
        layout_read(layout, fresh);
    bool ok = fresh && database_check(fresh, error);
    database_close(fresh);
    return ok;
}

bool merge_databases(struct database *target, const text_list *paths, struct merge_counts *counts,
                     struct error *error)
{
    struct layout layout = {0};
    bool ok = read_layout(&layout, error);
    /* Jobs and pairs refer to each other, and deferred checks would scan a table for each row.
     * Every reference is checked as it is renumbered. */
    database_run_script(target, "PRAGMA foreign_keys = OFF");
    database_begin(target);
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = merge_one(&(struct merge){.target = target, .layout = &layout, .counts = &counts[i]},
                       paths->items[i], error);
    ok = ok && database_commit(target, error);
    database_rollback(target);
    database_run_script(target, "PRAGMA foreign_keys = ON");
    layout_free(&layout);
    return ok;
}
