/* Times a loop by the core's last-branch records, which hold the cycles between taken branches. */
#pragma once

#include "collector/perf/loop.h"
#include "collector/perf/request.h"
#include "collector/perf/ring.h"

enum {
    /* Cycles between interrupts, each of which delivers the records. A prime, to fall anywhere in
     * the loop; and long, because the kernel throttles at 100,000 interrupts a second. */
    LBR_PERIOD = 100003,
    LBR_SAMPLE_CYCLES = 4 * LBR_PERIOD,
};

struct lbr {
    int descriptor;
    struct ring ring;
};

/* `cycles` is the counter that triggers the interrupts. Returns 0 or an errno. */
int lbr_open(struct lbr *lbr, const struct counter *cycles);
/* Runs the loop, and sets the sample's cycles or rejects it. */
void lbr_sample(struct lbr *lbr, const struct counted_loop *loop, uint64_t iterations,
                struct sample *sample);
void lbr_close(struct lbr *lbr);
