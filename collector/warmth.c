#include "collector/warmth.h"

#include "collector/reference.h"

#include <math.h>

enum {
    /* Clocks tick at 2 to 4 GHz. Limits to stay under assume the slowest, and waits the fastest. */
    FRESH_TICKS = 200 * 2000,
    COLD_TICKS = 600 * 2000,
    /* A cold core may raise its voltage in two steps, with a spell at full speed between them. */
    CONFIRMING_TICKS = 25 * 4000,
    /* A throttled core reads steadily too, so readings must last longer than it can. */
    STEADY_TICKS = 550 * 4000,
    LONGEST_TICKS = 5 * STEADY_TICKS,
};

/* Less than throttling costs, and more than a lower clock speed does. */
static const double throttled = 2;
static const double improvement = 0.85;

bool warmth_ensure(struct warmth *warmth, double (*run)(const void *context), const void *context)
{
    const uint64_t start = reference_ticks();
    if (warmth->warm_ticks > 0 && start - warmth->ran_at < FRESH_TICKS)
        return false;
    uint64_t confirming = start - warmth->ran_at < COLD_TICKS ? 0 : CONFIRMING_TICKS;
    uint64_t fast_since = start;
    uint64_t steady_since = start;
    double least = INFINITY;
    for (bool is_first = true;; is_first = false) {
        double ticks = run(context);
        uint64_t now = warmth->ran_at = reference_ticks();
        bool is_fast = ticks < throttled * warmth->warm_ticks;
        steady_since = ticks < improvement * least ? now : steady_since;
        fast_since = is_fast ? fast_since : now;
        least = fmin(least, ticks);
        if (is_fast && now - fast_since >= confirming) {
            warmth->warm_ticks = fmin(warmth->warm_ticks, least);
            return !is_first;
        }
        /* Slower than before, it may be: the clock has dropped, or a sibling has come. */
        if (now - steady_since > STEADY_TICKS || now - start > LONGEST_TICKS) {
            warmth->warm_ticks = least;
            return true;
        }
    }
}
