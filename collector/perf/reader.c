#include "collector/perf/reader.h"

#include "schema/job.h"

#include <math.h>
#include <string.h>

enum {
    /* Misses beyond these could have cost the sample about 1% of its cycles. */
    HARMLESS_MISSES = 4,
    CYCLES_PER_HARMLESS_MISS = 2000,
    /* So many bad readings running are the loop's own doing, and no accident. */
    LASTING_STRIKES = 2,
    /* An interrupt counts as an instruction. Only a sample this long cannot escape them, and one of
     * them costs it about 1%. */
    CYCLES_PER_HARMLESS_INTERRUPT = 200000,
};

void counter_reader_restart(struct counter_reader *reader)
{
    reader->sample_count = 0;
    reader->cycles = 0;
    memset(reader->strikes, 0, sizeof reader->strikes);
}

int counter_reader_open(struct counter_reader *reader, const struct counter_request *request,
                        bool with_ports)
{
    counter_reader_restart(reader);
    reader->request = request;
    reader->schedule = with_ports ? &request->with_ports : &request->plain;
    for (size_t i = 0; i < reader->schedule->group_count; i++) {
        int failure =
            counter_group_open(&reader->groups[i], request->counters, reader->schedule->groups[i]);
        if (failure) {
            while (i > 0)
                counter_group_close(&reader->groups[--i]);
            return failure;
        }
    }
    return 0;
}

void counter_reader_close(struct counter_reader *reader)
{
    for (size_t i = 0; i < reader->schedule->group_count; i++)
        counter_group_close(&reader->groups[i]);
}

/* Not inlined, so that the same instructions surround every run and cancel exactly. */
__attribute__((noinline)) static enum rejection count_run(const struct counter_group *group,
                                                          const struct counted_loop *loop,
                                                          uint64_t iterations, int64_t *counts)
{
    struct group_reading before;
    struct group_reading after;
    enum rejection rejection = SAMPLE_ACCEPTED;
    for (size_t i = 0; counter_set_next(group->members, &i); i++)
        counts[i] = 0;
    for (uint64_t runs = 0; !rejection && counted_loop_prepare(loop, iterations, runs); runs++) {
        if (counter_group_read(group, &before) != 0)
            return REJECTED_UNSCHEDULED;
        loop->run(loop->context, iterations);
        if (counter_group_read(group, &after) != 0)
            return REJECTED_UNSCHEDULED;
        for (size_t i = 0; counter_set_next(group->members, &i); i++)
            counts[i] += (int64_t)(after.values[i] - before.values[i]);
        rejection = counter_group_coverage(&before, &after);
    }
    return rejection;
}

/* The first run only refills what starting the group pushed out of the caches, which is nothing
 * beside a loop so slow that two iterations make a sample. */
static enum rejection count_difference(const struct counter_group *group,
                                       const struct counted_loop *loop, const struct pace *pace,
                                       int64_t *counts)
{
    int64_t fixed[MAX_COUNTERS] = {0};
    if (counter_group_start(group) != 0)
        return REJECTED_UNSCHEDULED;
    if (pace->long_iterations > 2 || pace->short_iterations == 0)
        count_run(group, loop, pace->short_iterations, fixed);
    enum rejection rejection = count_run(group, loop, pace->short_iterations, fixed);
    if (rejection == SAMPLE_ACCEPTED)
        rejection = count_run(group, loop, pace->long_iterations, counts);
    for (size_t i = 0; counter_set_next(group->members, &i); i++)
        counts[i] -= fixed[i];
    return counter_group_stop(group) == 0 ? rejection : REJECTED_UNSCHEDULED;
}

static enum rejection rejection_for_misses(const struct counter *counter, uint32_t traits)
{
    switch (counter->duty) {
    case DUTY_CACHE_MISSES:
        return traits & JOB_MISSES_CACHES ? SAMPLE_ACCEPTED : REJECTED_CACHE_MISSES;
    case DUTY_TLB_MISSES:
        return traits & JOB_MISSES_CACHES ? SAMPLE_ACCEPTED : REJECTED_TLB_MISSES;
    case DUTY_BRANCH_MISSES:
        return traits & JOB_MISSES_BRANCHES ? SAMPLE_ACCEPTED : REJECTED_BRANCH_MISSES;
    default:
        return SAMPLE_ACCEPTED;
    }
}

/* An interrupt in the short run makes the difference too small. */
static bool is_as_planned(const struct counter_reader *reader, const struct counted_loop *loop,
                          uint64_t iterations, int64_t count)
{
    int64_t excess = count - (int64_t)(loop->instructions * iterations);
    int64_t interrupts = (int64_t)(reader->cycles / CYCLES_PER_HARMLESS_INTERRUPT);
    return loop->instructions == 0 ||
           (excess >= -interrupts && (excess <= interrupts || loop->traits & JOB_LOCKS_MEMORY));
}

static enum rejection validate(struct counter_reader *reader, const struct counted_loop *loop,
                               uint64_t iterations, size_t index, int64_t count)
{
    const struct counter *counter = &reader->request->counters[index];
    if (counter->duty == DUTY_INSTRUCTIONS)
        return is_as_planned(reader, loop, iterations, count) ? SAMPLE_ACCEPTED
                                                              : REJECTED_INSTRUCTION_COUNT;
    enum rejection rejection = rejection_for_misses(counter, loop->traits);
    if ((double)count <= HARMLESS_MISSES + reader->cycles / CYCLES_PER_HARMLESS_MISS)
        rejection = SAMPLE_ACCEPTED;
    if (rejection == SAMPLE_ACCEPTED)
        reader->strikes[index] = 0;
    else if (reader->strikes[index] < LASTING_STRIKES)
        reader->strikes[index]++;
    return rejection;
}

static void reject(struct sample *sample, enum rejection rejection)
{
    if (sample->rejection == SAMPLE_ACCEPTED)
        sample->rejection = rejection;
}

/* A trap costs thousands of cycles and its count is exact, so one iteration stands for all. */
static bool traps(const struct counter_reader *reader, const struct counter_group *group)
{
    return counter_is_intrusive(&reader->request->counters[__builtin_ctzll(group->members)]);
}

static void read_group(struct counter_reader *reader, const struct counter_group *group,
                       const struct counted_loop *loop, const struct pace *pace,
                       struct sample *sample)
{
    uint64_t iterations = pace->long_iterations - pace->short_iterations;
    int64_t scale = traps(reader, group) ? (int64_t)iterations : 1;
    int64_t counts[MAX_COUNTERS] = {0};
    enum rejection coverage =
        count_difference(group, loop, scale > 1 ? &(struct pace){1, 2} : pace, counts);
    reject(sample, coverage);
    if (coverage != SAMPLE_ACCEPTED)
        return;
    for (size_t i = 0; counter_set_next(group->members, &i); i++) {
        if (reader->request->counters[i].duty == DUTY_CYCLES) {
            reader->cycles = (double)counts[i];
            sample->cycles = reader->cycles / sample->counted_bodies;
        }
        enum rejection verdict = validate(reader, loop, iterations, i, counts[i]);
        reject(sample, verdict);
        /* Of several passes' readings of a validation event, keep the one that objects. */
        if (isnan(sample->counts[i]) || verdict != SAMPLE_ACCEPTED)
            sample->counts[i] = (float)(counts[i] * scale);
    }
}

/* Hears every validation event before the first sample, since some will wait long for a turn. */
static void survey(struct counter_reader *reader, const struct counted_loop *loop,
                   const struct pace *pace, const struct sample *blank)
{
    for (size_t i = 0; i < reader->schedule->group_count; i++) {
        for (int tries = 0; tries < LASTING_STRIKES; tries++) {
            struct sample sample = *blank;
            read_group(reader, &reader->groups[i], loop, pace, &sample);
            if (sample.rejection == SAMPLE_ACCEPTED)
                break;
        }
    }
}

void counter_reader_sample(struct counter_reader *reader, const struct counted_loop *loop,
                           const struct pace *pace, struct sample *sample)
{
    const struct counter_schedule *schedule = reader->schedule;
    sample->counted_bodies =
        (uint32_t)(pace->long_iterations - pace->short_iterations) * loop->bodies;
    for (size_t i = 0; i < MAX_COUNTERS; i++)
        sample->counts[i] = NAN;
    if (reader->sample_count == 0 && schedule->group_count > 1)
        survey(reader, loop, pace, sample);
    for (size_t first = 0, end = 0; first < schedule->group_count; first = end) {
        do
            end++;
        while (end < schedule->group_count && schedule->passes[end] == schedule->passes[first]);
        size_t turn = reader->sample_count % (end - first);
        read_group(reader, &reader->groups[first + turn], loop, pace, sample);
    }
    /* Lasting misses also spoil the samples in which it is not their event's turn. */
    for (size_t i = 0; i < reader->request->count; i++)
        if (reader->strikes[i] == LASTING_STRIKES)
            reject(sample, rejection_for_misses(&reader->request->counters[i], loop->traits));
    reader->sample_count++;
}
