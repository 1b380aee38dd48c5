#include "reports/export/resources.h"

#include "schema/query.h"

#include <string.h>

void resources_load(struct resources *resources, struct database *database, int64_t model_id)
{
    *resources = (struct resources){0};
    struct query *rows = database_query(database, "tablegen/resources", VALUES(model_id));
    while (query_next(rows)) {
        if (query_text(rows, 1)) {
            text_list_add(&resources->group_names, query_text(rows, 0));
            *ARRAY_PUSH(&resources->groups) =
                layers_members(&resources->units, query_text(rows, 1));
        } else if (resources->units.count < LAYER_MOST_MEMBERS) {
            text_list_add(&resources->units, query_text(rows, 0));
        }
    }
    resources->model_groups = resources->groups.count;
}

static int name_length(const char *unit)
{
    return (int)strcspn(unit, ".");
}

/* The units of the resource that this one belongs to. */
static uint64_t fellows(const struct resources *resources, size_t index)
{
    const char *unit = resources->units.items[index];
    size_t length = (size_t)name_length(unit) + 1;
    uint64_t members = 0;
    for (size_t i = 0; i < resources->units.count; i++)
        if (strncmp(resources->units.items[i], unit, length) == 0)
            members |= UINT64_C(1) << i;
    return members;
}

uint64_t resources_widen(const struct resources *resources, uint64_t members)
{
    for (size_t i = 0; i < resources->units.count; i++)
        members |= members >> i & 1 ? fellows(resources, i) : 0;
    return members;
}

static void append_members(const struct resources *resources, struct buffer *text, uint64_t members,
                           const char *separator)
{
    for (const char *before = ""; members; before = separator) {
        size_t first = (size_t)__builtin_ctzll(members);
        const char *unit = resources->units.items[first];
        buffer_printf(text, "%s%.*s", before, name_length(unit), unit);
        members &= ~fellows(resources, first);
    }
}

void resources_append_name(struct resources *resources, struct buffer *text, uint64_t members)
{
    if (members == fellows(resources, (size_t)__builtin_ctzll(members))) {
        append_members(resources, text, members, "");
        return;
    }
    size_t index = 0;
    while (index < resources->groups.count && resources->groups.items[index] != members)
        index++;
    if (index == resources->groups.count) {
        struct buffer name = {0};
        buffer_append_text(&name, "Opsweep_");
        append_members(resources, &name, members, "_");
        *ARRAY_PUSH(&resources->group_names) = (char *)name.data;
        *ARRAY_PUSH(&resources->groups) = members;
    }
    buffer_append_text(text, resources->group_names.items[index]);
}

static bool is_resource(const struct resources *resources, const struct layer *layer,
                        const char *pattern)
{
    return text_matches(resources->units.items[__builtin_ctzll(layer->members)], pattern);
}

void resources_drop_implied(const struct resources *resources, struct layers *layers)
{
    /* `let Super = ...` in the AMD models, which none of LLVM's tools prints. */
    static const struct {
        const char *inner, *outer;
    } nestings[] = {
        {"Zn?Load.*", "Zn?LSU.*"}, {"Zn?Store.*", "Zn?LSU.*"}, {"Zn?FPSt", "Zn?FP*45.*"}};
    TABLE_EACH(nesting, nestings)
        for (size_t inner = 0; inner < layers->count; inner++)
            for (size_t outer = 0; outer < layers->count; outer++)
                if (is_resource(resources, &layers->items[inner], nesting->inner) &&
                    is_resource(resources, &layers->items[outer], nesting->outer))
                    layers->items[outer].total -= layers->items[inner].total;
}

static void write_groups(const struct resources *resources, FILE *output, size_t first, size_t end)
{
    struct buffer members = {0};
    for (size_t i = first; i < end; i++) {
        buffer_clear(&members);
        append_members(resources, &members, resources->groups.items[i], ", ");
        fprintf(output, "def %s : ProcResGroup<[%s]>;\n", resources->group_names.items[i],
                buffer_text(&members));
    }
    buffer_free(&members);
}

void resources_write_stub(const struct resources *resources, FILE *output)
{
    for (size_t i = 0; i < resources->units.count; i++) {
        const char *unit = resources->units.items[i];
        uint64_t members = fellows(resources, i);
        if ((size_t)__builtin_ctzll(members) == i)
            fprintf(output, "def %.*s : ProcResource<%d>;\n", name_length(unit), unit,
                    __builtin_popcountll(members));
    }
    write_groups(resources, output, 0, resources->model_groups);
}

void resources_write_added(const struct resources *resources, FILE *output)
{
    write_groups(resources, output, resources->model_groups, resources->groups.count);
}

void resources_free(struct resources *resources)
{
    text_list_free(&resources->units);
    text_list_free(&resources->group_names);
    free(resources->groups.items);
}
