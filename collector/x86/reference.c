#include "collector/x86/reference.h"

#include <stdint.h>
#include <x86intrin.h>

#define CHAIN_LENGTH 256
#define PROBE_LENGTH 384
#define TEXT(number) #number
#define LOOP(length, instruction)                                                                  \
    ".p2align 6\n1:\n.rept " TEXT(length) "\n" instruction "\n.endr\ndec %0\njnz 1b"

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

/* Five-byte no-ops: shorter ones are limited by some uop caches before they fill the core. */
__attribute__((noinline)) static double time_probe(uint64_t iterations)
{
    uint64_t start = fenced_ticks();
    __asm__ volatile(LOOP(PROBE_LENGTH, ".byte 0x0f, 0x1f, 0x44, 0, 0") : "+r"(iterations));
    return (double)(fenced_ticks() - start);
}

/* A short run comes off a long one, and takes the cost of reading the clock with it. The first
 * run of each loop refills the caches that the snippet or the kernel emptied. */
struct reference reference_measure(unsigned cycles)
{
    const unsigned chain_iterations = cycles / CHAIN_LENGTH;
    const unsigned probe_iterations = 56;
    time_chain(1);
    double chain_overhead = time_chain(1);
    double chain = time_chain(1 + chain_iterations) - chain_overhead;
    time_probe(2);
    double probe_overhead = time_probe(2);
    double probe = time_probe(2 + probe_iterations) - probe_overhead;
    double ticks_per_cycle = chain / (chain_iterations * CHAIN_LENGTH);
    return (struct reference){ticks_per_cycle,
                              probe / (probe_iterations * PROBE_LENGTH) / ticks_per_cycle};
}
