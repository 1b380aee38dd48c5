/* The runner's sampler, over a loop that takes ten cycles an iteration on a steady core. */
#include "collector/meter.h"
#include "collector/runner/sampler.h"
#include "collector/x86/reference.h"
#include "tests/harness/test.h"

static struct pace first_pace, last_pace;

double harness_run(const struct harness *harness, uint64_t iterations)
{
    (void)harness;
    return 10 * (double)iterations;
}

void harness_reduce_unroll(struct harness *harness, uint32_t unroll)
{
    harness->code.unroll = unroll;
}

struct reference reference_measure(unsigned cycles)
{
    (void)cycles;
    return (struct reference){.ticks_per_cycle = 1, .probe = 1};
}

static const char *open_nothing(const struct meter_request *request, const struct harness *harness)
{
    (void)request;
    (void)harness;
    return NULL;
}

static void note_pace(const struct harness *harness, const struct pace *pace, struct sample *sample)
{
    (void)harness;
    first_pace = first_pace.long_iterations ? first_pace : *pace;
    last_pace = *pace;
    sample->cycles = 1;
}

/* The counter reader listens for lasting misses then, which one iteration would not show. */
static void the_first_reading_of_counters_has_the_full_length(void)
{
    static struct runner_reply reply;
    sampler_run(&(struct harness){.code.unroll = 1},
                &(struct meter){.open = open_nothing, .read = note_pace}, 1, &reply);
    CHECK(last_pace.long_iterations > 2);
    CHECK_INTEGER(first_pace.short_iterations, last_pace.short_iterations);
    CHECK_INTEGER(first_pace.long_iterations, last_pace.long_iterations);
}

const struct test tests[] = {
    TEST(the_first_reading_of_counters_has_the_full_length),
    {0},
};
