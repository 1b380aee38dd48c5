/* The few instructions that are added around a user's code. Their addresses are absolute, and
 * below 2 GiB. */
#pragma once

#include "support/buffer.h"

enum glue {
    GLUE_OR = 0x0b,
    GLUE_COMPARE = 0x3b,
    GLUE_STORE = 0x89,
    GLUE_LOAD = 0x8b,
};

/* Between a register, or its low `bytes`, and memory. */
void glue_access(struct buffer *code, enum glue glue, int gpr, uint64_t address, unsigned bytes);
/* Loads the word of a table that rax counts to. */
void glue_load_entry(struct buffer *code, int gpr, uint64_t table);
/* Moves one of the first eight vector registers. */
void glue_move_vector(struct buffer *code, bool stores, unsigned number, unsigned bytes,
                      bool is_avx, uint64_t address);
/* Leaves the flags alone. */
void glue_add(struct buffer *code, int gpr, int32_t distance);
/* Unlike a move, this waits for the register. */
void glue_clear(struct buffer *code, int gpr);
/* `bytes` is 4 or 8. */
void glue_add_to_memory(struct buffer *code, uint64_t address, unsigned bytes, int32_t distance);
/* Returns how many instructions it took. */
unsigned glue_store_number(struct buffer *code, uint64_t address, unsigned bytes, uint64_t number);
