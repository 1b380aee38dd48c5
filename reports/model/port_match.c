#include "reports/model/port_match.h"

#include "reports/model/layers.h"

#include <math.h>
#include <string.h>

/* Evidence from about this many forms counts half. */
static const double few_forms = 10;
static const double name_bonus = 0.2;
static const double least_likeness = 0.5;

void port_match_open(struct port_match *match, const text_list *units)
{
    *match = (struct port_match){
        .units = units,
        .unit_uses = memory_allocate(units->count + 1, sizeof(double)),
        .shared_uses = memory_allocate(MOST_PORTS * (units->count + 1), sizeof(double))};
}

size_t port_match_index(struct port_match *match, const char *name)
{
    struct port port;
    uint64_t bit = port_parse(name, &port) ? port_table_add(&match->table, port) : 0;
    if (match->ports.count < match->table.count)
        text_list_add(&match->ports, name);
    return bit ? (size_t)__builtin_ctzll(bit) : MOST_PORTS;
}

void port_match_add(struct port_match *match, const double *measured, const double *modelled)
{
    size_t unit_count = match->units->count;
    for (size_t unit = 0; unit < unit_count; unit++)
        match->unit_uses[unit] += modelled[unit] > 0;
    for (size_t port = 0; port < match->ports.count; port++) {
        match->port_uses[port] += measured[port] > 0;
        for (size_t unit = 0; unit < unit_count && measured[port] > 0; unit++)
            match->shared_uses[port * unit_count + unit] += modelled[unit] > 0;
    }
}

/* Resources of several units, of which a model cannot name a part. */
static const struct pool {
    const char *ports, *units;
    bool limits_loads; /* the model also uses it to say how many vector loads fit in a cycle */
} pools[] = {
    {"LD?", "*Load.*"}, {"ST?", "*Store.*"}, {"FP4", "*FP*45.*", true}, {"FP5", "*FP*45.*", true}};

static bool stem_ends_with(const char *unit, const char *word)
{
    size_t stem = layers_stem_length(unit);
    size_t length = strlen(word);
    return unit[stem] && length > 0 && stem >= length &&
           strncmp(unit + stem - length, word, length) == 0;
}

/* A model's unit ends with a word and a decimal number. */
static bool are_of_one_kind(const struct port *port, const char *unit)
{
    static const struct {
        const char *ports, *word;
    } spellings[] = {{"p", "Port"}, {"FP", "FPU"}, {"FP", "FPP"}};
    TABLE_EACH(spelling, spellings)
        if (text_equal(port->unit, spelling->ports) && stem_ends_with(unit, spelling->word))
            return true;
    return stem_ends_with(unit, port->unit);
}

static bool model_has_kind(const struct port_match *match, const struct port *port)
{
    ARRAY_EACH(unit, match->units)
        if (are_of_one_kind(port, *unit))
            return true;
    return false;
}

/* 0 for a pair that must not be made. A fifth ALU is no address unit, however alike their forms. */
static double score(const struct port_match *match, size_t port, size_t unit)
{
    const struct port *measured = &match->table.ports[port];
    const char *unit_name = match->units->items[unit];
    double likeness = match->shared_uses[port * match->units->count + unit] /
                      (sqrt(match->port_uses[port] * match->unit_uses[unit]) + few_forms);
    if (!are_of_one_kind(measured, unit_name))
        return likeness >= least_likeness && !model_has_kind(match, measured) ? likeness : 0;
    if (strtol(unit_name + layers_stem_length(unit_name), NULL, 10) == measured->number)
        return likeness + name_bonus;
    return likeness >= least_likeness ? likeness : 0;
}

static bool is_taken(const struct port_match *match, size_t unit)
{
    for (size_t port = 0; port < match->ports.count; port++)
        if (match->unit_of[port] == (int)unit)
            return true;
    return false;
}

static bool pair_the_best(struct port_match *match)
{
    double best = 0;
    size_t best_port = 0;
    size_t best_unit = 0;
    for (size_t port = 0; port < match->ports.count; port++) {
        for (size_t unit = 0; unit < match->units->count; unit++) {
            if (match->unit_of[port] != NO_UNIT || is_taken(match, unit) ||
                score(match, port, unit) <= best)
                continue;
            best = score(match, port, unit);
            best_port = port;
            best_unit = unit;
        }
    }
    if (best > 0)
        match->unit_of[best_port] = (int)best_unit;
    return best > 0;
}

/* The port gets the pool's first free unit, or shares its last. */
static void join_pool(struct port_match *match, size_t port, const struct pool *pool)
{
    int chosen = NO_UNIT;
    for (size_t unit = 0; unit < match->units->count && unit < MOST_PORTS; unit++) {
        if (!text_matches(match->units->items[unit], pool->units))
            continue;
        match->pool_of[port] |= UINT64_C(1) << unit;
        chosen = chosen == NO_UNIT || is_taken(match, (size_t)chosen) ? (int)unit : chosen;
    }
    match->unit_of[port] = chosen;
    match->limits_loads[port] = pool->limits_loads;
}

static bool is_missing(const struct port_match *match, size_t port)
{
    const struct port *measured = &match->table.ports[port];
    for (size_t unit = 0; unit < match->units->count; unit++)
        if (are_of_one_kind(measured, match->units->items[unit]) && !is_taken(match, unit))
            return false;
    return match->unit_of[port] == NO_UNIT && model_has_kind(match, measured);
}

size_t port_match_count_ports(const struct port_match *match, size_t unit)
{
    size_t count = 0;
    const char *name = match->units->items[unit];
    for (size_t port = 0; port < match->ports.count; port++)
        count += match->unit_of[port] == NO_UNIT
                     ? match->missing_ports >> port & 1 &&
                           are_of_one_kind(&match->table.ports[port], name)
                     : layers_share_stem(match->units->items[match->unit_of[port]], name);
    return count;
}

void port_match_solve(struct port_match *match)
{
    TABLE_EACH(unit, match->unit_of)
        *unit = NO_UNIT;
    for (size_t unit = 0; unit < match->units->count && unit < MOST_PORTS; unit++)
        match->load_units |= (uint64_t)text_matches(match->units->items[unit], pools->units)
                             << unit;
    for (size_t port = 0; port < match->ports.count; port++)
        TABLE_EACH(pool, pools)
            if (text_matches(match->ports.items[port], pool->ports))
                join_pool(match, port, pool);
    while (pair_the_best(match))
        continue;
    for (size_t port = 0; port < match->ports.count; port++)
        match->missing_ports |= (uint64_t)is_missing(match, port) << port;
}

static double sum_over(uint64_t members, const double *values)
{
    double sum = 0;
    for (; members; members &= members - 1)
        sum += values[__builtin_ctzll(members)];
    return sum;
}

/* A pool's cycles go to its ports as the measured uops do, or evenly if there are none. */
static double pool_share(const struct port_match *match, size_t port, const double *measured,
                         const double *modelled)
{
    uint64_t ports = 0;
    for (size_t other = 0; other < MOST_PORTS; other++)
        ports |= (uint64_t)(match->pool_of[other] == match->pool_of[port]) << other;
    double uops = sum_over(ports, measured);
    double cycles = sum_over(match->pool_of[port], modelled);
    if (match->limits_loads[port] && cycles > uops)
        cycles = fmax(uops, cycles - sum_over(match->load_units, modelled));
    cycles = round(cycles * 100) / 100;
    return uops > 0 ? cycles * measured[port] / uops : cycles / __builtin_popcountll(ports);
}

void port_match_translate(const struct port_match *match, const double *measured,
                          const double *modelled, double on_ports[MOST_PORTS])
{
    for (size_t port = 0; port < match->ports.count; port++) {
        if (match->pool_of[port])
            on_ports[port] = pool_share(match, port, measured, modelled);
        else
            on_ports[port] = match->unit_of[port] == NO_UNIT ? 0 : modelled[match->unit_of[port]];
    }
}

void port_match_close(struct port_match *match)
{
    text_list_free(&match->ports);
    free(match->unit_uses);
    free(match->shared_uses);
}
