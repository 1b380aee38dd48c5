#include "collector/runner/sampler.h"

#include "collector/runner/tallies.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    /* Some clocks advance only every 10 ns, which is 0.4% of this at 4 GHz. */
    SAMPLE_CYCLES = 9000,
    PRECISE_SAMPLE_CYCLES = 2 * SAMPLE_CYCLES,
    SHORTEST_SAMPLE_CYCLES = SAMPLE_CYCLES / 2,
    /* The short run must fill the core's queues, or the subtraction would not cancel them. */
    SHORT_RUN_CYCLES = 1500,
    /* Beyond this the loop's own cost is negligible, and more copies only make pacing coarse. */
    ITERATION_CYCLES = 800,
    MOST_TRIPS = 64,
    /* Pacing a wide loop that is slower than this has warmed the core up. */
    SELF_WARMING_CYCLES = 3000000,
    HOPELESS_REJECTIONS = 8, /* in a row */
    SAMPLES_ON_A_BUSY_CORE = 5,
    FRESH_TICKS = 25000, /* for so long the last job's calibration serves the next */
    /* Both keep an attempt inside the job's time limit. */
    LONGEST_WAIT_TICKS = 250000000,
    LONGEST_SAMPLING_TICKS = 2000000000,
};

struct attempt {
    struct sampler *sampler;
    struct harness *harness;
    const struct runner_request *request;
    struct runner_reply *reply;
    double iteration_cycles, sample_cycles;
    double waited_ticks;
    /* Of a job that warms the core up with its own code: */
    uint64_t warming_iterations;
    struct warmth warmth;
    uint32_t rejections_in_a_row, switches_in_a_row;
    /* As they were before the next sample: */
    struct reference reference;
    struct tallies tallies;
    struct timing timings[SAMPLES_PER_ATTEMPT];
};

static void calibrate(struct attempt *attempt)
{
    attempt->reference = reference_measure(attempt->request->probe);
    attempt->tallies = tallies_read();
}

static bool is_quiet(const struct attempt *attempt, const struct reference *reference)
{
    return reference->ticks_per_cycle > 0 &&
           noise_is_quiet(reference->probe, attempt->request->quiet_probe);
}

/* Returns whether the core is quiet. After a busy reading, that takes two quiet ones running. */
static bool wait_for_quiet(struct attempt *attempt)
{
    if (is_quiet(attempt, &attempt->reference))
        return true;
    struct patience *patience = attempt->sampler->patience;
    uint32_t traits = attempt->harness->code.traits;
    double limit =
        fmin(patience_left(patience, traits), LONGEST_WAIT_TICKS - attempt->waited_ticks);
    uint64_t start = reference_ticks();
    double waited = 0;
    for (int quiet = 0; quiet < 2 && waited < limit && attempt->request->quiet_probe > 0;) {
        calibrate(attempt);
        quiet = is_quiet(attempt, &attempt->reference) ? quiet + 1 : 0;
        waited = (double)(reference_ticks() - start);
    }
    patience_spend(patience, waited, traits);
    attempt->waited_ticks += waited;
    return is_quiet(attempt, &attempt->reference);
}

static double cycles_per_iteration(const struct harness *harness, double ticks_per_cycle)
{
    harness_run(harness, 1);
    double one = harness_run(harness, 1);
    /* The least of each, since an interruption here would spoil the pace of every sample. */
    one = fmin(one, harness_run(harness, 1));
    if (one / ticks_per_cycle > SHORT_RUN_CYCLES)
        return one / ticks_per_cycle;
    double four = fmin(harness_run(harness, 4), harness_run(harness, 4));
    return fmax((four - one) / 3, four / 32) / ticks_per_cycle;
}

static void choose_pace(struct attempt *attempt)
{
    struct harness *harness = attempt->harness;
    if (!(attempt->reference.ticks_per_cycle > 0.05 && attempt->reference.ticks_per_cycle < 4))
        calibrate(attempt);
    double ticks_per_cycle = fmin(fmax(attempt->reference.ticks_per_cycle, 0.05), 4);
    double cycles = fmax(cycles_per_iteration(harness, ticks_per_cycle), 1);
    uint32_t unroll = harness->code.unroll;
    if (cycles > 2 * ITERATION_CYCLES && unroll > 1 && !(harness->code.traits & JOB_KEEPS_UNROLL)) {
        harness_reduce_unroll(harness, (uint32_t)ceil(unroll * ITERATION_CYCLES / cycles));
        cycles *= (double)harness->code.unroll / unroll;
    }
    attempt->iteration_cycles = cycles;
    attempt->sample_cycles = harness->code.traits & (JOB_NEEDS_PRECISION | JOB_IS_USERS_CODE)
                                 ? PRECISE_SAMPLE_CYCLES
                                 : SAMPLE_CYCLES;
}

static struct pace pace_of(const struct attempt *attempt)
{
    double cycles = fmax(attempt->sampler->meter->sample_cycles, attempt->sample_cycles);
    if (harness_has_trips(&attempt->harness->code)) {
        double trips = fmin(ceil(cycles / attempt->iteration_cycles), MOST_TRIPS);
        attempt->harness->trips = (uint64_t)trips;
        return (struct pace){0, (uint64_t)trips};
    }
    uint64_t short_iterations = (uint64_t)ceil(SHORT_RUN_CYCLES / attempt->iteration_cycles);
    return (struct pace){short_iterations,
                         short_iterations + (uint64_t)ceil(cycles / attempt->iteration_cycles)};
}

static void read_sample(struct attempt *attempt, struct sample *sample, struct timing *timing)
{
    const struct meter *meter = attempt->sampler->meter;
    const struct reference before = attempt->reference;
    const struct tallies earlier = attempt->tallies;
    *sample = (struct sample){.cycles = NAN};
    *timing = (struct timing){.pace = pace_of(attempt)};
    meter->read(attempt->harness, timing, sample);
    calibrate(attempt);
    const struct reference *after = &attempt->reference;
    timing->ticks_per_cycle = (before.ticks_per_cycle + after->ticks_per_cycle) / 2;
    if (meter->reads_ticks)
        sample->cycles = timing_cycles(timing) / attempt->harness->code.unroll;
    sample->drift = (after->ticks_per_cycle - before.ticks_per_cycle) / timing->ticks_per_cycle;
    /* The worse of the two: an interrupted chain makes one probe read too low. */
    sample->probe = fmax(before.probe, after->probe);
    sample->context_switches =
        (uint32_t)(attempt->tallies.context_switches - earlier.context_switches);
    sample->page_faults = (uint32_t)(attempt->tallies.page_faults - earlier.page_faults);
}

static double run_own_code(const void *context)
{
    const struct attempt *attempt = context;
    return harness_run(attempt->harness, attempt->warming_iterations);
}

static double run_burst(const void *harness)
{
    return reference_wide_burst(((const struct harness *)harness)->wide_vector_bits);
}

/* A sweep has no time to watch each job, and one that needs more power than the job before it would
 * be throttled afresh. So bursts hold the core at the most that the width can need. They cannot
 * speak for tiles, and users' code must run at the clock speed that it would have by itself. */
static bool needs_own_warm_up(const struct harness *harness)
{
    return harness->wide_vector_bits > 512 ||
           (harness->wide_vector_bits > 0 && harness->code.traits & JOB_IS_USERS_CODE);
}

static void keep_warm(struct attempt *attempt)
{
    const struct harness *harness = attempt->harness;
    bool has_waited = false;
    if (attempt->warming_iterations > 0)
        has_waited = warmth_ensure(&attempt->warmth, run_own_code, attempt);
    else if (harness->wide_vector_bits > 0 && !needs_own_warm_up(harness))
        has_waited = warmth_ensure(&attempt->sampler->bursts[harness->wide_vector_bits > 256],
                                   run_burst, harness);
    if (has_waited)
        calibrate(attempt);
}

/* A pace that was found while the core was throttled would make the samples too short. */
static void warm_up_and_choose_pace(struct attempt *attempt)
{
    if (needs_own_warm_up(attempt->harness)) {
        choose_pace(attempt);
        if (attempt->iteration_cycles > SELF_WARMING_CYCLES)
            return;
        double iterations = ceil(attempt->sample_cycles / attempt->iteration_cycles);
        bool has_trips = harness_has_trips(&attempt->harness->code);
        attempt->warming_iterations =
            (uint64_t)(has_trips ? fmin(iterations, MOST_TRIPS) : iterations);
    }
    keep_warm(attempt);
    choose_pace(attempt);
}

/* A new process has page faults to take and no earlier calibrations, and counters listen for
 * lasting misses in their first reading. */
static void rehearse(struct attempt *attempt)
{
    struct sampler *sampler = attempt->sampler;
    if (!sampler->has_run || sampler->meter->open)
        read_sample(attempt, &attempt->reply->samples[0], &attempt->timings[0]);
    for (size_t i = 0; i < RECENT_CLOCKS && !sampler->has_run && sampler->meter->reads_ticks; i++) {
        calibrate(attempt);
        if (is_quiet(attempt, &attempt->reference))
            timing_remember(&sampler->clocks, attempt->reference.ticks_per_cycle);
    }
    sampler->has_run = true;
    attempt->tallies = tallies_read();
}

static void take_sample(struct attempt *attempt)
{
    keep_warm(attempt);
    const struct runner_request *request = attempt->request;
    size_t index = attempt->reply->sample_count++;
    struct sample *sample = &attempt->reply->samples[index];
    const struct reference before = attempt->reference;
    uint64_t start = reference_ticks();
    read_sample(attempt, sample, &attempt->timings[index]);
    attempt->warmth.ran_at = reference_ticks();
    sample->rejection =
        noise_judge_sample(sample, attempt->sampler->meter->reads_ticks, request->quiet_probe);
    bool is_accepted = sample->rejection == SAMPLE_ACCEPTED;
    if (is_accepted)
        timing_remember(&attempt->sampler->clocks, attempt->timings[index].ticks_per_cycle);
    if (is_accepted && request->fixed_samples == 0)
        patience_earn(attempt->sampler->patience, (double)(reference_ticks() - start));
    attempt->rejections_in_a_row = is_accepted ? 0 : attempt->rejections_in_a_row + 1;
    attempt->switches_in_a_row = sample->context_switches > 0 ? attempt->switches_in_a_row + 1 : 0;
    /* Another process wakes so often that a sample of this length may never fit in between. */
    if (attempt->switches_in_a_row >= 2)
        attempt->sample_cycles = fmax(attempt->sample_cycles / 2, SHORTEST_SAMPLE_CYCLES);
    /* A switch that fell in the calibration would cost the next sample too, and there may be no
     * time for another before the next switch. */
    if (sample->context_switches > 0 && is_quiet(attempt, &before) &&
        (!is_quiet(attempt, &attempt->reference) || sample->drift > 0))
        attempt->reference = before;
}

static void convert_ticks(struct attempt *attempt)
{
    /* Short trips are no fixed cost: they scatter as the long ones do. */
    if (attempt->sampler->meter->reads_ticks && !harness_has_trips(&attempt->harness->code))
        timing_pool(attempt->timings, attempt->reply->samples, attempt->reply->sample_count,
                    attempt->harness->code.unroll, &attempt->sampler->clocks);
}

static bool has_settled(struct attempt *attempt)
{
    const struct runner_request *request = attempt->request;
    const struct runner_reply *reply = attempt->reply;
    if (request->earlier_count + reply->sample_count <
        noise_fewest_samples(attempt->harness->code.traits))
        return false;
    convert_ticks(attempt);
    double cycles[NOISE_WINDOW + SAMPLES_PER_ATTEMPT];
    size_t count = MIN(request->earlier_count, NOISE_WINDOW);
    memcpy(cycles, request->earlier, count * sizeof *cycles);
    for (size_t i = 0; i < reply->sample_count; i++)
        if (reply->samples[i].rejection == SAMPLE_ACCEPTED)
            cycles[count++] = reply->samples[i].cycles;
    size_t window = MIN(count, NOISE_WINDOW);
    return noise_estimate(cycles + count - window, window, attempt->harness->code.traits)
               .settling == SETTLED;
}

static bool wants_more(struct attempt *attempt, uint64_t start)
{
    uint32_t count = attempt->reply->sample_count;
    if (count == SAMPLES_PER_ATTEMPT ||
        (double)(reference_ticks() - start) - attempt->waited_ticks > LONGEST_SAMPLING_TICKS)
        return false;
    if (attempt->request->fixed_samples > 0)
        return count < attempt->request->fixed_samples;
    if (attempt->rejections_in_a_row == HOPELESS_REJECTIONS || has_settled(attempt))
        return false;
    return wait_for_quiet(attempt) || count < SAMPLES_ON_A_BUSY_CORE;
}

void sampler_run(struct sampler *sampler, struct harness *harness,
                 const struct runner_request *request, struct runner_reply *reply)
{
    struct attempt attempt = {sampler, harness, request, reply};
    uint64_t start = reference_ticks();
    if (sampler->has_run && start - sampler->ended_at < FRESH_TICKS)
        attempt.reference = sampler->last_reference;
    else
        calibrate(&attempt);
    wait_for_quiet(&attempt);
    warm_up_and_choose_pace(&attempt);
    rehearse(&attempt);
    reply->sample_count = 0;
    do
        take_sample(&attempt);
    while (wants_more(&attempt, start));
    convert_ticks(&attempt);
    sampler->last_reference = attempt.reference;
    sampler->ended_at = reference_ticks();
    reply->outcome = OUTCOME_MEASURED;
    reply->ticks_per_cycle = attempt.reference.ticks_per_cycle;
}
