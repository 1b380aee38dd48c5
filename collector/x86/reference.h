/* Two loops of known cost, timed beside every sample to learn the state of the core. */
#pragma once

enum {
    REFERENCE_QUICK_CYCLES = 6000, /* right to about 1% */
};

struct reference {
    double ticks_per_cycle; /* from a chain of one-cycle additions */
    double probe;           /* cycles per no-op: rises when a sibling thread shares the core */
};

/* The chain takes about `cycles`, which sets how finely it reads the clock. */
struct reference reference_measure(unsigned cycles);
