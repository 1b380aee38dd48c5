#include "reports/tablegen/issue.h"

#include <math.h>

static unsigned number_of(const struct port_table *table, uint64_t ports)
{
    return table->ports[__builtin_ctzll(ports)].number;
}

/* Smaller sets choose first, and among equals those whose names come first. */
static unsigned turn_of(const struct port_table *table, const struct hold *hold)
{
    unsigned turn = (unsigned)(hold->units + 1) << PORTS_IN_A_UNIT;
    for (uint64_t ports = hold->ports; ports; ports &= ports - 1)
        turn -= 1U << (PORTS_IN_A_UNIT - 1 - number_of(table, ports));
    return turn;
}

static uint64_t highest_port(const struct port_table *table, uint64_t ports)
{
    uint64_t highest = 0;
    for (; ports; ports &= ports - 1)
        if (!highest || number_of(table, ports) > number_of(table, highest))
            highest = ports & -ports;
    return highest;
}

/* A set with more uops in it than it has ports is reserved as a whole, and chooses none. */
static bool is_reserved(const struct cost *cost, const struct hold *set)
{
    int inside = 0;
    for (size_t i = 0; i < cost->hold_count; i++)
        inside += cost->holds[i].ports && (cost->holds[i].ports & ~set->ports) == 0;
    return inside > set->units;
}

static const struct hold *find_starved(const struct cost *cost, const struct port_table *table)
{
    bool has_chosen[COST_MOST_HOLDS] = {0};
    uint64_t taken = 0;
    for (;;) {
        const struct hold *next = NULL;
        for (const struct hold *hold = cost->holds; hold < cost->holds + cost->hold_count; hold++)
            if (hold->ports && !has_chosen[hold - cost->holds] && !is_reserved(cost, hold) &&
                (!next || turn_of(table, hold) < turn_of(table, next)))
                next = hold;
        if (!next || !(next->ports & ~taken))
            return next;
        has_chosen[next - cost->holds] = true;
        taken |= highest_port(table, next->ports & ~taken);
    }
}

static uint64_t least_busy_port(const struct cost *cost, uint64_t ports)
{
    uint64_t best = 0;
    double least = INFINITY;
    for (; ports; ports &= ports - 1) {
        double cycles = 0;
        for (const struct hold *hold = cost->holds; hold < cost->holds + cost->hold_count; hold++)
            cycles += hold->ports & ports & -ports ? (double)hold->cycles / hold->units : 0;
        best = cycles < least ? ports & -ports : best;
        least = fmin(least, cycles);
    }
    return best;
}

void cost_make_issuable(struct cost *cost, const struct port_table *table)
{
    for (const struct hold *starved; (starved = find_starved(cost, table));) {
        struct hold set = *starved;
        cost_add_hold(cost, hold_of_ports(set.ports, -set.cycles));
        cost_add_hold(cost, hold_of_ports(least_busy_port(cost, set.ports), set.cycles));
    }
}
