#include "solver/core/methods.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

/* Two runs are to agree within 5%, and three readings seldom span all that a fourth can be. */
static const double widest_range = 0.03;

static void (*const methods[METHOD_COUNT])(struct attempt *) = {
    [METHOD_LEAST] = method_least,       [METHOD_GREATEST] = method_greatest,
    [METHOD_RATE] = method_rate,         [METHOD_EXCESS] = method_excess,
    [METHOD_TEST] = method_test,         [METHOD_KNEE] = method_knee,
    [METHOD_CAPACITY] = method_capacity, [METHOD_CURVE] = method_curve};

void fact_doubt(struct fact *fact, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fact->reason, sizeof fact->reason, format, arguments);
    va_end(arguments);
    fact->is_ok = false;
}

void fact_lack_knee(struct fact *fact)
{
    fact_doubt(fact, "%s%sthe curve has no knee up to %u", fact->if_flat ? fact->if_flat : "",
               fact->if_flat ? ": " : "", fact->points.items[fact->points.count - 1].x);
}

void fact_conclude(struct fact *fact, struct range range)
{
    int digits = range.high < 1000 ? 4 : 9;
    fact->value = range.value;
    fact->is_ok = true;
    if (!(range.high - range.low <= widest_range * fabs(range.value)))
        fact_doubt(fact, "repeats gave from %.*g to %.*g", digits, range.low, digits, range.high);
}

/* The methods see only the points that have a reading. */
static curve readable(const curve *all)
{
    curve some = {0};
    ARRAY_EACH(point, all)
        if (point->count > 0)
            *ARRAY_PUSH(&some) = *point;
    return some;
}

static void take_marks(curve *all, curve *some)
{
    ARRAY_EACH(point, some)
        curve_at(all, point->x)->is_deciding = point->is_deciding;
    free(some->items);
}

static void apply_method(struct attempt *attempt)
{
    struct fact *fact = attempt->fact;
    curve points = fact->points;
    curve baseline = fact->baseline;
    fact->points = readable(&points);
    fact->baseline = readable(&baseline);
    if (fact->method == METHOD_COUNT)
        fact_doubt(fact, "its method is unknown to this version");
    else if (fact->points.count == 0 ||
             (core_method_has_baseline(fact->method) && fact->baseline.count == 0))
        fact_doubt(fact, "its jobs gave no reading");
    else
        methods[fact->method](attempt);
    take_marks(&points, &fact->points);
    take_marks(&baseline, &fact->baseline);
    fact->points = points;
    fact->baseline = baseline;
}

/* Of the deciding points that have too few settled readings; NULL if there is none. */
static const struct point *find_unconfirmed(const curve *points)
{
    ARRAY_EACH(point, points)
        if (point->is_deciding && point_settled_count(point) < CORE_READINGS)
            return point;
    return NULL;
}

/* Asks for the readings that deciding points lack, and at least `fewest`. Returns how many. */
static unsigned ask_again(curve *points, unsigned fewest)
{
    unsigned total = 0;
    ARRAY_EACH(point, points) {
        /* On a core that is never quiet, further jobs would only wait. */
        unsigned most = point->is_settled ? POINT_MOST_JOBS : 2 * CORE_READINGS;
        if (!point->is_deciding || point->jobs >= most)
            continue;
        unsigned lacking = CORE_READINGS - MIN(point_settled_count(point), CORE_READINGS);
        point->wanted = MIN(MAX(lacking, fewest), most - point->jobs);
        total += point->wanted;
    }
    return total;
}

/* Whether repeats of a deciding point differ so much that more of them could change the result. */
static bool is_scattered(const curve *points)
{
    ARRAY_EACH(point, points)
        if (point->is_deciding && point->readings[point->count - 1].cycles >
                                      point->readings[0].cycles * (1 + widest_range))
            return true;
    return false;
}

static bool ask(struct attempt *attempt)
{
    const unsigned more_after_disagreement = 2;
    struct fact *fact = attempt->fact;
    unsigned jobs = ask_again(&fact->points, 0);
    if (attempt->repeats_together) {
        unsigned most = 0;
        ARRAY_EACH(point, &fact->points)
            most = MAX(most, point->wanted);
        ask_again(&fact->points, most);
    }
    jobs += ask_again(&fact->baseline, 0);
    ARRAY_EACH(x, &attempt->next) {
        struct point *point = curve_at(&fact->points, *x);
        if (point->jobs < 2 && point->wanted == 0)
            jobs += point->wanted = 1;
    }
    if (jobs == 0 && !fact->is_ok &&
        (!isnan(fact->value) || is_scattered(&fact->points) || is_scattered(&fact->baseline)))
        jobs = ask_again(&fact->points, more_after_disagreement) +
               ask_again(&fact->baseline, more_after_disagreement);
    return jobs > 0;
}

bool fact_solve(struct fact *fact, bool may_ask)
{
    struct attempt attempt = {.fact = fact};
    fact->value = NAN;
    fact->is_ok = false;
    *fact->reason = 0;
    apply_method(&attempt);
    bool is_final = !may_ask || !ask(&attempt);
    free(attempt.next.items);

    const struct point *unconfirmed = find_unconfirmed(&fact->points);
    unconfirmed = unconfirmed ? unconfirmed : find_unconfirmed(&fact->baseline);
    if (unconfirmed && (fact->is_ok || !unconfirmed->is_settled))
        fact_doubt(fact, "%u of the %u jobs for a deciding point settled, and %d must",
                   point_settled_count(unconfirmed), unconfirmed->jobs, CORE_READINGS);
    return is_final;
}
