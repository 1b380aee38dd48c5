#include "collector/runner/counter_meter.h"

#include <sys/param.h>

static void read_clock(const struct harness *harness, struct timing *timing, struct sample *sample)
{
    (void)sample;
    /* Whatever ran since the last sample has pushed the code out of the caches, and refilling them
     * in the short run would make the difference too small. The uop cache takes a few passes. */
    const uint64_t passes = 3;
    struct harness warming = *harness;
    warming.trips = 0;
    harness_run(&warming,
                MIN(passes, harness->trips ? harness->trips : timing->pace.short_iterations));
    timing->short_ticks = harness_run(harness, timing->pace.short_iterations);
    timing->long_ticks = harness_run(harness, timing->pace.long_iterations);
}

/* The events get runs of their own, so that they cannot slow the timed ones. */
static void read_clock_and_events(const struct harness *harness, struct timing *timing,
                                  struct sample *sample)
{
    read_clock(harness, timing, sample);
    counter_meter_read(harness, timing, sample);
}

const struct meter clock_meter = {.read = read_clock, .reads_ticks = true};
const struct meter clock_meter_with_events = {.open = counter_meter_open,
                                              .restart = counter_meter_restart,
                                              .read = read_clock_and_events,
                                              .reads_ticks = true};
