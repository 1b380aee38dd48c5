/* One pass of a loop as the predictor takes it: free of any ISA, with numbers for registers. */
#pragma once

#include "machine/form.h"

enum {
    LOOP_REGISTERS = 128,
    INSTRUCTION_MAX_INPUTS = 10,
    INSTRUCTION_MAX_OUTPUTS = 8,
    ASSUMPTION_SIZE = 160,
    WHOLE_LOOP = -1,
};

enum input_role {
    INPUT_VALUE,
    INPUT_ADDRESS, /* of a load or a store */
    INPUT_OLD,     /* what an output held before, which only a false dependency waits for */
};

/* Kinds of vector unit, between which a value may lose time. */
enum domain {
    DOMAIN_NONE,
    DOMAIN_INTEGER,
    DOMAIN_INTEGER_MULTIPLY,
    DOMAIN_SHUFFLE,
    DOMAIN_LOGIC,
    DOMAIN_FLOAT_ADD,
    DOMAIN_FLOAT_MULTIPLY,
};

struct register_use {
    uint8_t number;
    uint8_t role; /* enum input_role */
    struct end_name end;
};

struct access {
    uint32_t size;    /* 0 if there is none */
    uint64_t address; /* in one pass of the steady state, the same for all; 0 if unknown */
    int64_t stride;   /* from each pass to the next */
    bool is_erratic;  /* it has no stride, so it meets only equal addresses in its own pass */
    bool is_indexed;  /* some address units take no such store */
    /* Equal for accesses that spell their address alike, which a core can match before it knows
     * the address; 0 if it can never do so. */
    uint64_t spelling;
    double extra_latency;             /* of its addressing mode, beyond that of the form */
    struct end_name end, address_end; /* of the content, and of any register of the address */
};

struct loop_instruction {
    const struct machine_form *form; /* NULL if it was not measured */
    struct access load, store;
    double largeness; /* of a division's operands, from 0 for the class small to 1 for large */
    double transfer_cycles; /* for which it holds the one way into the vector registers */
    double extra_slots;     /* beyond its form's */
    uint64_t address;       /* of its code */
    uint32_t size;
    uint32_t ended_run; /* of a branch that changes its way: the taken branches since it last did */
    enum data_class data;
    enum domain domain;
    struct register_use inputs[INSTRUCTION_MAX_INPUTS], outputs[INSTRUCTION_MAX_OUTPUTS];
    uint8_t input_count, output_count;
    /* A register that a uop of the core's own must bring up to date first. */
    uint8_t synchronised;
    bool synchronises;
    uint8_t constants;    /* that each need an entry where the front end fetches from, if any do */
    bool is_idiom;        /* it has no inputs, though its form has */
    bool is_fused;        /* into the next, with which it shares a slot and a uop */
    bool writes_register; /* and not only flags */
    bool is_vector;       /* it waits in the vector scheduler */
    bool keeps_renaming;  /* memory renaming follows what it does to an address register */
    bool had_partner;     /* its throughput was measured together with another instruction */
    bool is_update;       /* it stores what it has loaded and changed */
    bool is_taken;        /* a branch */
};

enum assumption_kind {
    ASSUMED_FORM,   /* the instruction was not measured at all */
    ASSUMED_FIGURE, /* one of its figures was not, or did not settle */
    ASSUMED_FACT,   /* the sweep lacks a core fact */
    ASSUMED_BRANCH, /* a direction */
    ASSUMED_DATA,   /* values or addresses, or something that makes no difference */
};

struct assumption {
    enum assumption_kind kind;
    int instruction; /* or WHOLE_LOOP */
    char text[ASSUMPTION_SIZE];
    bool is_about_rates; /* and not about latencies, so it is harmless beside a long chain */
};

typedef ARRAY(struct assumption) assumption_list;

struct loop_body {
    const struct loop_instruction *instructions; /* in the order in which they run */
    size_t count;
    double other_slots; /* instructions that take a dispatch slot and nothing else */
    bool is_unordered;  /* they share no register or address, and each pass has another order */
    const char *(*register_name)(unsigned number);
    const assumption_list *assumptions; /* made in reading the code; or NULL */
};

/* Adds it unless the list has the same text. Returns the list's own. */
struct assumption *assumption_add(assumption_list *list, enum assumption_kind kind, int instruction,
                                  const char *format, ...) __attribute__((format(printf, 4, 5)));
