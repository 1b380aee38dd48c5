/* The bits that operands start from. */
#pragma once

#include "isa/x86/state.h"
#include "planner/x86/rules.h"

/* As wide as the widest register. Narrower ones take its low bytes. */
struct pattern {
    uint8_t bytes[STATE_VECTOR_BYTES];
};

struct operand_value {
    struct pattern pattern;
    bool is_pinned;  /* timing or safety depends on it, so snippets must keep it */
    bool is_address; /* to be replaced by that of valid memory */
};

/* `lane_bits` is a power of two up to 64. */
struct pattern pattern_of_integer(uint64_t value, unsigned lane_bits);
struct pattern pattern_of_float(long double value, enum element element);
struct pattern pattern_of_subnormal(enum element element);
/* 0, 1, 2, ... */
struct pattern pattern_of_lane_numbers(unsigned lane_bits);
uint64_t pattern_low_word(const struct pattern *pattern);

/* What a class such as `imm=1` or `cl=0` gives the operand that it names. NULL for any other. */
const char *class_value(const char *data, const char *name);
/* By the rules for the class `data`. `changes` says that the snippet will overwrite it. */
struct operand_value operand_value(const struct subject *subject, const struct operand *operand,
                                   const char *data, bool changes);
