/* Times the kernels as a plain program would, with nothing of opsweep's. For each it prints its
 * name, the cycles of a call, the cycles of a pass of its busiest loop, that loop's offset in it,
 * and the options that give opsweep the same arguments. */
#include "kernels.h"

#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <x86intrin.h>

enum {
    ARGUMENTS = 4,
    LONGEST_BUFFER = 16384,
    LONGEST_KERNEL = 8192,
    SAMPLES = 101,
    ROUNDS = 3,
    CALLS = 32,
    CHAIN = 8000,
};

typedef void any_kernel(uint64_t, uint64_t, uint64_t, uint64_t, float);

/* An argument is `n`, a number, or a buffer: its content and the bytes for each of n. */
static const struct kernel {
    const char *name;
    void (*function)(void);
    size_t n;
    const char *arguments[ARGUMENTS];
    bool branches_on_data;
} kernels[] = {
#define KERNEL(name) #name, (void (*)(void))name
    {KERNEL(dot), 2048, {"float 4", "float 4", "n"}},
    {KERNEL(saxpy), 2048, {"float 4", "float 4", "n"}},
    {KERNEL(triad), 1024, {"double 8", "double 8", "double 8", "n"}},
    {KERNEL(stencil), 1026, {"double 8", "double 8", "n"}},
    {KERNEL(reciprocals), 1024, {"double 8", "double 8", "n"}},
    {KERNEL(horner), 1024, {"double 8", "n"}},
    {KERNEL(smooth), 1025, {"float 4", "n"}},
    {KERNEL(quantise), 2048, {"zeros 2", "float 4", "n"}},
    {KERNEL(fnv), 4096, {"random 1", "n"}},
    {KERNEL(crc), 1024, {"random 1", "n"}},
    {KERNEL(adler), 1024, {"random 1", "n"}},
    {KERNEL(scan), 16384, {"zeros 1", "n", "7"}},
    {KERNEL(mismatch), 2048, {"zeros 4", "zeros 4", "n"}},
    {KERNEL(prefix_sum), 4096, {"random 4", "n"}},
    {KERNEL(histogram), 4096, {"random 1", "n", "zeros 1"}},
    {KERNEL(filter), 2048, {"random 1", "n", "zeros 1"}, true},
    {KERNEL(largest), 4096, {"random 4", "n"}},
    {KERNEL(differences), 8192, {"random 1", "random 1", "n"}},
    {KERNEL(reverse), 4096, {"random 4", "n"}},
    {KERNEL(translate), 4096, {"zeros 1", "random 1", "n", "random 1"}},
    {KERNEL(remainders), 1024, {"random 4", "n", "1000003"}},
    {KERNEL(xorshift), 1024, {"zeros 8", "n"}},
};

union buffer {
    uint8_t bytes[LONGEST_BUFFER];
    float floats[LONGEST_BUFFER / sizeof(float)];
    double doubles[LONGEST_BUFFER / sizeof(double)];
};

/* Their offsets in a page can change a kernel's time by a tenth, so they are those of opsweep. */
static union buffer *buffer_of(size_t argument)
{
    static _Alignas(4096) uint8_t memory[ARGUMENTS][LONGEST_BUFFER + 4096];
    static const size_t offsets[ARGUMENTS] = {0, 2048, 1024, 3072};
    return (union buffer *)&memory[argument][offsets[argument]];
}

static const struct kernel *current;
static uint64_t values[ARGUMENTS];
static volatile long visits[LONGEST_KERNEL];

static size_t buffer_size(const char *argument)
{
    const char *each = strchr(argument, ' ');
    return each ? current->n * strtoul(each, NULL, 10) : 0;
}

static void fill_buffers(void)
{
    for (size_t i = 0; i < ARGUMENTS && current->arguments[i]; i++) {
        char content = current->arguments[i][0];
        size_t size = buffer_size(current->arguments[i]);
        for (size_t at = 0; at < size; at++) {
            if (content == 'f' && at < size / sizeof(float))
                buffer_of(i)->floats[at] = (float)(0.5 + 1.5 * drand48());
            else if (content == 'd' && at < size / sizeof(double))
                buffer_of(i)->doubles[at] = 0.5 + 1.5 * drand48();
            else if (content == 'r' || content == 'z')
                buffer_of(i)->bytes[at] = content == 'r' ? (uint8_t)(lrand48() >> 8) : 0;
        }
    }
}

static void set_count(size_t n)
{
    for (size_t i = 0; i < ARGUMENTS && current->arguments[i]; i++) {
        const char *argument = current->arguments[i];
        values[i] = buffer_size(argument) ? (uint64_t)buffer_of(i)
                    : *argument == 'n'    ? n
                                          : strtoul(argument, NULL, 10);
    }
}

/* The arguments stay in registers, since a load could have to wait for the last call's stores. */
__attribute__((noinline)) static void call(int times, bool apart)
{
    any_kernel *function = (any_kernel *)current->function;
    const uint64_t first = values[0], second = values[1], third = values[2], fourth = values[3];
    for (; times > 0 && apart; times--) {
        function(first, second, third, fourth, 1);
        _mm_lfence();
    }
    for (; times > 0; times--)
        function(first, second, third, fourth, 1);
}

static double ticks(void)
{
    _mm_lfence();
    uint64_t now = __rdtsc();
    _mm_lfence();
    return (double)(now & (((uint64_t)1 << 50) - 1));
}

static double ticks_per_cycle(double overhead)
{
    uint64_t sum = 1;
    double start = ticks();
    for (int i = 0; i < CHAIN / 100; i++)
        __asm__ volatile(".rept 100\nadd %0, %0\n.endr" : "+r"(sum));
    return (ticks() - start - overhead) / CHAIN;
}

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double median(double *samples)
{
    qsort(samples, SAMPLES, sizeof *samples, compare);
    return samples[SAMPLES / 2];
}

/* A kernel that branches on its data gets new data for every call, as in real use. Calls that are
 * `apart` do not overlap, which would hide some of their passes. */
static double time_call(size_t n, bool apart)
{
    double samples[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        double start = ticks();
        samples[i] = ticks() - start;
    }
    double overhead = median(samples);
    int calls = current->branches_on_data ? 1 : CALLS;
    set_count(n);
    for (int i = 0; i < SAMPLES; i++) {
        if (i == 0 || current->branches_on_data)
            fill_buffers();
        call(calls / 8, apart);
        double start = ticks();
        call(calls, apart);
        double taken = ticks() - start - overhead;
        samples[i] = taken / calls / ticks_per_cycle(overhead);
    }
    return median(samples);
}

static void note_step(int signal, siginfo_t *information, void *context)
{
    (void)signal;
    (void)information;
    uint64_t offset =
        (uint64_t)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] - (uint64_t)current->function;
    if (offset < LONGEST_KERNEL)
        visits[offset]++;
}

/* Single-steps a call, and returns how often each instruction ran. */
static void count_visits(size_t n, long *counts)
{
    const uint64_t trap_flag = 0x100;
    set_count(n);
    __writeeflags(__readeflags() | trap_flag);
    call(1, false);
    __writeeflags(__readeflags() & ~trap_flag);
    for (size_t i = 0; i < LONGEST_KERNEL; i++) {
        counts[i] = visits[i];
        visits[i] = 0;
    }
}

static void report(void)
{
    static const char *const registers[ARGUMENTS] = {"rdi", "rsi", "rdx", "rcx"};
    static long many[LONGEST_KERNEL];
    static long few[LONGEST_KERNEL];
    size_t fewer = current->n - current->n / 1024 * 768;
    /* The least of several rounds, since a busy sibling thread slows a whole round. */
    double least[3] = {INFINITY, INFINITY, INFINITY};
    for (int i = 0; i < 3 * ROUNDS; i++)
        least[i % 3] = fmin(least[i % 3], time_call(i % 3 == 2 ? fewer : current->n, i % 3 > 0));
    count_visits(current->n, many);
    count_visits(fewer, few);
    size_t busiest = 0;
    for (size_t i = 0; i < LONGEST_KERNEL; i++)
        busiest = many[i] - few[i] > many[busiest] - few[busiest] ? i : busiest;
    printf("%s %.3f %.3f %zu", current->name, least[0],
           (least[1] - least[2]) / (double)(many[busiest] - few[busiest]), busiest);
    for (size_t i = 0; i < ARGUMENTS && current->arguments[i]; i++) {
        const char *argument = current->arguments[i];
        if (buffer_size(argument))
            printf(" --buffer %s=%zu:%.*s", registers[i], buffer_size(argument),
                   (int)strcspn(argument, " "), argument);
        else
            printf(" --reg %s=%zu", registers[i], *argument == 'n' ? current->n : values[i]);
    }
    printf("\n");
}

int main(void)
{
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = note_step, .sa_flags = SA_SIGINFO},
              NULL);
    for (current = kernels; current < kernels + sizeof kernels / sizeof *kernels; current++)
        report();
    return 0;
}
