#include "collector/runner/sampler.h"

#include "collector/x86/reference.h"
#include "support/statistics.h"

#include <math.h>
#include <sys/param.h>
#include <sys/resource.h>

enum {
    /* Some clocks advance only every 10 ns, which is 0.3% of this. */
    SAMPLE_CYCLES = 14000,
    PRECISE_SAMPLE_CYCLES = 3 * SAMPLE_CYCLES,
    /* The short run must fill the core's queues, or the subtraction would not cancel them. */
    SHORT_RUN_CYCLES = 1500,
    /* Beyond this the loop's own cost is negligible, and more copies only make pacing coarse. */
    ITERATION_CYCLES = 800,
    WIDE_VECTOR_WARM_UP_CYCLES = 40000,
    ENOUGH_SAMPLES = 5,
    ENOUGH_PRECISE_SAMPLES = 7,
    HOPELESS_REJECTIONS = 6,
};

static const double drift_limit = 0.015;
static const double wanted_precision = 0.003;

static double cycles_per_iteration(const struct harness *harness, double ticks_per_cycle)
{
    harness_run(harness, 1);
    double one = harness_run(harness, 1);
    if (one / ticks_per_cycle > SAMPLE_CYCLES)
        return fmin(one, harness_run(harness, 1)) / ticks_per_cycle;
    /* The least of each, since an interruption here would spoil the pace of every sample. */
    one = fmin(one, harness_run(harness, 1));
    double four = fmin(harness_run(harness, 4), harness_run(harness, 4));
    return fmax((four - one) / 3, four / 32) / ticks_per_cycle;
}

static bool needs_precision(const struct harness *harness)
{
    return harness->code.traits & JOB_NEEDS_PRECISION;
}

static unsigned sample_cycles_of(const struct harness *harness)
{
    return needs_precision(harness) ? PRECISE_SAMPLE_CYCLES : SAMPLE_CYCLES;
}

static struct pace choose_pace(struct harness *harness, const struct meter *meter)
{
    double ticks_per_cycle = reference_measure(REFERENCE_QUICK_CYCLES).ticks_per_cycle;
    if (!(ticks_per_cycle > 0.05 && ticks_per_cycle < 4))
        ticks_per_cycle =
            fmin(fmax(reference_measure(REFERENCE_QUICK_CYCLES).ticks_per_cycle, 0.05), 4);
    double cycles = fmax(cycles_per_iteration(harness, ticks_per_cycle), 1);
    uint32_t unroll = harness->code.unroll;
    if (cycles > 2 * ITERATION_CYCLES && unroll > 1) {
        harness_reduce_unroll(harness, (uint32_t)ceil(unroll * ITERATION_CYCLES / cycles));
        cycles *= (double)harness->code.unroll / unroll;
    }
    uint64_t short_iterations = (uint64_t)ceil(SHORT_RUN_CYCLES / cycles);
    double sample_cycles = MAX(meter->sample_cycles, sample_cycles_of(harness));
    struct pace pace = {short_iterations,
                        short_iterations + (uint64_t)ceil(sample_cycles / cycles)};
    harness_run(harness, harness->has_wide_vectors
                             ? (uint64_t)ceil(WIDE_VECTOR_WARM_UP_CYCLES / cycles)
                             : pace.long_iterations);
    return pace;
}

/* The state of the core and the kernel's tallies, between two samples. */
struct checkpoint {
    struct reference reference;
    long context_switches, page_faults;
};

/* A sample's two checkpoints are averaged, so each needs only three quarters of its length. */
static struct checkpoint take_checkpoint(const struct harness *harness)
{
    struct reference reference = reference_measure(sample_cycles_of(harness) / 4 * 3);
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return (struct checkpoint){reference, usage.ru_nvcsw + usage.ru_nivcsw,
                               usage.ru_minflt + usage.ru_majflt};
}

static enum rejection judge(const struct sample *sample, const struct meter *meter,
                            double quiet_probe)
{
    if (sample->context_switches > 0)
        return REJECTED_CONTEXT_SWITCH;
    if (sample->page_faults > 0)
        return REJECTED_PAGE_FAULT;
    if (sample->rejection != SAMPLE_ACCEPTED)
        return sample->rejection;
    if (sample->probe * 100 > quiet_probe * BUSY_PROBE_PERCENT)
        return REJECTED_BUSY_SIBLING;
    if (meter->reads_ticks && !(fabs(sample->drift) <= drift_limit))
        return REJECTED_CLOCK_DRIFT;
    return sample->cycles > 0 ? SAMPLE_ACCEPTED : REJECTED_NOT_POSITIVE;
}

static void take_sample(const struct harness *harness, const struct meter *meter,
                        const struct pace *pace, struct checkpoint *before, struct sample *sample)
{
    *sample = (struct sample){.cycles = NAN};
    meter->read(harness, pace, sample);
    struct checkpoint after = take_checkpoint(harness);
    double ticks_per_cycle =
        (before->reference.ticks_per_cycle + after.reference.ticks_per_cycle) / 2;
    if (meter->reads_ticks)
        sample->cycles /= ticks_per_cycle;
    sample->drift =
        (after.reference.ticks_per_cycle - before->reference.ticks_per_cycle) / ticks_per_cycle;
    sample->probe = fmax(before->reference.probe, after.reference.probe);
    sample->context_switches = (uint32_t)(after.context_switches - before->context_switches);
    sample->page_faults = (uint32_t)(after.page_faults - before->page_faults);
    *before = after;
}

static bool agree(const struct harness *harness, double *cycles, size_t count)
{
    if (count < (needs_precision(harness) ? ENOUGH_PRECISE_SAMPLES : ENOUGH_SAMPLES))
        return false;
    double spread =
        statistics_quantile(cycles, count, 0.8) - statistics_quantile(cycles, count, 0.2);
    return spread <= wanted_precision * sqrt((double)count) * cycles[count / 2];
}

void sampler_run(struct harness *harness, const struct meter *meter, double quiet_probe,
                 struct runner_reply *reply)
{
    struct pace pace = choose_pace(harness, meter);
    double accepted[SAMPLES_PER_ATTEMPT];
    size_t accepted_count = 0;
    size_t count = 0;
    /* Touch everything that the loop below uses, so that its page faults come before it. Counters
     * listen for lasting misses in their first reading, so theirs has the full length. */
    struct checkpoint checkpoint = {.reference.ticks_per_cycle = 1};
    take_sample(harness, meter, meter->open ? &pace : &(struct pace){1, 2}, &checkpoint,
                &reply->samples[0]);

    while (count < SAMPLES_PER_ATTEMPT && !agree(harness, accepted, accepted_count) &&
           (accepted_count > 0 || count < HOPELESS_REJECTIONS)) {
        struct sample *sample = &reply->samples[count++];
        take_sample(harness, meter, &pace, &checkpoint, sample);
        sample->rejection = judge(sample, meter, quiet_probe);
        if (sample->rejection == SAMPLE_ACCEPTED)
            accepted[accepted_count++] = sample->cycles;
    }
    reply->sample_count = (uint32_t)count;
}
