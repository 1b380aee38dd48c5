/* Encodes a form with chosen operands. Zydis's own encoder picks the shortest encoding of what it
 * is asked for, which is often another form; this keeps the opcode and changes only operands. */
#pragma once

#include "isa/x86/form.h"

struct address {
    uint8_t shape; /* enum address_shape. With a base and no size, the displacement's shortest */
    uint8_t base, index; /* a scaled index is multiplied by 8 */
    int32_t displacement;
};

struct instruction {
    const struct form *form;
    uint8_t registers[FORM_MAX_OPERANDS]; /* by operand; for ah to bh, the whole register's */
    struct address address;
    int64_t immediate; /* for every immediate or relative operand */
};

void instruction_encode(const struct instruction *instruction, struct buffer *code);
/* The form with distinct registers and plain values, to show and to give to other tools. */
struct instruction instruction_example(const struct form *form);
