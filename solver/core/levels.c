/* The methods that read a curve's height. Its points are variants of one measurement. */
#include "solver/core/methods.h"

#include <math.h>

/* Of the time that it is a share of, the least difference that the meters resolve. */
static const double resolution = 0.02;

/* A variant that lost by one disturbed reading could be the fastest, so each is read again. And one
 * that is faster now and then may be so all through another run. */
static struct range fastest(curve *points)
{
    struct point *best = points->items;
    ARRAY_EACH(point, points) {
        if (point_range(point).value < point_range(best).value)
            best = point;
        point->is_deciding = point->jobs < CORE_READINGS || point_settled_count(point) == 0;
    }
    best->is_deciding = true;
    struct range range = point_range(best);
    ARRAY_EACH(point, points)
        if (point->is_settled)
            range.low = fmin(range.low, point_range(point).low);
    return range;
}

void method_least(struct attempt *attempt)
{
    fact_conclude(attempt->fact, fastest(&attempt->fact->points));
}

void method_greatest(struct attempt *attempt)
{
    curve *points = &attempt->fact->points;
    struct point *worst = points->items;
    ARRAY_EACH(point, points)
        if (point_range(point).value > point_range(worst).value)
            worst = point;
    /* Disturbance cannot have made the others look faster than they are. */
    ARRAY_EACH(point, points)
        point->is_deciding = point_range(point).value > point_range(worst).value * (1 - resolution);
    fact_conclude(attempt->fact, point_range(worst));
}

void method_curve(struct attempt *attempt)
{
    curve *points = &attempt->fact->points;
    ARRAY_EACH(point, points)
        point->is_deciding = true;
    fact_conclude(attempt->fact, point_range(&points->items[points->count - 1]));
}

void method_rate(struct attempt *attempt)
{
    struct range cycles = fastest(&attempt->fact->points);
    fact_conclude(attempt->fact, (struct range){1 / cycles.high, 1 / cycles.value, 1 / cycles.low});
}

void method_excess(struct attempt *attempt)
{
    struct fact *fact = attempt->fact;
    struct range own = fastest(&fact->points);
    struct range base = fastest(&fact->baseline);
    struct range excess = {own.low - base.high, own.value - base.value, own.high - base.low};
    double least = resolution * base.value;
    if (excess.low < -least || excess.high > least) {
        fact_conclude(fact, excess);
        return;
    }
    fact_conclude(fact, (struct range){0});
}

void method_test(struct attempt *attempt)
{
    struct fact *fact = attempt->fact;
    struct range own = fastest(&fact->points);
    struct range base = fastest(&fact->baseline);
    /* How far each ratio has gone from no effect, at 0, to the full effect, at 1. */
    double full = fact->parameter - 1;
    double one_end = (own.low / base.high - 1) / full;
    double other_end = (own.high / base.low - 1) / full;
    fact->value = (own.value / base.value - 1) / full > 0.5;
    fact->is_ok = true;
    if (fmax(one_end, other_end) > 1 / 3.0 && fmin(one_end, other_end) < 2 / 3.0)
        fact_doubt(fact, "it took %.3g to %.3g times as long as its baseline; yes is %.3g, no is 1",
                   own.low / base.high, own.high / base.low, fact->parameter);
}
