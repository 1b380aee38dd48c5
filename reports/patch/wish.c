#include "reports/patch/wish.h"

#include "schema/query.h"

#include <string.h>
#include <sys/param.h>

/* TableGen's tables have 13 bits for uops, and 16 for cycles. */
static const double most_uops = 1000;
static const double most_cycles = 30000;

/* A figure that is to stay wrong may be this much more so, rather than get an exception. */
static const double leeway = 1.25;

/* The columns of patch/entry, patch/pairs and patch/verdicts. */
enum entry_column {
    ENTRY_ID,
    ENTRY_SHARE,
    ENTRY_IS_CHOSEN,
};

enum pair_column {
    PAIR_SOURCE,
    PAIR_DESTINATION,
    PAIR_MEASURED,
    PAIR_SHIFT,
    PAIR_MODELLED,
    PAIR_DIFFERS,
    PAIR_CHANGE,
    PAIR_SOURCE_CHANGE,
};

enum verdict_column {
    VERDICT_METRIC,
    VERDICT_MEASURED,
    VERDICT_MODELLED,
    VERDICT_AGREES,
    VERDICT_IS_CHOSEN,
};

#define HOLD_EACH(hold, cost)                                                                      \
    for (__auto_type(hold) = (cost)->holds; (hold) < (cost)->holds + (cost)->hold_count; (hold)++)

void timing_set_cost(struct timing *timing, const struct cost *cost)
{
    for (size_t def = 1; def < TIMING_MOST_DEFS; def++)
        if (timing->later[def] == timing->cost.latency)
            timing->later[def] = cost->latency;
    timing->cost = *cost;
}

static int cycles_of(const struct timing *timing, const struct wished_pair *pair)
{
    return MAX(0, timing_latency(timing, pair->def) - timing->advances[pair->use]);
}

static double distance_of(const struct wished_pair *pair, int cycles)
{
    return fmin(fabs(cycles - pair->measured), fabs(cycles - pair->measured - pair->shift));
}

static bool is_near_enough(double distance, double wished_distance, double tolerance)
{
    return distance <= (wished_distance > tolerance ? leeway * wished_distance : tolerance) + 1e-6;
}

static bool is_pair_met(const struct timing *timing, const struct wished_pair *pair)
{
    int cycles = cycles_of(timing, pair);
    return cycles == pair->cycles ||
           is_near_enough(distance_of(pair, cycles),
                          pair->stays_wrong ? distance_of(pair, pair->cycles) : 0,
                          fmax(0.6, 0.08 * pair->measured));
}

static size_t count_unmet(const struct wish *wish, const struct timing *timing)
{
    size_t count = 0;
    ARRAY_EACH(pair, &wish->pairs)
        count += !is_pair_met(timing, pair);
    return count;
}

/* A def's latency counts from the address if that was measured, and else from the main source. */
static void fit_def(const struct wish *wish, struct timing *timing, size_t def)
{
    const struct wished_pair *anchor = NULL;
    ARRAY_EACH(pair, &wish->pairs)
        if (pair->def == def && (!anchor || (pair->is_address && !anchor->is_address)))
            anchor = pair;
    if (!anchor || is_pair_met(timing, anchor))
        return;
    struct cost cost = timing->cost;
    cost.latency = MAX(0, anchor->cycles + timing->advances[anchor->use]);
    if (def == 0)
        timing_set_cost(timing, &cost);
    else
        timing->later[def] = cost.latency;
}

static void fit_latencies(const struct wish *wish, struct timing *timing)
{
    size_t unmet = count_unmet(wish, timing);
    if (unmet == 0)
        return;
    struct timing fitted = *timing;
    ARRAY_EACH(pair, &wish->pairs)
        if (!is_pair_met(timing, pair))
            fitted.advances[pair->use] = wish->timing.advances[pair->use];
    for (size_t def = 0; def < TIMING_MOST_DEFS; def++)
        fit_def(wish, &fitted, def);
    ARRAY_EACH(pair, &wish->pairs) {
        struct timing trial = fitted;
        trial.advances[pair->use] = timing_latency(&fitted, pair->def) - pair->cycles;
        if (count_unmet(wish, &trial) < count_unmet(wish, &fitted))
            fitted = trial;
    }
    if (count_unmet(wish, &fitted) < unmet)
        *timing = fitted;
}

static bool is_on_ports(const struct resources *resources, const struct hold *hold)
{
    ARRAY_EACH(unit, &resources->all)
        if (unit->is_port && unit->members & hold->ports)
            return true;
    return false;
}

/* One resource for several ports, such as those for loads. */
static bool is_pool(const struct resources *resources, const struct hold *hold)
{
    return ports_count(hold->ports) == 1 && resources_capacity(resources, hold->ports) > 1;
}

static double load_on(const struct resources *resources, const struct cost *cost, uint64_t unit)
{
    double load = 0;
    HOLD_EACH(hold, cost)
        if (hold->ports & unit)
            load += (double)hold->cycles / resources_capacity(resources, hold->ports);
    return load;
}

static bool have_like_ports(const struct resources *resources, const struct cost *one,
                            const struct cost *other)
{
    ARRAY_EACH(unit, &resources->all) {
        if (!unit->is_port)
            continue;
        double ours = load_on(resources, one, unit->members);
        double theirs = load_on(resources, other, unit->members);
        if ((ours > 0) != (theirs > 0) || fabs(ours - theirs) > 0.12 * fmax(ours, theirs))
            return false;
    }
    return true;
}

/* A pool may be held for more than its ports, as Zen's models limit vector loads, so there only the
 * difference is made good. What was on no port at all was on other units in their place. */
static void move_to_ports(const struct resources *resources, struct cost *cost,
                          const char *modelled, const char *measured)
{
    struct cost moved = resources_of_ports(resources, measured);
    struct cost old = resources_of_ports(resources, modelled);
    HOLD_EACH(hold, cost)
        if (old.hold_count > 0 && (!is_on_ports(resources, hold) || is_pool(resources, hold)))
            cost_add_hold(&moved, *hold);
    HOLD_EACH(hold, &old)
        if (is_pool(resources, hold))
            cost_add_hold(&moved, (struct hold){.ports = hold->ports, .cycles = -hold->cycles});
    moved.latency = cost->latency;
    moved.uops = cost->uops;
    *cost = moved;
}

/* By how much a throughput misses the verdict's tolerance. */
static double excess_of(double modelled, double measured)
{
    return fabs(modelled - measured) - fmax(0.05, 0.17 * fmax(modelled, measured));
}

static double throughput_excess(const struct wish *wish, const struct wish_setting *setting,
                                const struct cost *cost)
{
    double ports = resources_throughput(setting->resources, cost);
    return fmin(excess_of(ports, wish->throughput),
                excess_of(fmax(ports, cost->uops / setting->dispatch_width), wish->throughput));
}

static struct hold *busiest_hold(const struct resources *resources, struct cost *cost, int least)
{
    struct hold *busiest = NULL;
    double most = 0;
    HOLD_EACH(hold, cost) {
        /* Holding a load's or a store's resources for longer would hold up other accesses. */
        bool is_spared = least == 1 && hold->cycles == 1 &&
                         (is_pool(resources, hold) || !is_on_ports(resources, hold));
        double load =
            (is_spared ? 1e-3 : 1) * hold->cycles / resources_capacity(resources, hold->ports);
        if (hold->cycles >= least && load > most) {
            busiest = hold;
            most = load;
        }
    }
    return busiest;
}

static void speed_up(const struct wish *wish, const struct resources *resources, struct cost *cost)
{
    struct cost quicker = {.latency = cost->latency, .uops = cost->uops};
    HOLD_EACH(hold, cost) {
        int units = resources_capacity(resources, hold->ports);
        struct hold shorter = *hold;
        shorter.cycles = (int)fmin(hold->cycles, fmax(1, round(wish->throughput * units)));
        double least = 1.0 / resources_wanted_capacity(resources, hold->ports);
        bool is_in_the_way = least > wish->throughput && excess_of(least, wish->throughput) > 0;
        if (!is_in_the_way || is_on_ports(resources, hold))
            cost_add_hold(&quicker, shorter);
    }
    for (struct hold *hold; resources_throughput(resources, &quicker) > 1.1 * wish->throughput &&
                            (hold = busiest_hold(resources, &quicker, 2));)
        hold->cycles--;
    *cost = quicker;
}

static bool is_apart(const struct cost *cost, const struct hold *hold)
{
    HOLD_EACH(other, cost)
        if (other != hold && other->ports & hold->ports)
            return false;
    return true;
}

/* Among sets that overlap there is no telling which is held, so the time goes on a unit of its own.
 */
static void slow_down(const struct wish *wish, const struct resources *resources, struct cost *cost)
{
    struct hold *busiest = busiest_hold(resources, cost, 1);
    struct hold more = {.ports = busiest && is_apart(cost, busiest) ? busiest->ports
                                                                    : resources->sequencer};
    double cycles = fmin(wish->throughput * resources_capacity(resources, more.ports), most_cycles);
    /* Of two whole numbers that are as near, the greater is off by the smaller share. */
    more.cycles = (int)ceil(cycles - 0.45);
    HOLD_EACH(hold, cost)
        more.cycles -= hold->ports == more.ports ? hold->cycles : 0;
    if (more.cycles > 0)
        cost_add_hold(cost, more);
}

static void fit_throughput(const struct wish *wish, const struct wish_setting *setting,
                           struct cost *cost)
{
    double excess = throughput_excess(wish, setting, cost);
    if (isnan(wish->throughput) || excess <= 0)
        return;
    struct cost fitted = *cost;
    bool is_too_quick = resources_throughput(setting->resources, cost) < wish->throughput;
    (is_too_quick ? slow_down : speed_up)(wish, setting->resources, &fitted);
    /* A quick form that whole cycles cannot fit is better left with just its ports. */
    if (throughput_excess(wish, setting, &fitted) <=
        (is_too_quick && wish->throughput < 1 ? 0 : excess / 2))
        *cost = fitted;
}

static void take_holds(struct cost *cost, const struct cost *other)
{
    memcpy(cost->holds, other->holds, sizeof cost->holds);
    cost->hold_count = other->hold_count;
}

void wish_fit(const struct wish *wish, const struct wish_setting *setting, struct timing *timing)
{
    const struct cost *wished = &wish->timing.cost;
    struct cost *cost = &timing->cost;
    fit_latencies(wish, timing);
    if (!isnan(wish->uops) &&
        !is_near_enough(fabs(cost->uops - wish->uops),
                        wish->keeps_wrong_uops ? fabs(wished->uops - wish->uops) : 0,
                        fmax(0.6, 0.15 * wish->uops)))
        cost->uops = wished->uops;
    if (wish->minds_ports && !have_like_ports(setting->resources, cost, wished))
        take_holds(cost, wished);
    if (isnan(wish->throughput))
        return;
    double excess = throughput_excess(wish, setting, wished);
    double allowed = excess > 0 ? leeway * excess : 0;
    if (excess <= 0 && !wish->minds_ports)
        fit_throughput(wish, setting, cost);
    if (throughput_excess(wish, setting, cost) > allowed)
        take_holds(cost, wished);
}

unsigned wish_count_unmet(const struct wish *wish, const struct wish_setting *setting,
                          const struct timing *timing)
{
    struct timing fitted = *timing;
    wish_fit(wish, setting, &fitted);
    return (unsigned)((count_unmet(wish, timing) > count_unmet(wish, &fitted)) +
                      (fitted.cost.uops != timing->cost.uops) +
                      !cost_has_same_holds(&fitted.cost, &timing->cost));
}

static size_t find_end(const struct end_name *names, size_t count, const char *name)
{
    size_t index = 0;
    while (index < count && !text_equal(names[index].text, name))
        index++;
    return index;
}

/* The tree may differ from the model that was compared, as it does after another patch. */
static int choose_cycles(const struct wished_pair *pair, int now, int compared, int change)
{
    int changed = MAX(0, now + change);
    if (now == compared || change == 0)
        return changed;
    const int choices[] = {changed, MAX(0, compared + change)};
    TABLE_EACH(choice, choices)
        now = distance_of(pair, *choice) < distance_of(pair, now) ? *choice : now;
    return now;
}

static void load_pairs(struct wish *wish, struct query *rows, const struct end_names *names,
                       const struct timing *stock)
{
    while (query_next(rows)) {
        struct wished_pair pair = {
            find_end(names->uses, TIMING_MOST_USES, query_text(rows, PAIR_SOURCE)),
            find_end(names->defs, TIMING_MOST_DEFS, query_text(rows, PAIR_DESTINATION)),
            .measured = query_real(rows, PAIR_MEASURED), .shift = query_real(rows, PAIR_SHIFT),
            .is_address = strchr(query_text(rows, PAIR_SOURCE), '.') != NULL};
        bool is_new = pair.use < TIMING_MOST_USES && pair.def < TIMING_MOST_DEFS;
        ARRAY_EACH(other, &wish->pairs)
            is_new &= other->use != pair.use || other->def != pair.def;
        if (!is_new)
            continue;
        pair.cycles =
            choose_cycles(&pair, cycles_of(stock, &pair), (int)query_integer(rows, PAIR_MODELLED),
                          (int)query_integer(rows, PAIR_CHANGE));
        bool is_changed = pair.cycles != cycles_of(stock, &pair);
        pair.stays_wrong = !is_changed && query_integer(rows, PAIR_DIFFERS);
        if (is_changed)
            wish->timing.advances[pair.use] =
                stock->advances[pair.use] - (int)query_integer(rows, PAIR_SOURCE_CHANGE);
        *ARRAY_PUSH(&wish->pairs) = pair;
    }
    struct timing fitted = *stock;
    fit_latencies(wish, &fitted);
    wish->timing = fitted;
}

/* Returns whether its throughput is to agree. */
static bool load_verdicts(struct wish *wish, struct query *rows, const struct resources *resources)
{
    bool needs_throughput = false;
    while (query_next(rows)) {
        const char *metric = query_text(rows, VERDICT_METRIC);
        bool is_chosen = query_integer(rows, VERDICT_IS_CHOSEN);
        bool is_to_agree = is_chosen || query_integer(rows, VERDICT_AGREES);
        int gain = !is_chosen ? 0 : text_equal(query_text(rows, VERDICT_MEASURED), "yes") ? 1 : -1;
        if (text_equal(metric, "uops")) {
            wish->uops = query_real(rows, VERDICT_MEASURED);
            wish->keeps_wrong_uops = !is_to_agree;
            if (is_chosen)
                wish->timing.cost.uops = (int)fmax(1, round(fmin(wish->uops, most_uops)));
        } else if (text_equal(metric, "ports")) {
            wish->minds_ports = true;
            if (is_chosen)
                move_to_ports(resources, &wish->timing.cost,
                              query_text_or(rows, VERDICT_MODELLED, ""),
                              query_text(rows, VERDICT_MEASURED));
        } else if (text_equal(metric, "throughput")) {
            wish->throughput = query_real(rows, VERDICT_MEASURED);
            needs_throughput = is_to_agree;
        }
        wish->idiom = text_equal(metric, "idiom") ? gain : wish->idiom;
        wish->elimination = text_equal(metric, "elimination") ? gain : wish->elimination;
    }
    return needs_throughput;
}

bool wish_load(struct wish *wish, const struct wish_setting *setting, const char *form,
               const struct end_names *names, const struct timing *stock)
{
    struct database *database = setting->database;
    struct query *entry = database_query(database, "patch/entry", VALUES(setting->model_id, form));
    if (!query_next(entry))
        return false;
    int64_t id = query_integer(entry, ENTRY_ID);
    *wish = (struct wish){.share = query_real(entry, ENTRY_SHARE),
                          .is_plain = !strchr(form, '['),
                          .is_chosen = query_integer(entry, ENTRY_IS_CHOSEN),
                          .timing = *stock,
                          .uops = NAN,
                          .throughput = NAN};
    query_end(entry);
    load_pairs(wish, database_query(database, "patch/pairs", VALUES(id)), names, stock);
    if (load_verdicts(wish, database_query(database, "patch/verdicts", VALUES(id)),
                      setting->resources))
        fit_throughput(wish, setting, &wish->timing.cost);
    return true;
}
