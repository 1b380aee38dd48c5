/* Waits for the wide vector units. Intel's cores run wide code at a quarter of its speed while they
 * raise their voltage, which takes 8 to 20 us and at worst 500, and they lower it again 670 us
 * after the last wide instruction. Scalar reference loops see none of this. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What is known of one wide loop on one core. Starts zeroed. */
struct warmth {
    double warm_ticks; /* that the loop takes at full speed */
    uint64_t ran_at;   /* in ticks */
};

/* Unless the loop has run just now, runs it until it has its full speed. The first time, that is
 * until its readings have stopped falling. `run` returns the ticks that it took. Returns whether
 * this took more than one run, so that the core's clock may have changed. */
bool warmth_ensure(struct warmth *warmth, double (*run)(const void *context), const void *context);
