#include "collector/conclusion.h"

#include <math.h>

enum {
    ATTEMPTS_WITHOUT_A_READING = 6, /* before a job fails, however little patience is left */
};

static size_t latest_cycles(const struct claimed_job *job, bool takes_rejected, double *cycles)
{
    size_t count = 0;
    for (size_t i = job->samples.count; i-- > 0 && count < NOISE_WINDOW;) {
        const struct sample *sample = &job->samples.items[i];
        if (sample->cycles > 0 && (takes_rejected || sample->rejection == SAMPLE_ACCEPTED))
            cycles[count++] = sample->cycles;
    }
    for (size_t i = 0; i < count / 2; i++) {
        double later = cycles[i];
        cycles[i] = cycles[count - 1 - i];
        cycles[count - 1 - i] = later;
    }
    return count;
}

size_t conclusion_evidence(const struct claimed_job *job, double cycles[NOISE_WINDOW])
{
    return latest_cycles(job, false, cycles);
}

static enum rejection commonest_rejection(const struct claimed_job *job)
{
    size_t counts[REJECTION_COUNT] = {0};
    enum rejection commonest = SAMPLE_ACCEPTED;
    ARRAY_EACH(sample, &job->samples) {
        if (sample->rejection == SAMPLE_ACCEPTED)
            continue;
        if (++counts[sample->rejection] >= counts[commonest])
            commonest = sample->rejection;
    }
    return commonest;
}

bool conclusion_lacks_counters(const struct claimed_job *job)
{
    ARRAY_EACH(sample, &job->samples)
        if (sample->cycles > 0)
            return false;
    enum rejection rejection = commonest_rejection(job);
    return rejection == REJECTED_UNSCHEDULED || rejection == REJECTED_MULTIPLEXED;
}

/* `cycles` are sorted. */
static void explain(struct buffer *text, const struct claimed_job *job,
                    const struct baseline *baseline, const struct estimate *estimate,
                    const double *cycles, size_t accepted)
{
    enum rejection rejection = commonest_rejection(job);
    if (estimate->settling == UNSETTLED_SCATTERED)
        buffer_printf(text, "its samples did not settle: the middle half of them spans %.1f%%",
                      100 * estimate->spread / estimate->cycles);
    else if (estimate->settling == UNSETTLED_RARE_SPEED)
        buffer_printf(text, "its samples did not settle: a few were up to %.0f%% below the rest",
                      100 * (1 - cycles[0] / estimate->cycles));
    else if (rejection == SAMPLE_ACCEPTED)
        buffer_printf(text, "it is so slow that there was time for only %zu samples", accepted);
    else if (rejection != REJECTED_BUSY_SIBLING)
        buffer_printf(text, "%zu of its %zu samples were rejected, most often for: %s",
                      job->samples.count - accepted, job->samples.count,
                      rejection_reason(rejection));
    else if (baseline->quiet_probe == 0)
        buffer_append_text(text, baseline->objection);
    else
        buffer_append_text(text, "another thread kept the core busy for longer than it could wait");
}

void conclusion_draw(struct claimed_job *job, const struct baseline *baseline,
                     const struct patience *patience)
{
    /* The baseline may have fallen since they were taken. */
    ARRAY_EACH(sample, &job->samples)
        if (sample->rejection == SAMPLE_ACCEPTED &&
            !noise_is_quiet(sample->probe, baseline->quiet_probe))
            sample->rejection = REJECTED_BUSY_SIBLING;
    double cycles[NOISE_WINDOW];
    uint32_t traits = job->code.traits;
    size_t accepted = conclusion_evidence(job, cycles);
    struct estimate estimate = noise_estimate(cycles, accepted, traits);
    job->fate = FATE_DONE;
    job->cycles = estimate.cycles;
    job->spread = estimate.spread;
    if (estimate.settling == SETTLED)
        return;
    struct buffer reason = {0};
    explain(&reason, job, baseline, &estimate, cycles, accepted);
    if (accepted == 0) {
        estimate = noise_estimate(cycles, latest_cycles(job, true, cycles), JOB_IS_USERS_CODE);
        job->cycles = estimate.cycles;
        job->spread = estimate.spread;
    }
    bool is_unread = isnan(job->cycles);
    /* Each attempt at so slow a body takes all the time that it may. */
    const double slow_cycles = 2e6;
    bool is_worth_it =
        job->attempts == 0 || !(job->cycles > slow_cycles && traits & JOB_IS_USERS_CODE);
    if ((is_worth_it && noise_allows_retry(job->attempts + 1, accepted, traits, patience)) ||
        (is_unread &&
         (job->attempts + 1 < ATTEMPTS_WITHOUT_A_READING || conclusion_lacks_counters(job)))) {
        job->fate = FATE_RETRY;
    } else if (is_unread) {
        job->fate = FATE_FAILED;
        buffer_clear(&reason);
        buffer_printf(&reason, "no sample could be read: %s",
                      rejection_reason(commonest_rejection(job)));
    }
    job->reason = (char *)reason.data;
}
