#include "collector/runner/counter_meter.h"

#include "collector/perf/reader.h"

#include <errno.h>

enum {
    /* Longer than the clock's, since the returns from the kernel vary by tens of cycles. */
    COUNTER_SAMPLE_CYCLES = 20000,
};

static struct counter_reader reader;

const char *counter_meter_open(const struct meter_request *request, const struct harness *harness)
{
    int failure =
        counter_reader_open(&reader, &request->counters, harness->code.traits & JOB_COUNTS_PORTS);
    if (failure == EMFILE)
        return "its counters need more open files than `ulimit -n` allows";
    return failure ? "the kernel no longer opens its counters; run `opsweep doctor`" : NULL;
}

void counter_meter_restart(void)
{
    counter_reader_restart(&reader);
}

static void begin(const void *harness, uint64_t iterations)
{
    harness_begin(harness, iterations);
}

static bool prepare(const void *harness)
{
    return harness_prepare_entry(harness);
}

static void enter(const void *harness, uint64_t iterations)
{
    (void)iterations;
    harness_enter(harness);
}

struct counted_loop counter_meter_loop(const struct harness *harness)
{
    const struct job_code *code = &harness->code;
    uint64_t instructions = (uint64_t)code->unroll * code->body_instructions +
                            code->rewind_instructions + harness->loop_instructions;
    return (struct counted_loop){.begin = begin,
                                 .prepare = prepare,
                                 .run = enter,
                                 .context = harness,
                                 .bodies = code->unroll,
                                 .instructions = code->body_instructions ? instructions : 0,
                                 .traits = code->traits,
                                 .start = (uint64_t)harness->loop,
                                 .back_edge = (uint64_t)harness->back_edge};
}

void counter_meter_read(const struct harness *harness, struct timing *timing, struct sample *sample)
{
    struct counted_loop loop = counter_meter_loop(harness);
    if (reader.request->count > 0)
        counter_reader_sample(&reader, &loop, &timing->pace, sample);
}

const struct meter counter_meter = {.open = counter_meter_open,
                                    .restart = counter_meter_restart,
                                    .read = counter_meter_read,
                                    .sample_cycles = COUNTER_SAMPLE_CYCLES};
