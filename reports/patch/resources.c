#include "reports/patch/resources.h"

#include "reports/model/layers.h"

#include <math.h>
#include <string.h>

#define MEMBER_EACH(member, resources, among)                                                      \
    ARRAY_EACH(member, &(resources)->all)                                                          \
        if ((member)->units > 0 && (member)->members & (among))

static struct resource *find(const struct resources *resources, const char *name)
{
    ARRAY_EACH(resource, &resources->all)
        if (text_equal(resource->name, name))
            return resource;
    return NULL;
}

static uint64_t members_of(const struct resources *resources, const char *name)
{
    const struct resource *resource = find(resources, name);
    return resource ? resource->members : 0;
}

static uint64_t add_unit(struct resources *resources, const char *name, int units,
                         const struct sched_resource *stock)
{
    uint64_t bit = resources->all.count < MOST_RESOURCES ? UINT64_C(1) << resources->all.count : 0;
    *ARRAY_PUSH(&resources->all) =
        (struct resource){text_duplicate(name), stock, bit, bit, 0, units, units};
    return bit;
}

void resources_open(struct resources *resources, const struct schedule *schedule,
                    const char *prefix)
{
    *resources = (struct resources){0};
    ARRAY_EACH(stock, &schedule->resources)
        if (stock->members.count == 0)
            add_unit(resources, stock->name, stock->units, stock);
    ARRAY_EACH(unit, &resources->all)
        unit->super = unit->stock->super ? members_of(resources, unit->stock->super->name) : 0;
    struct buffer sequencer = {0};
    buffer_printf(&sequencer, "%sSequencer", prefix);
    if (!find(resources, buffer_text(&sequencer))) {
        add_unit(resources, buffer_text(&sequencer), 1, NULL);
        find(resources, buffer_text(&sequencer))->is_idle = true;
    }
    resources->sequencer = members_of(resources, buffer_text(&sequencer));
    buffer_free(&sequencer);
    ARRAY_EACH(stock, &schedule->resources) {
        uint64_t members = 0;
        for (size_t i = 0; i < stock->members.count; i++)
            members |= members_of(resources, stock->members.items[i]);
        if (members)
            *ARRAY_PUSH(&resources->all) =
                (struct resource){text_duplicate(stock->name), stock, members, members};
    }
}

void resources_free(struct resources *resources)
{
    ARRAY_EACH(resource, &resources->all)
        free(resource->name);
    free(resources->all.items);
}

static void map_port(struct resources *resources, struct port port, struct resource *unit)
{
    uint64_t bit = port_table_add(&resources->ports, port);
    if (bit && unit) {
        resources->of_port[__builtin_ctzll(bit)] = unit->members;
        unit->is_port = true;
    }
}

void resources_set_port(struct resources *resources, const char *unit, const char *port)
{
    struct port parsed;
    char *name = strndup(unit, strcspn(unit, "."));
    if (port_parse(port, &parsed))
        map_port(resources, parsed, find(resources, name));
    free(name);
}

static uint64_t units_with_stem(const struct resources *resources, const char *stem)
{
    uint64_t members = 0;
    MEMBER_EACH(unit, resources, UINT64_MAX)
        if (text_starts_with(unit->name, stem) && layers_stem_length(unit->name) == strlen(stem))
            members |= unit->members;
    return members;
}

/* The first port that one of these units stands for, or NULL. */
static const struct port *port_of(const struct resources *resources, uint64_t members)
{
    for (size_t i = 0; i < resources->ports.count; i++)
        if (resources->of_port[i] & members)
            return &resources->ports.ports[i];
    return NULL;
}

static bool is_scheduler(const struct resource *resource)
{
    return resource->stock && resource->units == 0 && resource->stock->buffer_size >= 0;
}

static const char *name_of(struct resources *resources, uint64_t members);

/* The tree may have been given the new units already. */
static void add_numbered(struct resources *resources, const char *stem, int count, int more,
                         bool is_chosen)
{
    uint64_t all = units_with_stem(resources, stem);
    uint64_t old = all;
    const struct port *known = port_of(resources, all);
    struct port port = known ? *known : (struct port){.unit = ""};
    struct buffer name = {0};
    for (int i = 0; i < more && resources->all.count < MOST_RESOURCES; i++) {
        port.number = (unsigned)(count + i);
        buffer_clear(&name);
        buffer_printf(&name, "%s%u", stem, port.number);
        old &= ~members_of(resources, buffer_text(&name));
        if (!find(resources, buffer_text(&name)))
            all |= add_unit(resources, buffer_text(&name), 1, NULL);
        if (known && port.number < PORTS_IN_A_UNIT)
            map_port(resources, port, find(resources, buffer_text(&name)));
    }
    buffer_free(&name);
    ARRAY_EACH(group, &resources->all)
        if (group->units == 0 && !(old & ~group->members) && (is_chosen || is_scheduler(group)))
            group->members |= all;
    /* TableGen wants a group around any two that overlap. */
    name_of(resources, all);
}

void resources_grow(struct resources *resources, const char *stem, int count, int more,
                    bool is_needed, bool is_chosen)
{
    struct resource *unit = find(resources, stem);
    if (unit && unit->units > 0) {
        unit->wanted_units = count + more;
        unit->units = is_chosen ? unit->wanted_units : unit->units;
    } else if ((is_needed || is_chosen) && units_with_stem(resources, stem)) {
        add_numbered(resources, stem, count, more, is_chosen);
    } else if (ports_count(units_with_stem(resources, stem)) == (unsigned)count && count > 0) {
        resources->all.items[__builtin_ctzll(units_with_stem(resources, stem))].wanted_units +=
            more;
    }
}

static struct hold hold_of(uint64_t members, int cycles)
{
    return (struct hold){.ports = members, .cycles = cycles};
}

struct cost resources_of_write(const struct resources *resources, const struct sched_write *write)
{
    struct cost cost = {0};
    for (size_t i = 0; i < write->resources.count; i++)
        if (members_of(resources, write->resources.items[i]))
            cost_add_hold(&cost, hold_of(members_of(resources, write->resources.items[i]),
                                         i < write->cycles.count
                                             ? (int)strtol(write->cycles.items[i], NULL, 10)
                                             : 1));
    return cost;
}

/* Reads the next `2*FP01` of a usage, with a copy of the table that has its ports. */
static bool next_set(const char **usage, struct port_table *table, uint64_t *ports, double *cycles)
{
    char *name = NULL;
    *cycles = strtod(*usage, &name);
    if (*name != '*')
        return false;
    size_t length = strcspn(++name, "+");
    char *set = strndup(name, length);
    *ports = port_table_add_set(table, set);
    free(set);
    *usage = name + length + (name[length] != 0);
    return true;
}

struct cost resources_of_ports(const struct resources *resources, const char *usage)
{
    struct cost cost = {0};
    struct port_table table = resources->ports;
    uint64_t ports = 0;
    for (double cycles; next_set(&usage, &table, &ports, &cycles);) {
        uint64_t members = 0;
        for (; ports; ports &= ports - 1)
            members |= resources->of_port[__builtin_ctzll(ports)];
        if (members)
            cost_add_hold(&cost, hold_of(members, (int)lround(fmin(cycles, INT16_MAX))));
    }
    return cost;
}

bool resources_lack_port(const struct resources *resources, const char *usage, const char *stem)
{
    const struct port *kind = port_of(resources, units_with_stem(resources, stem));
    struct port_table table = resources->ports;
    uint64_t ports = 0;
    for (double cycles; kind && next_set(&usage, &table, &ports, &cycles);)
        for (; ports; ports &= ports - 1)
            if (!resources->of_port[__builtin_ctzll(ports)] &&
                text_equal(table.ports[__builtin_ctzll(ports)].unit, kind->unit))
                return true;
    return false;
}

int resources_capacity(const struct resources *resources, uint64_t members)
{
    int units = 0;
    MEMBER_EACH(unit, resources, members)
        units += unit->units;
    return units;
}

int resources_wanted_capacity(const struct resources *resources, uint64_t members)
{
    int units = 0;
    MEMBER_EACH(unit, resources, members)
        units += unit->wanted_units;
    return units;
}

static uint64_t super_of(const struct resources *resources, uint64_t members)
{
    return members & (members - 1) ? 0 : resources->all.items[__builtin_ctzll(members)].super;
}

static double load_on(const struct resources *resources, const struct cost *cost, uint64_t members)
{
    double cycles = 0;
    for (const struct hold *hold = cost->holds; hold < cost->holds + cost->hold_count; hold++) {
        uint64_t super = super_of(resources, hold->ports);
        if (!(hold->ports & ~members) || (super && super == members))
            cycles += hold->cycles;
    }
    return cycles > 0 ? cycles / resources_capacity(resources, members) : 0;
}

/* TableGen charges a group for each use of a set inside it, and a `Super` for its parts. */
double resources_throughput(const struct resources *resources, const struct cost *cost)
{
    double most = 0;
    for (size_t i = 0; i < cost->hold_count; i++)
        most = fmax(most, load_on(resources, cost, cost->holds[i].ports));
    ARRAY_EACH(resource, &resources->all)
        most = fmax(most, load_on(resources, cost, resource->members));
    return most;
}

/* As Zn4ALU345 or SPRPort00_06, with the whole name of a unit that is of another kind. */
static void spell_group(struct buffer *name, const struct resources *resources, uint64_t members)
{
    text_list names = {0};
    MEMBER_EACH(unit, resources, members)
        text_list_add(&names, unit->name);
    text_list_sort(&names);
    ARRAY_EACH(unit, &names) {
        bool is_alike = unit > names.items && layers_share_stem(*unit, names.items[0]);
        const char *part = is_alike ? *unit + layers_stem_length(*unit) : *unit;
        buffer_printf(name, "%s%s", name->size > 0 && strlen(part) > 1 ? "_" : "", part);
    }
    text_list_free(&names);
}

static bool is_plainer(const struct resource *one, const struct resource *other)
{
    if (!other || one->units != other->units || is_scheduler(one) != is_scheduler(other))
        return !other || one->units > other->units || is_scheduler(other);
    return strlen(one->name) < strlen(other->name);
}

/* Without room for another group, the one that differs least will have to do. */
static const char *name_of(struct resources *resources, uint64_t members)
{
    struct resource *best = NULL;
    unsigned least = UINT_MAX;
    ARRAY_EACH(resource, &resources->all) {
        unsigned distance = ports_count(resource->members ^ members);
        if (distance < least || (distance == least && is_plainer(resource, best)))
            best = resource;
        least = distance < least ? distance : least;
    }
    if (best && (least == 0 || resources->all.count >= MOST_RESOURCES)) {
        best->is_idle = false;
        return best->name;
    }
    struct buffer name = {0};
    spell_group(&name, resources, members);
    while (find(resources, buffer_text(&name)))
        buffer_append_text(&name, "Only");
    *ARRAY_PUSH(&resources->all) = (struct resource){(char *)name.data, .members = members};
    return (char *)name.data;
}

static void append_hold(struct buffer *names, struct buffer *cycles, const char *name, int count,
                        size_t position)
{
    buffer_printf(names, "%s%s", position > 0 ? ", " : "", name);
    buffer_printf(cycles, "%s%d", position > 0 ? ", " : "", count);
}

bool resources_append_lists(struct resources *resources, struct buffer *names,
                            struct buffer *cycles, const struct cost *cost, struct words like)
{
    bool is_written[COST_MOST_HOLDS] = {0};
    size_t count = 0;
    buffer_append_byte(names, '[');
    buffer_append_byte(cycles, '[');
    for (size_t i = 0; i < like.count; i++) {
        for (size_t j = 0; j < cost->hold_count; j++) {
            if (is_written[j] || cost->holds[j].ports != members_of(resources, like.items[i]))
                continue;
            append_hold(names, cycles, like.items[i], cost->holds[j].cycles, count++);
            is_written[j] = true;
        }
    }
    bool is_same = count == like.count && count == cost->hold_count;
    for (size_t j = 0; j < cost->hold_count; j++)
        if (!is_written[j])
            append_hold(names, cycles, name_of(resources, cost->holds[j].ports),
                        cost->holds[j].cycles, count++);
    buffer_append_byte(names, ']');
    buffer_append_byte(cycles, ']');
    return is_same;
}

static void append_members(const struct resources *resources, struct buffer *text, uint64_t members)
{
    const char *before = "";
    MEMBER_EACH(unit, resources, members) {
        buffer_printf(text, "%s%s", before, unit->name);
        before = ", ";
    }
}

void resources_append_definition(const struct resources *resources, struct buffer *text,
                                 const struct resource *resource)
{
    if (resource->is_idle)
        return;
    if (resource->units > 0) {
        buffer_printf(text, "def %s : ProcResource<%d>;\n", resource->name, resource->units);
        return;
    }
    buffer_printf(text, "def %s : ProcResGroup<[", resource->name);
    append_members(resources, text, resource->members);
    buffer_append_text(text, "]>;\n");
}

/* A new unit goes after its like, and a new group after all that has to do with its members. */
static int line_before(const struct resources *resources, const struct resource *added)
{
    int line = 0;
    ARRAY_EACH(other, &resources->all) {
        bool is_kin = other->units > 0 && (added->members == resources->sequencer ||
                                           layers_share_stem(other->name, added->name));
        bool is_before =
            added->units > 0 ? is_kin : other->members & added->members && !is_scheduler(other);
        int own = !is_before || other == added ? 0
                  : other->stock               ? other->stock->location.line
                  : other < added              ? line_before(resources, other)
                                               : 0;
        line = own > line ? own : line;
    }
    return line;
}

static void edit_stock(const struct resources *resources, const struct resource *resource,
                       struct td *source)
{
    struct span first =
        td_argument(source, td_statement(source, resource->stock->location.line), 0);
    if (first.end && resource->units > 0 && resource->units != resource->stock->units)
        td_replace(source, first, "%d", resource->units);
    if (!first.end || resource->members == resource->stock_members)
        return;
    struct buffer added = {0};
    append_members(resources, &added, resource->members & ~resource->stock_members);
    struct span last = {0};
    for (size_t i = 0; td_argument(source, first, i).end; i++)
        last = td_argument(source, first, i);
    td_replace(source, (struct span){last.end, last.end}, ", %s", buffer_text(&added));
    buffer_free(&added);
}

void resources_edit(const struct resources *resources, struct td *source)
{
    ARRAY_EACH(resource, &resources->all) {
        if (resource->stock) {
            edit_stock(resources, resource, source);
            continue;
        }
        struct buffer text = {0};
        resources_append_definition(resources, &text, resource);
        td_add_lines(source, td_statement(source, line_before(resources, resource)),
                     buffer_text(&text));
        buffer_free(&text);
    }
}

static void append_final_name(const struct resources *resources, struct buffer *text,
                              const struct resource *resource)
{
    struct buffer was = {0};
    struct buffer now = {0};
    spell_group(&was, resources, resource->stock_members);
    spell_group(&now, resources, resource->members);
    bool is_listing =
        text_equal(resource->name, buffer_text(&was)) && !find(resources, buffer_text(&now));
    buffer_append_text(text, is_listing ? buffer_text(&now) : resource->name);
    buffer_free(&was);
    buffer_free(&now);
}

void resources_append_final_name(struct resources *resources, struct buffer *text, uint64_t members)
{
    const struct resource *resource = find(resources, name_of(resources, members));
    if (resource)
        append_final_name(resources, text, resource);
}

void resources_rename(const struct resources *resources, struct td *source)
{
    ARRAY_EACH(group, &resources->all) {
        struct buffer name = {0};
        append_final_name(resources, &name, group);
        struct span rest = td_whole(source);
        bool is_renamed = !text_equal(group->name, buffer_text(&name));
        for (struct span use; is_renamed && (use = td_find_word(source, rest, group->name)).end;
             rest.start = use.end)
            td_replace(source, use, "%s", buffer_text(&name));
        buffer_free(&name);
    }
    td_apply(source);
}
