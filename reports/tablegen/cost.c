#include "reports/tablegen/cost.h"

#include "machine/ports.h"

#include <math.h>
#include <string.h>

struct hold hold_of_ports(uint64_t ports, int cycles)
{
    return (struct hold){ports, NO_LIMIT, (int)ports_count(ports), cycles};
}

bool hold_has_same_resource(const struct hold *left, const struct hold *right)
{
    return left->ports == right->ports && left->limit == right->limit &&
           left->units == right->units;
}

static bool comes_before(const struct hold *left, const struct hold *right)
{
    if (left->limit != right->limit)
        return left->limit < right->limit;
    return left->ports != right->ports ? left->ports < right->ports : left->units < right->units;
}

void cost_add_hold(struct cost *cost, struct hold hold)
{
    struct hold *at = cost->holds;
    struct hold *end = cost->holds + cost->hold_count;
    while (at < end && comes_before(at, &hold))
        at++;
    if (at < end && hold_has_same_resource(at, &hold)) {
        at->cycles += hold.cycles;
        if (at->cycles <= 0) {
            memmove(at, at + 1, (size_t)(end - at - 1) * sizeof *at);
            cost->hold_count--;
        }
    } else if (hold.cycles > 0 && cost->hold_count < COST_MOST_HOLDS) {
        memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
        *at = hold;
        cost->hold_count++;
    }
}

void cost_add(struct cost *cost, const struct cost *part, int times)
{
    for (size_t i = 0; i < part->hold_count; i++) {
        struct hold hold = part->holds[i];
        hold.cycles *= times;
        cost_add_hold(cost, hold);
    }
    cost->uops += times * part->uops;
}

/* TableGen charges a group for each use of a set inside it. */
double cost_throughput(const struct cost *cost)
{
    const struct hold *end = cost->holds + cost->hold_count;
    double most = 0;
    for (const struct hold *hold = cost->holds; hold < end; hold++) {
        double cycles = 0;
        for (const struct hold *part = cost->holds; part < end; part++)
            if (part == hold || (part->ports && (part->ports & ~hold->ports) == 0))
                cycles += part->cycles;
        most = fmax(most, cycles / hold->units);
    }
    return most;
}

bool cost_has_same_holds(const struct cost *left, const struct cost *right)
{
    bool same = left->hold_count == right->hold_count;
    for (size_t i = 0; same && i < left->hold_count; i++)
        same = hold_has_same_resource(&left->holds[i], &right->holds[i]) &&
               left->holds[i].cycles == right->holds[i].cycles;
    return same;
}

bool cost_equal(const struct cost *left, const struct cost *right)
{
    return left->latency == right->latency && left->uops == right->uops &&
           cost_has_same_holds(left, right);
}

int timing_latency(const struct timing *timing, size_t def)
{
    return def == 0 ? timing->cost.latency : timing->later[def];
}

void timing_set_latency(struct timing *timing, size_t def, int latency)
{
    *(def == 0 ? &timing->cost.latency : &timing->later[def]) = latency;
}
