#include "reports/export/suggestion.h"

#include "schema/query.h"

#include <string.h>
#include <sys/param.h>

enum {
    OPERANDS_IN_AN_ADDRESS = 5,
};

/* The columns of tablegen/form. */
enum column {
    LATENCY,
    UOPS,
    THROUGHPUT, /* NULL unless the record should give it */
    MEASURED_PORTS_ID,
};

static void add_layers(struct layers *layers, struct database *database,
                       const struct resources *resources, int64_t model_form_id, int64_t ports_id)
{
    struct query *rows = database_query(database, "tablegen/measured_sets",
                                        VALUES(model_form_id, value_id(ports_id)));
    while (query_next(rows)) {
        uint64_t members = layers_members(&resources->units, query_text(rows, 0));
        if (members && layers->count < LAYER_MOST_MEMBERS)
            layers->items[layers->count++] = (struct layer){members, query_real(rows, 1)};
    }
    /* With measured ports, only the units that no port stands for keep the model's load. */
    double loads[LAYER_MOST_MEMBERS] = {0};
    rows = database_query(database, "tablegen/pressure", VALUES(model_form_id, ports_id));
    while (query_next(rows))
        for (size_t i = 0; i < resources->units.count; i++)
            if (text_equal(resources->units.items[i], query_text(rows, 0)))
                loads[i] = query_real(rows, 1);
    set_list known = {resources->groups.items, resources->model_groups};
    layers_split(layers, &resources->units, &known, loads);
}

/* A resource may stand only once in a record. */
static void gather(struct layers *layers, const struct resources *resources)
{
    size_t kept = 0;
    for (size_t i = 0; i < layers->count; i++) {
        struct layer layer = {resources_widen(resources, layers->items[i].members),
                              layers->items[i].total};
        size_t same = 0;
        while (same < kept && layers->items[same].members != layer.members)
            same++;
        layer.total += same < kept ? layers->items[same].total : 0;
        layers->items[same] = layer;
        kept += same == kept;
    }
    layers->count = kept;
}

static double cycles_on_each(const struct layer *layer)
{
    return layer->total / __builtin_popcountll(layer->members);
}

/* No set may take longer than the measured throughput, and the busiest takes just that long. */
static void fit_throughput(struct layers *layers, double throughput)
{
    struct layer *busiest = NULL;
    for (struct layer *layer = layers->items; layer < layers->items + layers->count; layer++)
        if (layer->total > 0.5 && (!busiest || cycles_on_each(layer) > cycles_on_each(busiest)))
            busiest = layer;
    for (struct layer *layer = layers->items; layer < layers->items + layers->count; layer++) {
        double most = fmax(1, round(throughput * __builtin_popcountll(layer->members)));
        layer->total = layer == busiest ? most : fmin(layer->total, most);
    }
}

static void suggest_resources(struct suggestion *suggestion, struct database *database,
                              struct resources *resources, int64_t model_form_id,
                              const struct query *form)
{
    struct layers layers = {.count = 0};
    add_layers(&layers, database, resources, model_form_id, query_integer(form, MEASURED_PORTS_ID));
    gather(&layers, resources);
    resources_drop_implied(resources, &layers);
    if (!isnan(query_real(form, THROUGHPUT)))
        fit_throughput(&layers, query_real(form, THROUGHPUT));
    for (const struct layer *layer = layers.items; layer < layers.items + layers.count; layer++) {
        if (lround(layer->total) < 1)
            continue;
        const char *separator = suggestion->cycles.size > 0 ? ", " : "";
        buffer_append_text(&suggestion->resources, separator);
        resources_append_name(resources, &suggestion->resources, layer->members);
        buffer_printf(&suggestion->cycles, "%s%ld", separator, lround(layer->total));
    }
}

/* An InstRW replaces the reads too, so every ReadAdvance is given, changed or not. */
static void suggest_operands(struct suggestion *suggestion, struct database *database,
                             int64_t model_form_id)
{
    size_t writes = 0;
    struct query *rows = database_query(database, "tablegen/operands", VALUES(model_form_id));
    while (query_next(rows)) {
        bool is_address = query_integer(rows, 0);
        double latency = query_real(rows, 3);
        writes += (size_t)query_integer(rows, 2);
        for (int i = 0; i < (is_address ? OPERANDS_IN_AN_ADDRESS : query_integer(rows, 1)); i++)
            *ARRAY_PUSH(&suggestion->advances) =
                is_address || isnan(latency) ? 0 : MAX(0, suggestion->latency - lround(latency));
    }
    while (suggestion->advances.count > 0 &&
           suggestion->advances.items[suggestion->advances.count - 1] == 0)
        suggestion->advances.count--;
    suggestion->extra_writes = writes > 1 ? writes - 1 : 0;
}

void suggestion_make(struct suggestion *suggestion, struct database *database,
                     struct resources *resources, int64_t model_form_id)
{
    struct query *form = database_query(database, "tablegen/form", VALUES(model_form_id));
    if (!query_next(form))
        return;
    suggestion->latency = query_integer(form, LATENCY);
    suggestion->uops = query_integer(form, UOPS);
    suggest_resources(suggestion, database, resources, model_form_id, form);
    suggest_operands(suggestion, database, model_form_id);
    query_end(form);
}

bool suggestion_equal(const struct suggestion *left, const struct suggestion *right)
{
    size_t count = left->advances.count;
    return left->latency == right->latency && left->uops == right->uops &&
           left->extra_writes == right->extra_writes && count == right->advances.count &&
           text_equal(buffer_text(&left->resources), buffer_text(&right->resources)) &&
           text_equal(buffer_text(&left->cycles), buffer_text(&right->cycles)) &&
           (count == 0 ||
            memcmp(left->advances.items, right->advances.items, count * sizeof(long)) == 0);
}

void suggestion_free(struct suggestion *suggestion)
{
    buffer_free(&suggestion->resources);
    buffer_free(&suggestion->cycles);
    free(suggestion->advances.items);
}
