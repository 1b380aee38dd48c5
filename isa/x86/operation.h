/* What an instruction does with its values, for following code without running it. */
#pragma once

#include "isa/x86/form.h"

/* Kindred actions stand together. */
enum action {
    ACTION_OTHER, /* its results depend on all that it reads, in a way that is not described */
    ACTION_NOTHING,
    ACTION_TRAP, /* never goes on, like ud2 or bytes that are no instruction */
    ACTION_MOVE,
    ACTION_MOVE_SIGNED,
    ACTION_SIGN_FILL, /* cdq and its kin */
    ACTION_CLEAR,     /* a register less itself */
    ACTION_EXCHANGE,
    ACTION_ADDRESS,
    ACTION_SELECT,
    ACTION_SET,
    ACTION_PUSH,
    ACTION_POP,
    ACTION_LEAVE,
    ACTION_STRING,
    ACTION_MULTIPLY_WIDE,
    ACTION_DIVIDE,
    ACTION_JUMP,
    ACTION_BRANCH,
    ACTION_CALL,
    ACTION_RETURN,
    /* From here on, the result is a function of the last two inputs, or of the only one. */
    ACTION_ADD,
    ACTION_ADD_CARRY,
    ACTION_SUBTRACT,
    ACTION_SUBTRACT_BORROW,
    ACTION_INCREMENT,
    ACTION_DECREMENT,
    ACTION_NEGATE,
    ACTION_MULTIPLY,
    ACTION_AND,
    ACTION_AND_NOT,
    ACTION_OR,
    ACTION_XOR,
    ACTION_NOT,
    ACTION_SHIFT_LEFT,
    ACTION_SHIFT_RIGHT,
    ACTION_SHIFT_SIGNED,
    ACTION_ROTATE_LEFT,
    ACTION_ROTATE_RIGHT,
    ACTION_TEST_BIT,
    ACTION_CLEAR_LOWEST,
    ACTION_COUNT_BITS,
    ACTION_COUNT_TRAILING,
    ACTION_COUNT_LEADING,
    ACTION_FIND_LOWEST,
    ACTION_FIND_HIGHEST,
    ACTION_SWAP_BYTES,
};

enum place_kind {
    PLACE_GPR,
    PLACE_VECTOR,
    PLACE_MASK,
    PLACE_MEMORY,
    PLACE_NUMBER,
};

enum {
    NO_REGISTER = -1,
    OPERATION_MAX_PLACES = 6,
    /* Conditions are the low four bits of a jcc's opcode, or this for `loop` and `jrcxz`. */
    CONDITION_ON_RCX = 16,
};

struct place {
    enum place_kind kind;
    enum element element;
    uint16_t bytes;
    int8_t number; /* of the register, or of the address's base */
    int8_t index;
    uint8_t scale;
    uint8_t index_lane; /* the bytes in each lane of a vector index, or 0 */
    bool reads, writes, is_high_byte, in_fs, in_gs;
    int64_t value; /* the number, or the displacement, which includes rip */
};

struct operation {
    enum action action;
    uint8_t size, condition, place_count;
    uint8_t alignment; /* that its memory operand must have, or 0 */
    bool loads, is_signed, is_repeated, is_x87, has_short_address;
    bool is_pure_move;  /* of vectors: its element says nothing of the data */
    bool gathers_signs; /* of a vector's lanes */
    uint16_t flags_read, flags_written;
    uint64_t target;                           /* of a direct branch, or 0 */
    struct place places[OPERATION_MAX_PLACES]; /* in Intel's order; then the implied ones */
};

/* `address` is that of the code. Bytes that are no instruction become a trap of one byte. */
void operation_decode(struct operation *operation, struct bytes code, uint64_t address);
