#include "reports/model/ports.h"

#include "schema/query.h"

#include <string.h>

/* A port that both sides use differs only by more than both of these. */
static const double least_uops = 0.1;
static const double least_share = 0.25;

/* The columns of model/measured_ports. */
enum column {
    SET,
    CYCLES,
    HELD,
};

static void add_load(double *on_ports, uint64_t ports, double cycles)
{
    for (uint64_t rest = ports; rest; rest &= rest - 1)
        on_ports[__builtin_ctzll(rest)] += cycles / ports_count(ports);
}

bool ports_load(struct database *database, struct port_match *match, int64_t form_id,
                struct port_cycles *measured)
{
    bool is_known = false;
    memset(measured->on_ports, 0, sizeof measured->on_ports);
    measured->sets.count = 0;
    struct query *sets = database_query(database, "model/measured_ports", VALUES(form_id));
    while (query_next(sets)) {
        struct layer set = {port_table_find_set(&match->table, query_text_or(sets, SET, "")),
                            query_real(sets, CYCLES)};
        if (set.members && measured->sets.count < LAYER_MOST_MEMBERS) {
            measured->sets.items[measured->sets.count++] = set;
            add_load(measured->on_ports, set.members, set.total);
        }
        measured->held = fmax(0, query_real(sets, HELD));
        is_known = true;
    }
    return is_known;
}

static bool port_differs(double measured, double modelled)
{
    double gap = fabs(measured - modelled);
    return (measured > 0) != (modelled > 0) ||
           (gap > least_uops && gap > least_share * fmax(measured, modelled));
}

static double busiest_of(uint64_t ports, const double *on_ports)
{
    double most = 0;
    for (; ports; ports &= ports - 1)
        most = fmax(most, on_ports[__builtin_ctzll(ports)]);
    return most;
}

static bool is_apart(const struct layers *sets, const struct layer *set)
{
    for (const struct layer *other = sets->items; other < sets->items + sets->count; other++)
        if (other != set && other->members & set->members)
            return false;
    return true;
}

/* Models express a busy divider as cycles on its port. Where the model holds a set for longer than
 * the uops need, the measured side therefore counts the time for which the unit was busy too. */
static void count_busy_time(struct port_cycles *measured, const double *modelled)
{
    double busiest = busiest_of(UINT64_MAX, modelled);
    for (size_t i = 0; i < measured->sets.count && measured->held > 0; i++) {
        struct layer *set = &measured->sets.items[i];
        double ours = busiest_of(set->members, measured->on_ports);
        double theirs = busiest_of(set->members, modelled);
        double grain = ports_count(set->members) == 1 ? 0.5 : 1;
        double more = round((measured->held - ours) * ports_count(set->members) / grain) * grain;
        if (more > 0 && is_apart(&measured->sets, set) && theirs > ours &&
            port_differs(ours, theirs) &&
            (theirs == busiest || !port_differs(measured->held, theirs))) {
            set->total += more;
            add_load(measured->on_ports, set->members, more);
        }
    }
}

static int by_members(const void *left, const void *right)
{
    uint64_t first = ((const struct layer *)left)->members;
    uint64_t second = ((const struct layer *)right)->members;
    return (first > second) - (first < second);
}

static double total_on(const struct layers *layers, uint64_t members)
{
    double total = 0;
    for (size_t i = 0; i < layers->count; i++)
        total += layers->items[i].members == members ? layers->items[i].total : 0;
    return total;
}

/* A model that puts a uop on all the ports of a kind that it has means all that the CPU has. */
static uint64_t with_missing_ports(const struct port_match *match, uint64_t ports)
{
    uint64_t kind = port_table_unit_of(&match->table, ports);
    return (ports | (kind & match->missing_ports)) == kind ? kind : ports;
}

/* In the notation of `summary.ports`. It leaves out the sets that `common` has too, if given. The
 * caller frees the result. */
static char *spell(const struct port_match *match, struct layers *layers,
                   const struct layers *common)
{
    struct buffer text = {0};
    qsort(layers->items, layers->count, sizeof *layers->items, by_members);
    for (const struct layer *layer = layers->items; layer < layers->items + layers->count;
         layer++) {
        if (common && fabs(total_on(common, with_missing_ports(match, layer->members)) -
                           layer->total) < least_uops)
            continue;
        char name[PORT_SET_NAME_SIZE];
        port_table_spell(&match->table, layer->members, name);
        buffer_printf(&text, "%s%g*%s", text.size > 0 ? "+" : "", round(layer->total * 100) / 100,
                      name);
    }
    return text.data ? (char *)text.data : text_duplicate("");
}

/* The cycles that would have to move, come or go for the two to agree. */
static double misplaced_cycles(const struct port_match *match, const double *measured,
                               const double *modelled)
{
    double lacking = 0;
    double surplus = 0;
    for (size_t port = 0; port < match->ports.count; port++)
        if (port_differs(measured[port], modelled[port]))
            *(measured[port] > modelled[port] ? &lacking : &surplus) +=
                fabs(measured[port] - modelled[port]);
    return fmax(lacking, surplus);
}

/* NAN unless each set that differs does so by one factor. */
static double common_ratio(const struct layers *measured, const struct layers *modelled)
{
    double common = NAN;
    for (size_t i = 0; i < modelled->count && modelled->count == measured->count; i++) {
        double ratio = modelled->items[i].total / total_on(measured, modelled->items[i].members);
        if (fabs(ratio - 1) < 0.01)
            continue;
        if (!isfinite(ratio) || fabs(ratio - common) > 0.01)
            return NAN;
        common = ratio;
    }
    return common;
}

static void add_missing_ports(const struct port_match *match, struct layers *layers,
                              double on_ports[MOST_PORTS])
{
    for (struct layer *layer = layers->items; layer < layers->items + layers->count; layer++) {
        layer->members = with_missing_ports(match, layer->members);
        add_load(on_ports, layer->members, layer->total);
    }
}

static void write_difference(struct buffer *text, const struct port_match *match, size_t port,
                             double measured, double modelled)
{
    int unit = match->unit_of[port];
    buffer_printf(text, "%s%s ", text->size > 0 ? "; " : "", match->ports.items[port]);
    if (unit == NO_UNIT)
        buffer_printf(text, "has %.2g and is not in the model", measured);
    else
        buffer_printf(text, "has %.2g but %s has %.2g", measured, match->units->items[unit],
                      modelled);
}

/* Returns the port that differs most, or NULL, and adds up both sides. */
static const char *describe(struct buffer *text, const struct port_match *match,
                            const double *measured, const double *modelled, double *gaps,
                            double *total)
{
    const char *worst = NULL;
    double widest_gap = 0;
    for (size_t port = 0; port < match->ports.count; port++) {
        *total += measured[port] + modelled[port];
        if (!port_differs(measured[port], modelled[port]))
            continue;
        double gap = fabs(measured[port] - modelled[port]);
        *gaps += gap;
        worst = gap > widest_gap + 1e-6 ? match->ports.items[port] : worst;
        widest_gap = fmax(gap, widest_gap);
        write_difference(text, match, port, measured[port], modelled[port]);
    }
    return worst;
}

static bool are_same_loads(const double *left, const double *right)
{
    for (size_t port = 0; port < MOST_PORTS; port++)
        if (fabs(left[port] - right[port]) > 0.01)
            return false;
    return true;
}

static void compare_form(struct database *database, const struct port_match *match,
                         const set_list *sets, int64_t form_id, struct port_cycles *measured,
                         const double *pressure)
{
    double modelled[MOST_PORTS] = {0};
    double widened[MOST_PORTS] = {0};
    struct layers layers = {.count = 0};
    port_match_translate(match, measured->on_ports, pressure, modelled);
    count_busy_time(measured, modelled);
    if (are_same_loads(measured->on_ports, modelled))
        layers = measured->sets;
    else
        layers_split(&layers, &match->ports, sets, modelled);
    struct buffer description = {0};
    double gaps = 0;
    double total = 0;
    const char *worst = describe(&description, match, measured->on_ports, modelled, &gaps, &total);
    char *texts[4] = {spell(match, &measured->sets, NULL), spell(match, &layers, NULL)};
    texts[3] = spell(match, &layers, &measured->sets);
    add_missing_ports(match, &layers, widened);
    texts[2] = spell(match, &measured->sets, &layers);
    database_execute(
        database, "model/add_port_difference",
        VALUES(form_id, texts[0], texts[1], misplaced_cycles(match, measured->on_ports, modelled),
               total > 0 ? gaps / total : 0, worst, value_text_or_null(buffer_text(&description)),
               misplaced_cycles(match, measured->on_ports, widened), texts[2], texts[3],
               common_ratio(&measured->sets, &layers)));
    TABLE_EACH(text, texts)
        free(*text);
    buffer_free(&description);
}

void ports_store(const struct port_match *match, struct database *database, const struct mca *mca,
                 int64_t model_id)
{
    for (size_t unit = 0; unit < mca->units.count; unit++) {
        const char *name = NULL;
        for (size_t port = 0; port < match->ports.count; port++)
            name = match->unit_of[port] == (int)unit ? match->ports.items[port] : name;
        database_execute(database, "model/add_resource",
                         VALUES(model_id, mca->units.items[unit], value_null(), name));
    }
    ARRAY_EACH(group, &mca->groups)
        database_execute(database, "model/add_resource",
                         VALUES(model_id, group->name, group->members, value_null()));
}

void ports_match(struct port_match *match, const struct subjects *subjects,
                 struct database *database, const struct mca *mca, int64_t cpu)
{
    struct port_cycles measured;
    port_match_open(match, &mca->units);
    struct query *ports = database_query(database, "model/port_names", VALUES(cpu));
    while (query_next(ports))
        port_match_index(match, query_text(ports, 0));
    for (size_t i = 0; i < subjects->count; i++)
        if (!subjects->tables[i].problem &&
            ports_load(database, match, subjects->rows[i].ports_id, &measured))
            port_match_add(match, measured.on_ports, subjects->tables[i].pressure);
    port_match_solve(match);
}

static int by_size_downwards(const void *left, const void *right)
{
    int order =
        (int)ports_count(*(const uint64_t *)right) - (int)ports_count(*(const uint64_t *)left);
    return order ? order : memcmp(left, right, sizeof(uint64_t));
}

/* A port is missing from the model only if the CPU uses it as one of all its kind. */
static void add_measured_sets(set_list *sets, struct port_match *match, struct database *database,
                              int64_t cpu)
{
    uint64_t in_whole_kinds = 0;
    struct query *names = database_query(database, "model/port_sets", VALUES(cpu));
    while (query_next(names)) {
        uint64_t set = port_table_find_set(&match->table, query_text(names, 0));
        if (set)
            *ARRAY_PUSH(sets) = set;
        in_whole_kinds |= set && set == port_table_unit_of(&match->table, set) ? set : 0;
    }
    match->missing_ports &= in_whole_kinds;
    for (uint64_t rest = match->missing_ports; rest; rest &= rest - 1) {
        uint64_t present = port_table_unit_of(&match->table, rest) & ~match->missing_ports;
        if (present)
            *ARRAY_PUSH(sets) = present;
    }
}

static void add_modelled_sets(set_list *sets, const struct port_match *match, const struct mca *mca)
{
    ARRAY_EACH(group, &mca->groups) {
        uint64_t units = layers_members(&mca->units, group->members);
        uint64_t set = 0;
        for (size_t port = 0; port < match->ports.count; port++)
            if (match->unit_of[port] != NO_UNIT && match->unit_of[port] < LAYER_MOST_MEMBERS)
                set |= (units >> match->unit_of[port] & 1) << port;
        if (set && ports_count(set) == ports_count(units) &&
            !(set & ~port_table_unit_of(&match->table, set)))
            *ARRAY_PUSH(sets) = set;
    }
}

static void list_sets(set_list *sets, struct port_match *match, struct database *database,
                      const struct mca *mca, int64_t cpu)
{
    add_measured_sets(sets, match, database, cpu);
    add_modelled_sets(sets, match, mca);
    if (sets->count > 0)
        qsort(sets->items, sets->count, sizeof *sets->items, by_size_downwards);
    size_t kept = 0;
    ARRAY_EACH(set, sets)
        if (kept == 0 || *set != sets->items[kept - 1])
            sets->items[kept++] = *set;
    sets->count = kept;
}

void ports_compare(struct port_match *match, const struct subjects *subjects,
                   struct database *database, const struct mca *mca, int64_t cpu)
{
    struct port_cycles measured;
    set_list sets = {0};
    list_sets(&sets, match, database, mca, cpu);
    database_execute(database, "model/create_port_differences", NO_VALUES);
    database_execute(database, "model/clear_port_differences", NO_VALUES);
    for (size_t i = 0; i < subjects->count; i++)
        if (!subjects->tables[i].problem &&
            ports_load(database, match, subjects->rows[i].ports_id, &measured))
            compare_form(database, match, &sets, subjects->rows[i].ports_id, &measured,
                         subjects->tables[i].pressure);
    free(sets.items);
}
