/* Since the microcode fix for Intel's JCC erratum, Skylake to Comet Lake keep a 32-byte block out
 * of their uop cache if a jump in it, or a fused pair, reaches the block's last byte. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    JUMP_BLOCK_SIZE = 32,
    LONGEST_NOP = 15,
};

/* How many bytes must come before a jump of that size at that address. At most `size`. */
static inline size_t jump_padding(uint64_t address, size_t size)
{
    size_t room = JUMP_BLOCK_SIZE - address % JUMP_BLOCK_SIZE;
    return size < room ? 0 : room;
}

/* Writes one instruction of 1 to LONGEST_NOP bytes that needs no port. */
static inline void jump_padding_write(uint8_t *at, size_t size)
{
    static const uint8_t nops[][8] = {{0x90},
                                      {0x66, 0x90},
                                      {0x0f, 0x1f, 0x00},
                                      {0x0f, 0x1f, 0x40},
                                      {0x0f, 0x1f, 0x44},
                                      {0x66, 0x0f, 0x1f, 0x44},
                                      {0x0f, 0x1f, 0x80},
                                      {0x0f, 0x1f, 0x84}};
    size_t prefixes = size > sizeof nops[0] ? size - sizeof nops[0] : 0;
    memset(at, 0x66, prefixes);
    memcpy(at + prefixes, nops[size - prefixes - 1], size - prefixes);
}
