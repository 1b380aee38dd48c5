/* Follows one instruction at a time in software. Integers are exact. Of all else only the origins
 * are followed, and the bits are a guess. */
#pragma once

#include "isa/x86/operation.h"
#include "planner/user/x86/rehearsal/scratch.h"

/* Why the real instruction would not go on, or would leave the memory that is meant for it. */
enum mishap {
    MISHAP_NONE,
    MISHAP_FAULT,
    MISHAP_OVERRUN, /* of a buffer that the user asked for */
};

struct registers {
    struct datum gprs[GPR_COUNT], vectors[STATE_VECTOR_COUNT], masks[8];
    struct datum flags, carry; /* the carry flag often outlives the others */
};

/* A bit for each general register, and for each vector register. */
struct register_set {
    uint32_t gprs, vectors;
};

/* The instruction that last set the flags. */
struct comparison {
    int64_t difference; /* its result */
    uint64_t left, right;
};

struct emulator {
    struct scratch *scratch;
    struct registers registers;
    uint64_t rip, fs_base, gs_base;
    struct comparison comparison;
    struct register_set written;
    /* What was read before any write: */
    uint32_t first_read_gprs;
    bool reads_carried_flags; /* by a branch */
    uint16_t written_flags;
    uint16_t first_read_bytes[STATE_VECTOR_COUNT];
    struct origins critical; /* of addresses and divisors */
    uint64_t reach;          /* the farthest that an address has been from its pointer */
    bool insists;            /* on taming an input, rather than give up */
    /* Of the last step: */
    enum mishap mishap;
    int overrun_register;
    uint64_t load, store;
    bool is_exact;
};

/* An instruction at its address. */
struct cue {
    struct operation operation;
    uint64_t address;
    int origin;          /* of what it loads */
    uint32_t executions; /* so far */
};

/* What a conditional instruction would find: the bits are 0 or 1. */
struct datum emulator_condition(const struct emulator *emulator, const struct operation *operation);
/* Whether the flags meet a jcc's condition code. */
bool emulator_holds(const struct emulator *emulator, unsigned condition);
/* A conditional branch goes where `is_taken` says. */
void emulator_step(struct emulator *emulator, const struct cue *cue, bool is_taken);
