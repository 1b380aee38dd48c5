/* What a stretch of someone else's machine code uses, and where it refers to. */
#pragma once

#include "isa/x86/form.h"
#include "support/memory.h"

/* Starts zeroed. Sets of registers have a bit for each number. */
struct survey {
    uint32_t instructions;
    uint32_t gprs, bases; /* used in any way; as an address's base */
    uint32_t stepped;     /* counted up or down by a constant */
    uint32_t vector_indexes;
    uint32_t files; /* a bit for each enum register_file */
    uint16_t vector_bits;
    enum element element; /* the widest floating-point one, or integer if there is none */
    bool uses_evex, uses_memory, uses_fs, uses_gs;
    bool stores, locks, divides, counts_in_rcx;
    bool branches, returns;
    bool is_opaque;                    /* calls other code, or has bytes that do not decode */
    bool is_cut_short;                 /* ends within an instruction */
    bool ends_in_return, ends_in_jump; /* or in a trap; padding aside */
};

enum reference_kind {
    REFERENCE_CONDITIONAL,
    REFERENCE_JUMP,
    REFERENCE_CALL,
    REFERENCE_ADDRESS,
    REFERENCE_MEMORY,
};

/* An operand that is relative to the instruction pointer. Offsets are from the code's start. */
struct reference_site {
    enum reference_kind kind;
    size_t field, field_size;
    size_t end; /* of the instruction */
    int64_t target;
    size_t access_size;
};

typedef ARRAY(struct reference_site) reference_sites;

/* Adds what the code uses. */
void survey_add(struct survey *survey, struct bytes code);
/* Adds its relative operands, up to the first bytes that are no instruction. */
void survey_find_sites(struct bytes code, reference_sites *sites);
