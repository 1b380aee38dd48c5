/* What the integer instructions compute. */
#pragma once

#include "isa/x86/operation.h"

struct computed {
    uint64_t bits;
    uint16_t flags;
};

/* For the actions from ACTION_ADD on. One with a single input takes it from `right`. */
struct computed arithmetic_compute(enum action action, uint64_t left, uint64_t right,
                                   unsigned bytes, uint16_t flags);
/* `condition` is the low four bits of a jcc's opcode. */
bool arithmetic_holds(unsigned condition, uint16_t flags);
/* Both work on a number of twice `bytes`, in two halves. Division leaves the remainder in `high`,
 * and fails where the instruction would fault. */
void arithmetic_multiply(uint64_t *high, uint64_t *low, uint64_t factor, unsigned bytes,
                         bool is_signed);
bool arithmetic_divide(uint64_t *high, uint64_t *low, uint64_t divisor, unsigned bytes,
                       bool is_signed);
