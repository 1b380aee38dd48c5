/* The registers and memory that an x86 instruction reads and writes, in the predictor's terms. */
#pragma once

#include "isa/x86/decoded_instruction.h"
#include "machine/loop.h"

/* General registers come first, by their own numbers. */
enum {
    FIRST_VECTOR = GPR_COUNT,
    FIRST_MASK = FIRST_VECTOR + 32,
    FIRST_X87 = FIRST_MASK + 8,
    FIRST_MMX = FIRST_X87 + 8,
    FIRST_TILE = FIRST_MMX + 8,
    CARRY_FLAG = FIRST_TILE + 8, /* cores rename it apart from the others */
    OTHER_FLAGS,
};

struct operand_context {
    unsigned x87_top;
    bool has_stack_engine; /* which spares pushes and pops the wait for each other's rsp */
};

/* Fills in the inputs, the outputs, and of the accesses all but their addresses. The instruction's
 * form must be set. */
void operands_translate(const struct decoded_instruction *decoded, struct operand_context *context,
                        struct loop_instruction *instruction);
const char *operands_register_name(unsigned number);
