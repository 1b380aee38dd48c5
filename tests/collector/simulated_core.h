/* A core in virtual time, which stands in for the harness, the reference loops, the kernel and the
 * runner process. The sampler, the noise policy, the worker and the queue above it are real. */
#pragma once

#include "collector/runner/sampler.h"
#include "collector/runner/tallies.h"
#include "collector/runner_link.h"
#include "tests/harness/test.h"

#include <signal.h>
#include <string.h>

enum {
    TICKS_PER_MICROSECOND = 2500,
    TICKS_PER_MILLISECOND = 1000 * TICKS_PER_MICROSECOND,
    CLOCK_STEP_TICKS = 25,
    RUN_OVERHEAD_CYCLES = 90,
    POWER_LEVELS = 5,
};

/* A simulated job's body is one of these. */
struct loop {
    double cycles;
    double slow_cycles, fast_share; /* of long runs, if it has two speeds; short runs are slow */
    double scatter;                 /* each run is slower by up to this share */
    int faults;                     /* how many processes it ends, if it is the only such job */
    enum outcome fault;
    int signal, signal_code;
    uint32_t vector_bits;
    bool is_heavy; /* it needs more power than other code of its width */
};

static struct core {
    double probes[PROBE_COUNT];     /* instructions a cycle */
    double unevenness[PROBE_COUNT]; /* half of its readings are slower by up to this share */
    double quiet_ms, busy_ms;       /* the longest spells of the sibling */
    double busy_until_ms;           /* before the spells begin */
    double wake_microseconds;       /* another process's period */
    double slow_calibrations;       /* the share of chains that an interrupt stretches */
    double clock_step;              /* by which the speed changes, about every 40 us */
    double throttle_microseconds;   /* that it takes to grant wide code more power */
    bool has_jump_erratum;
    bool refuses_all;
    int unread_samples; /* for so many, another program has the counters */
    /* Its state: */
    double now, spell_ends, next_wake, next_step;
    bool is_busy, is_clock_slow;
    long context_switches;
    int faults, processes;
    double used_at[POWER_LEVELS], granted_at[POWER_LEVELS];
    struct warmth bursts[2];
    double wide_ticks; /* spent in bursts */
} core;

static double uniform(void)
{
    return (double)test_random(1 << 20) / (1 << 20);
}

static void pass_time(double ticks)
{
    core.now += ticks;
    if (core.now < core.busy_until_ms * TICKS_PER_MILLISECOND) {
        core.is_busy = true;
        core.spell_ends = core.now;
    }
    while (core.spell_ends < core.now) {
        core.is_busy = !core.is_busy && core.busy_ms > 0;
        double longest = core.is_busy ? core.busy_ms : core.busy_ms > 0 ? core.quiet_ms : 1e9;
        core.spell_ends += pow(uniform(), 4) * longest * TICKS_PER_MILLISECOND + 1;
    }
    for (; core.next_step < core.now; core.next_step += 80 * uniform() * TICKS_PER_MICROSECOND)
        core.is_clock_slow = !core.is_clock_slow;
}

/* The ticks that the clock shows for code that a sibling slows by that factor. */
static double run_cycles(double cycles, double shared_slowdown)
{
    double start = core.now;
    for (int part = 0; part < 4; part++)
        pass_time(cycles / 4 * 0.7 * (core.is_busy ? shared_slowdown : 1) *
                  (core.is_clock_slow ? 1 + core.clock_step : 1));
    while (core.wake_microseconds > 0 && core.next_wake < core.now) {
        core.next_wake += core.wake_microseconds * TICKS_PER_MICROSECOND;
        core.context_switches++;
        pass_time(8 * TICKS_PER_MICROSECOND);
    }
    return CLOCK_STEP_TICKS *
           (floor(core.now / CLOCK_STEP_TICKS) - floor(start / CLOCK_STEP_TICKS));
}

/* As on Intel's cores: code that needs more power than was used in the last 670 us runs at a
 * quarter of its speed until that is granted, and no scalar code is slowed meanwhile. */
static double run_wide(double cycles, uint32_t bits, bool is_heavy, double shared_slowdown)
{
    int level = bits > 512 ? 4 : bits > 128 ? (int)bits / 256 + is_heavy : 0;
    for (int i = 1; i <= level; i++)
        if (core.used_at[i] == 0 || core.now - core.used_at[i] > 670 * TICKS_PER_MICROSECOND)
            core.granted_at[i] = core.now + core.throttle_microseconds * TICKS_PER_MICROSECOND;
    double throttled = fmin(fmax(core.granted_at[level] - core.now, 0) / (4 * 0.7), cycles);
    double ticks = run_cycles(cycles + 3 * throttled, shared_slowdown);
    for (int i = 1; i <= level; i++)
        core.used_at[i] = core.now;
    return ticks;
}

double reference_wide_burst(unsigned bits)
{
    double ticks = run_wide(8192, bits, true, 1.25);
    core.wide_ticks += ticks;
    return ticks;
}

uint64_t reference_ticks(void)
{
    return (uint64_t)core.now;
}

struct reference reference_measure(enum probe probe)
{
    const double chain = 5600;
    const double instructions = 12288;
    double stretch = uniform() < core.slow_calibrations ? 1.1 + uniform() : 1;
    double ticks_per_cycle = run_cycles(chain * stretch, 1.02) / chain;
    double unevenness = test_random(2) ? uniform() * core.unevenness[probe] : 0;
    double ticks = run_cycles(instructions / core.probes[probe] * (1 + unevenness), 1.8);
    return (struct reference){ticks_per_cycle, ticks / instructions / ticks_per_cycle};
}

struct tallies tallies_read(void)
{
    return (struct tallies){core.context_switches, 0};
}

static struct loop loop_of(const struct job_code *code)
{
    struct loop loop = {.cycles = 3};
    if (code->body.size == sizeof loop)
        memcpy(&loop, code->body.data, sizeof loop);
    return loop;
}

double harness_run(const struct harness *harness, uint64_t iterations)
{
    struct loop loop = loop_of(&harness->code);
    double bodies = (double)iterations * harness->code.unroll;
    bool is_slow = loop.slow_cycles > 0 && (bodies < 2000 || uniform() > loop.fast_share);
    double cycles = (is_slow ? loop.slow_cycles : loop.cycles) * (1 + uniform() * loop.scatter);
    if (core.has_jump_erratum && !(harness->code.traits & JOB_PADS_BACK_EDGE))
        cycles *= 1.1;
    return run_wide(RUN_OVERHEAD_CYCLES + bodies * cycles, loop.vector_bits, loop.is_heavy, 1.25);
}

void harness_reduce_unroll(struct harness *harness, uint32_t unroll)
{
    harness->code.unroll = unroll;
}

size_t runner_link_run(struct runner_link *link, const struct runner_batch *batch,
                       struct error *error)
{
    (void)link;
    (void)error;
    struct sampler sampler = {&clock_meter, batch->patience, core.bursts};
    core.processes++;
    for (size_t i = 0; i < batch->count; i++) {
        struct harness harness = {.code = batch->requests[i].code};
        struct loop loop = loop_of(&harness.code);
        harness.wide_vector_bits = loop.vector_bits > 128 ? loop.vector_bits : 0;
        if (core.refuses_all) {
            batch->replies[i] = (struct runner_reply){OUTCOME_REFUSED, .problem = "no memory"};
            return i + 1;
        }
        if (core.faults < loop.faults) {
            core.faults += batch->requests[i].fixed_samples == 0;
            batch->replies[i] =
                (struct runner_reply){loop.fault, .fault = {loop.signal, loop.signal_code}};
            return i + 1;
        }
        run_cycles(100000, 1.6); /* planning, storing and the process */
        sampler_run(&sampler, &harness, &batch->requests[i], &batch->replies[i]);
    }
    return batch->count;
}

void runner_link_close(struct runner_link *link)
{
    (void)link;
}
