#include "planner/user/x86/glue.h"

#include <sys/param.h>

enum {
    ABSOLUTE = 0x25, /* a SIB byte with no register */
    RAX_TIMES_EIGHT = 0xc5,
};

static void append_word(struct buffer *code, uint64_t value)
{
    uint32_t word = (uint32_t)value;
    buffer_append(code, &word, sizeof word);
}

static void append_operands(struct buffer *code, unsigned reg, uint8_t sib, uint64_t address)
{
    buffer_append(code, (const uint8_t[]){(uint8_t)((reg & 7) << 3 | 4), sib}, 2);
    append_word(code, address);
}

static void append_opcode(struct buffer *code, unsigned opcode, int gpr, unsigned bytes)
{
    if (bytes == 2)
        buffer_append_byte(code, 0x66);
    buffer_append_byte(code, (uint8_t)((bytes == 8 ? 0x48 : 0x40) | gpr >> 3 << 2));
    buffer_append_byte(code, (uint8_t)(bytes == 1 ? opcode - 1 : opcode));
}

void glue_access(struct buffer *code, enum glue glue, int gpr, uint64_t address, unsigned bytes)
{
    append_opcode(code, glue, gpr, bytes);
    append_operands(code, (unsigned)gpr, ABSOLUTE, address);
}

void glue_load_entry(struct buffer *code, int gpr, uint64_t table)
{
    append_opcode(code, GLUE_LOAD, gpr, 8);
    append_operands(code, (unsigned)gpr, RAX_TIMES_EIGHT, table);
}

void glue_move_vector(struct buffer *code, bool stores, unsigned number, unsigned bytes,
                      bool is_avx, uint64_t address)
{
    const uint8_t movups = 0x10;
    if (bytes > 32)
        buffer_append(code, (const uint8_t[]){0x62, 0xf1, 0x7c, 0x48}, 4);
    else if (is_avx || bytes > 16)
        buffer_append(code, (const uint8_t[]){0xc5, bytes > 16 ? 0xfc : 0xf8}, 2);
    else
        buffer_append_byte(code, 0x0f);
    buffer_append_byte(code, (uint8_t)(movups + stores));
    append_operands(code, number, ABSOLUTE, address);
}

void glue_add(struct buffer *code, int gpr, int32_t distance)
{
    const uint8_t lea[] = {gpr >= 8 ? 0x4d : 0x48, 0x8d, (uint8_t)(0x84 | (gpr & 7) << 3),
                           (uint8_t)(0x20 | (gpr & 7))};
    buffer_append(code, lea, sizeof lea);
    append_word(code, (uint64_t)distance);
}

void glue_clear(struct buffer *code, int gpr)
{
    const uint8_t and_zero[] = {gpr >= 8 ? 0x49 : 0x48, 0x83, (uint8_t)(0xe0 | (gpr & 7)), 0};
    buffer_append(code, and_zero, sizeof and_zero);
}

void glue_add_to_memory(struct buffer *code, uint64_t address, unsigned bytes, int32_t distance)
{
    append_opcode(code, 0x81, 0, bytes);
    append_operands(code, 0, ABSOLUTE, address);
    append_word(code, (uint64_t)distance);
}

unsigned glue_store_number(struct buffer *code, uint64_t address, unsigned bytes, uint64_t number)
{
    if (bytes == 8 && (int64_t)number != (int32_t)number)
        return glue_store_number(code, address, 4, number) +
               glue_store_number(code, address + 4, 4, number >> 32);
    append_opcode(code, 0xc7, 0, bytes);
    append_operands(code, 0, ABSOLUTE, address);
    buffer_append(code, &number, MIN(bytes, 4));
    return 1;
}
