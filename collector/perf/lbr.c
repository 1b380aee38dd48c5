#include "collector/perf/lbr.h"

#include "collector/perf/group.h"
#include "collector/perf/system.h"

#include <errno.h>
#include <math.h>
#include <sys/param.h>

enum {
    RING_PAGES = 16,
    SATURATED_CYCLES = 0xffff, /* the field has 16 bits, and sticks there */
    MOST_ITERATIONS = 1024,
    FEWEST_ITERATIONS_RUN = 8,
    /* An iteration this much longer than the others was interrupted. */
    INTERRUPT_CYCLES = 1000,
};

struct iterations {
    double cycles[MOST_ITERATIONS];
    size_t count;
    bool is_saturated;
};

int lbr_open(struct lbr *lbr, const struct counter *cycles)
{
    struct perf_event_attr attributes = counter_attributes(cycles);
    attributes.pinned = 1;
    attributes.sample_period = LBR_PERIOD;
    attributes.sample_type = PERF_SAMPLE_BRANCH_STACK;
    attributes.branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_ANY;
    *lbr = (struct lbr){.descriptor = perf_system->open(&attributes, -1)};
    int failure = lbr->descriptor < 0 ? errno : ring_open(&lbr->ring, lbr->descriptor, RING_PAGES);
    if (failure)
        lbr_close(lbr);
    return failure;
}

void lbr_close(struct lbr *lbr)
{
    ring_close(&lbr->ring);
    if (lbr->descriptor >= 0)
        perf_system->close(lbr->descriptor);
    lbr->descriptor = -1;
}

static bool is_inside(const struct counted_loop *loop, uint64_t address)
{
    return address >= loop->start && address <= loop->back_edge;
}

/* Entries come newest first, each with the cycles since the one before it in time. An iteration
 * is the entries after one back edge up to the next, none of which may leave the loop. A field
 * of 0 means that the core did not time that branch. */
static void add_stack(const struct perf_branch_entry *entries, size_t count,
                      const struct counted_loop *loop, struct iterations *iterations)
{
    bool is_in_iteration = false;
    bool is_saturated = false;
    double cycles = 0;
    for (size_t i = count; i-- > 0;) {
        const struct perf_branch_entry *entry = &entries[i];
        is_in_iteration &= is_inside(loop, entry->from) && is_inside(loop, entry->to);
        is_saturated |= entry->cycles == SATURATED_CYCLES;
        cycles += entry->cycles;
        if (entry->from != loop->back_edge || entry->to != loop->start)
            continue;
        if (is_in_iteration && is_saturated)
            iterations->is_saturated = true;
        else if (is_in_iteration && entry->cycles > 0 && iterations->count < MOST_ITERATIONS)
            iterations->cycles[iterations->count++] = cycles;
        is_in_iteration = true;
        is_saturated = false;
        cycles = 0;
    }
}

static void drain(struct ring *ring, const struct counted_loop *loop, struct iterations *iterations)
{
    struct ring_record record;
    while (ring_next_sample(ring, &record)) {
        const size_t before_entries = sizeof record.header + sizeof record.words[0];
        if (record.header.size < before_entries ||
            record.words[0] >
                (record.header.size - before_entries) / sizeof(struct perf_branch_entry))
            ring->lost++;
        else
            add_stack((const struct perf_branch_entry *)&record.words[1], record.words[0], loop,
                      iterations);
    }
}

static double mean_below(const struct iterations *iterations, double limit)
{
    double sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < iterations->count; i++) {
        sum += iterations->cycles[i] < limit ? iterations->cycles[i] : 0;
        count += iterations->cycles[i] < limit;
    }
    return sum / (double)count;
}

/* A mean, because instructions retire in bursts: single iterations are uneven whole numbers. It
 * trims without sorting, since qsort makes system calls that the sandbox forbids. */
static double typical_cycles(const struct iterations *iterations)
{
    double mean = INFINITY;
    for (;;) {
        double trimmed = mean_below(iterations, mean + INTERRUPT_CYCLES);
        if (trimmed >= mean)
            return mean;
        mean = trimmed;
    }
}

void lbr_sample(struct lbr *lbr, const struct counted_loop *loop, uint64_t iterations,
                struct sample *sample)
{
    iterations = MAX(iterations, FEWEST_ITERATIONS_RUN);
    counted_loop_prepare(loop, iterations, 0);
    bool has_run = perf_system->control(lbr->descriptor, PERF_EVENT_IOC_ENABLE) == 0;
    loop->run(loop->context, iterations);
    /* A pinned event that lost its counter reads as empty, until it is enabled again. */
    uint64_t count = 0;
    has_run &= perf_system->read(lbr->descriptor, &count, sizeof count) == sizeof count;
    has_run &= perf_system->control(lbr->descriptor, PERF_EVENT_IOC_DISABLE) == 0;

    struct iterations found = {0};
    lbr->ring.lost = 0;
    drain(&lbr->ring, loop, &found);
    /* What remains beside a saturated iteration is the quicker ones, and so too low. */
    if (has_run && found.count > 0 && !found.is_saturated)
        sample->cycles = typical_cycles(&found) / loop->bodies;
    sample->rejection = !has_run             ? REJECTED_UNSCHEDULED
                        : found.is_saturated ? REJECTED_SATURATED
                        : lbr->ring.lost > 0 ? REJECTED_LOST_RECORDS
                        : found.count == 0   ? REJECTED_NO_ITERATION
                                             : SAMPLE_ACCEPTED;
}
