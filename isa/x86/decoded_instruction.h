/* One instruction of someone's code: its form, and what the form leaves open. */
#pragma once

#include "isa/x86/form.h"

enum {
    NO_REGISTER = 0xff,
};

/* What it does to general registers, as far as addresses commonly depend on that. */
enum operation {
    OPERATION_OTHER,
    OPERATION_MOVE, /* with zeros above */
    OPERATION_MOVE_SIGNED,
    OPERATION_EXCHANGE,
    OPERATION_ADDRESS,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_INCREMENT,
    OPERATION_DECREMENT,
    OPERATION_NEGATE,
    OPERATION_NOT,
    OPERATION_AND,
    OPERATION_OR,
    OPERATION_XOR,
    OPERATION_SHIFT_LEFT,
    OPERATION_SHIFT_RIGHT,
    OPERATION_SHIFT_SIGNED,
    OPERATION_MULTIPLY,
    OPERATION_SIGN, /* fills a register with another's top bit */
    OPERATION_PUSH, /* calls too */
    OPERATION_POP,  /* returns too */
    OPERATION_LEAVE,
    OPERATION_STRING,
    OPERATION_NONE, /* a no-op, whose operands mean nothing */
};

enum segment {
    SEGMENT_FLAT,
    SEGMENT_FS,
    SEGMENT_GS,
};

/* The explicit address. */
struct address_parts {
    uint8_t base, index; /* NO_REGISTER if there is none; a gather's index is a vector */
    uint8_t scale;
    enum segment segment;
    bool is_narrow;       /* cut to 32 bits */
    int64_t displacement; /* from the end of the instruction, if the shape has SHAPE_RIP */
};

struct decoded_instruction {
    struct form form;
    uint8_t size;
    enum operation operation;
    struct address_parts address;
    int64_t immediate;      /* the first, extended as the instruction extends it */
    int8_t x87_pushes;      /* negative for pops */
    bool has_length_prefix; /* a prefix changes the size of its immediate */
};

/* False if `code` starts with no instruction. */
bool instruction_decode(struct decoded_instruction *instruction, struct bytes code);
