#include "collector/reference.h"

#include <math.h>
#include <x86intrin.h>

#define CHAIN_LENGTH 128
#define PROBE_LENGTH 384
#define BURST_LENGTH 128
#define TEXT(number) #number
#define LOOP(length, instruction)                                                                  \
    ".p2align 6\n1:\n.rept " TEXT(length) "\n" instruction "\n.endr\ndec %0\njnz 1b"
#define PROBE(instruction)                                                                         \
    __asm__ volatile(LOOP(PROBE_LENGTH, instruction) : "+r"(iterations) : : "r8", "r9")
#define BURST(width)                                                                               \
    __asm__ volatile("vxorps %%xmm0, %%xmm0, %%xmm0\n" LOOP(BURST_LENGTH,                          \
                                                            "vmulps %%" width "0, %%" width        \
                                                            "0, %%" width "1") "\nvzeroupper"      \
                     : "+r"(iterations)                                                            \
                     :                                                                             \
                     : "xmm0", "xmm1")

enum {
    CHAIN_ITERATIONS = 44,
    PROBE_ITERATIONS = 32,
    BURST_ITERATIONS = 128,
};

uint64_t reference_ticks(void)
{
    return __rdtsc();
}

static uint64_t fenced_ticks(void)
{
    _mm_lfence();
    uint64_t ticks = __rdtsc();
    _mm_lfence();
    return ticks;
}

/* Adds a register, and one that was not set from an immediate: some cores fold those at rename. */
__attribute__((noinline)) static double time_chain(uint64_t iterations)
{
    uint64_t start = fenced_ticks();
    uint64_t sum = start;
    __asm__ volatile(LOOP(CHAIN_LENGTH, "add %2, %1") : "+&r"(iterations), "+&r"(sum) : "r"(start));
    return (double)(fenced_ticks() - start);
}

__attribute__((noinline)) static double time_probe(enum probe probe, uint64_t iterations)
{
    uint64_t start = fenced_ticks();
    switch (probe) {
    case PROBE_ZEROING:
        PROBE("xor %%r8d, %%r8d");
        break;
    case PROBE_MOVES: /* a register moved to itself is a chain on Intel's cores */
        PROBE("mov %%r9, %%r8");
        break;
    case PROBE_ALU:
        PROBE("cmp %%r9, %%r8");
        break;
    default: /* five bytes: shorter ones are limited by some uop caches before they fill the core */
        PROBE(".byte 0x0f, 0x1f, 0x44, 0, 0");
    }
    return (double)(fenced_ticks() - start);
}

double reference_wide_burst(unsigned bits)
{
    uint64_t iterations = BURST_ITERATIONS;
    uint64_t start = fenced_ticks();
    if (bits > 256)
        BURST("zmm");
    else
        BURST("ymm");
    return (double)(fenced_ticks() - start);
}

/* One reading of this cost is a step of the clock off, which is up to 3% of a probe. A reading far
 * from the others starts the mean afresh, so an interrupted one is forgotten with the next. */
static double mean_cost_of_reading(double ticks)
{
    const double far = 100;
    const double weight = 0.125;
    static double mean = NAN;
    mean = fabs(ticks - mean) < far ? mean + weight * (ticks - mean) : ticks;
    return mean;
}

/* A short run comes off a long one, and takes the cost of reading the clock with it. The first
 * run of each loop refills the caches that the snippet or the kernel emptied. */
struct reference reference_measure(enum probe probe)
{
    time_chain(1);
    double short_chain = time_chain(1);
    double ticks_per_cycle =
        (time_chain(1 + CHAIN_ITERATIONS) - short_chain) / (CHAIN_ITERATIONS * CHAIN_LENGTH);
    double clock_reading = mean_cost_of_reading(short_chain - CHAIN_LENGTH * ticks_per_cycle);
    time_probe(probe, 1);
    double probe_ticks = time_probe(probe, PROBE_ITERATIONS) - clock_reading;
    return (struct reference){ticks_per_cycle,
                              probe_ticks / (PROBE_ITERATIONS * PROBE_LENGTH) / ticks_per_cycle};
}
