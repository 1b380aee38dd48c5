#include "collector/runner/counter_meter.h"

static void read_clock(const struct harness *harness, const struct pace *pace,
                       struct sample *sample)
{
    /* Whatever ran since the last sample has pushed the code out of the caches, and refilling them
     * in the short run would make the difference too small. */
    harness_run(harness, 1);
    double short_ticks = harness_run(harness, pace->short_iterations);
    double long_ticks = harness_run(harness, pace->long_iterations);
    uint64_t bodies = (pace->long_iterations - pace->short_iterations) * harness->code.unroll;
    sample->cycles = (long_ticks - short_ticks) / (double)bodies;
}

/* The events get runs of their own, so that they cannot slow the timed ones. */
static void read_clock_and_events(const struct harness *harness, const struct pace *pace,
                                  struct sample *sample)
{
    read_clock(harness, pace, sample);
    counter_meter_read(harness, pace, sample);
}

const struct meter clock_meter = {.read = read_clock, .reads_ticks = true};
const struct meter clock_meter_with_events = {
    .open = counter_meter_open, .read = read_clock_and_events, .reads_ticks = true};
