#include "collector/quiet.h"

#include "collector/x86/reference.h"
#include "schema/sample.h"
#include "support/memory.h"
#include "support/statistics.h"
#include "support/timer.h"

#include <math.h>
#include <x86intrin.h>

static bool is_quiet(double probe, double quiet_probe)
{
    return probe * 100 <= quiet_probe * BUSY_PROBE_PERCENT;
}

struct core_survey quiet_survey(double seconds)
{
    const size_t fewest_readings = 64;
    ARRAY(double) probes = {0};
    ARRAY(double) clocks = {0};
    double start = timer_now();
    unsigned long long first_tick = __rdtsc();
    struct reference last = reference_measure(REFERENCE_QUICK_CYCLES);
    while (probes.count < fewest_readings || timer_now() < start + seconds) {
        struct reference next = reference_measure(REFERENCE_QUICK_CYCLES);
        /* The worse of two, as for a sample: an interrupted chain makes one probe read too low. */
        *ARRAY_PUSH(&probes) = fmax(last.probe, next.probe);
        *ARRAY_PUSH(&clocks) = next.ticks_per_cycle;
        last = next;
    }
    double ticks_per_second = (double)(__rdtsc() - first_tick) / (timer_now() - start);
    double middle = statistics_quantile(clocks.items, clocks.count, 0.5);
    struct core_survey survey = {
        .quiet_probe = statistics_quantile(probes.items, probes.count, 0.25),
        .gigahertz = ticks_per_second / middle / 1e9,
        .clock_range = (statistics_quantile(clocks.items, clocks.count, 0.95) -
                        statistics_quantile(clocks.items, clocks.count, 0.05)) /
                       middle,
    };
    ARRAY_EACH(probe, &probes)
        survey.disturbed_share +=
            is_quiet(*probe, survey.quiet_probe) ? 0 : 1 / (double)probes.count;
    free(probes.items);
    free(clocks.items);
    return survey;
}

bool quiet_wait(double quiet_probe, double seconds)
{
    const int readings_in_a_row = 4;
    double deadline = timer_now() + seconds;
    for (int quiet = 0; quiet < readings_in_a_row;) {
        quiet =
            is_quiet(reference_measure(REFERENCE_QUICK_CYCLES).probe, quiet_probe) ? quiet + 1 : 0;
        if (quiet == 0 && timer_now() > deadline)
            return false;
    }
    return true;
}
