/* One instruction of someone's code: its form, and what the form leaves open. */
#pragma once

#include "isa/x86/form.h"

enum {
    ABSENT_REGISTER = 0xff,
};

/* What cores treat specially, whatever the operands. */
enum instruction_kind {
    KIND_ORDINARY,
    KIND_NO_OPERATION, /* whose operands mean nothing */
    KIND_STACK,        /* a push, a pop, a call or a return */
};

/* The explicit address. */
struct address_parts {
    uint8_t base, index; /* ABSENT_REGISTER if there is none; a gather's index is a vector */
    uint8_t scale;
    int64_t displacement; /* from the end of the instruction, if the shape has SHAPE_RIP */
};

struct decoded_instruction {
    struct form form;
    uint8_t size;
    enum instruction_kind kind;
    struct address_parts address;
    int64_t immediate; /* the first, extended as the instruction extends it */
    int8_t x87_pushes; /* negative for pops */
    int8_t stack_step; /* that a push or a pop adds to rsp */
};

/* False if `code` starts with no instruction. */
bool instruction_decode(struct decoded_instruction *instruction, struct bytes code);
