/* Figures as a scheduling model can hold them: whole cycles, on resources of the machine's own. */
#pragma once

#include "machine/form.h"
#include "support/buffer.h"

enum {
    COST_MOST_HOLDS = FORM_MAX_DEMANDS + 2,
    TIMING_MOST_DEFS = 6, /* any further ones take as long as the slowest */
    TIMING_MOST_USES = 16,
    MOST_LIMIT_UNITS = 4,
};

/* What keeps a form slower than its ports would. */
enum limit_kind {
    NO_LIMIT,
    INTEGER_DIVIDER,
    VECTOR_DIVIDER,
    INTEGER_LIMIT,
    VECTOR_LIMIT,
    MICROCODE_LIMIT,
    LIMIT_KINDS,
};

/* Cycles on any one of some ports, or on one of a limit's units. */
struct hold {
    uint64_t ports; /* 0 for a limit */
    enum limit_kind limit;
    int units;
    int cycles;
};

/* A SchedWriteRes. */
struct cost {
    struct hold holds[COST_MOST_HOLDS]; /* in one order, and each resource once */
    size_t hold_count;
    int latency, uops;
};

/* All that a list of writes and reads says of an opcode. From use u to def d is the latency of d
 * less the advance of u. */
struct timing {
    struct cost cost;            /* its latency is that of def 0 */
    int later[TIMING_MOST_DEFS]; /* the latencies of the other defs, by their indexes */
    int advances[TIMING_MOST_USES];
};

struct hold hold_of_ports(uint64_t ports, int cycles);
bool hold_has_same_resource(const struct hold *left, const struct hold *right);
/* Negative cycles take away. */
void cost_add_hold(struct cost *cost, struct hold hold);
/* Adds the holds and the uops of `part` so many times, which may be -1. */
void cost_add(struct cost *cost, const struct cost *part, int times);
/* The cycles for each copy that its resources allow, as llvm-mca counts them. */
double cost_throughput(const struct cost *cost);
bool cost_has_same_holds(const struct cost *left, const struct cost *right);
bool cost_equal(const struct cost *left, const struct cost *right);

int timing_latency(const struct timing *timing, size_t def);
void timing_set_latency(struct timing *timing, size_t def, int latency);
