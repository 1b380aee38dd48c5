/* Loops of known cost, timed beside every sample to learn the state of the core. Each ISA
 * implements this in its folder. */
#pragma once

#include <stdint.h>

/* Loops that fill the core's width, and so slow down when a sibling thread takes its share. In
 * order of preference. */
enum probe {
    PROBE_ZEROING,
    PROBE_MOVES,
    PROBE_ALU,
    PROBE_NO_OPS, /* some cores fuse these, unevenly, and then run more than they are wide */
    PROBE_COUNT,
};

struct reference {
    double ticks_per_cycle; /* from a chain of one-cycle additions; right to about 0.5% */
    double probe;           /* cycles per instruction */
};

/* Takes a few microseconds. An interrupt can make either figure anything, even negative. */
struct reference reference_measure(enum probe probe);
/* Multiplies vectors of 256 or 512 bits as densely as the core can, for about as long as a sample
 * takes, and returns the ticks. No instruction of that width asks the core for more power. */
double reference_wide_burst(unsigned bits);
/* The clock that the harness reads too. */
uint64_t reference_ticks(void);
