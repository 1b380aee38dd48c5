/* How long code takes on a machine, and why. docs/predictor.md describes the model. */
#pragma once

#include "machine/loop.h"
#include "machine/machine.h"

enum limit_kind {
    LIMIT_FRONT_END,
    LIMIT_PORTS,
    LIMIT_CHAIN,
    LIMIT_MEMORY,
    LIMIT_UNIT,       /* what forms' own throughputs show, such as a divider */
    LIMIT_SCHEDULING, /* the others get in each other's way, or a buffer fills */
};

/* The cycles that a pass would take if nothing else held it up. */
struct limit {
    enum limit_kind kind;
    int instruction; /* for LIMIT_UNIT, the first that uses it */
    double cycles;
    const char *cause; /* within its kind, such as "dispatch" or "taken branches" */
    uint64_t ports;    /* for LIMIT_PORTS */
};

struct port_use {
    uint64_t ports;
    unsigned uops;
    double cycles; /* for which they hold a port, together */
    enum uop_kind kind;
};

struct instruction_cost {
    double slots; /* the first of a fused pair has none, and no ports but its load's */
    struct port_use uses[FORM_MAX_DEMANDS];
    size_t use_count;
    double latency; /* the longest from a register or an address to a result; NAN if it has none */
    bool has_ports; /* false if they are unknown */
    bool is_fused;  /* with the one before or after */
    bool is_eliminated, is_idiom;
    bool is_forwarded, is_renamed; /* its load gets the data from a store; without any delay */
    bool is_critical;              /* on the chain */
};

enum {
    THROUGH_MEMORY = -1,
};

/* An instruction of the chain, which hands its result to the next link, and the last to the first.
 */
struct chain_link {
    size_t instruction;
    double cycles;   /* from the last link's result to its own */
    int result;      /* the register's number, or THROUGH_MEMORY */
    unsigned passes; /* since the last link: 0 within a pass */
};

/* In cycles from the first entry's dispatch. */
struct timeline_entry {
    size_t instruction;
    unsigned pass;
    double dispatched, ready, issued, finished, retired;
    uint64_t ports; /* that its uops took */
};

/* Each has all that those before it have. */
enum detail {
    DETAIL_CYCLES,   /* cycles, limits, costs and assumptions */
    DETAIL_REASONS,  /* the chain and the pressure */
    DETAIL_TIMELINE, /* of a few passes in the steady state */
};

struct port_pressure {
    double cycles[PORT_TABLE_SIZE]; /* in each pass, for each of the machine's ports */
};

/* Starts zeroed, and can be used again, which saves its allocations. */
struct prediction {
    double cycles;                         /* of one pass */
    ARRAY(struct limit) limits;            /* the greatest first: that is the bottleneck */
    ARRAY(struct instruction_cost) costs;  /* for each instruction */
    assumption_list assumptions;           /* the body's, too */
    ARRAY(struct chain_link) chain;        /* the slowest that is carried from pass to pass */
    unsigned chain_passes;                 /* that it takes to come round */
    struct port_pressure pressure;         /* with the uops spread as evenly as they can be */
    ARRAY(struct port_pressure) pressures; /* each instruction's share */
    ARRAY(struct timeline_entry) timeline; /* by pass, then by instruction */
    struct workspace *workspace;
};

enum {
    LIMIT_NAME_SIZE = 48,
};

void machine_predict(const struct machine *machine, const struct loop_body *body,
                     enum detail detail, struct prediction *prediction);
/* The cycles that ports and slots need on an ideal core. A faster loop contradicts the machine. */
double machine_least_cycles(const struct machine *machine, const struct machine_form *const *forms,
                            size_t count, double other_slots);
/* "front end", "ports FP01", "loop-carried chain", "memory", "unit" or "scheduling". */
void limit_write_name(const struct machine *machine, const struct limit *limit,
                      char name[LIMIT_NAME_SIZE]);
void prediction_free(struct prediction *prediction);
