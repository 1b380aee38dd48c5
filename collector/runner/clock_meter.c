#include "collector/harness.h"
#include "collector/meter.h"

static void read_clock(const struct harness *harness, const struct pace *pace,
                       struct sample *sample)
{
    double short_ticks = harness_run(harness, pace->short_iterations);
    double long_ticks = harness_run(harness, pace->long_iterations);
    uint64_t bodies = (pace->long_iterations - pace->short_iterations) * harness->code.unroll;
    sample->cycles = (long_ticks - short_ticks) / (double)bodies;
}

const struct meter clock_meter = {.read = read_clock, .reads_ticks = true};
