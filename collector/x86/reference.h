/* Two loops of known cost, timed beside every sample to learn the state of the core. */
#pragma once

struct reference {
    double ticks_per_cycle; /* from a chain of one-cycle additions */
    double probe;           /* cycles per no-op: rises when a sibling thread shares the core */
};

/* Takes about 12,000 cycles. */
struct reference reference_measure(void);
