/* An instruction form: one mnemonic with one kind of operand in each place, described well enough
 * to encode it with any registers and to know what it reads and writes. */
#pragma once

#include "support/buffer.h"

#include <stdbool.h>

enum {
    FORM_MAX_OPERANDS = 10,
    FORM_NAME_SIZE = 72,
    OPERAND_NAME_SIZE = 24,
    INSTRUCTION_MAX_SIZE = 15,
};

enum register_file {
    FILE_GPR,
    FILE_VECTOR,
    FILE_MASK,
    FILE_MMX,
    FILE_X87,
    FILE_TILE,
    FILE_OTHER, /* segment, control, bound, ... */
    FILE_COUNT,
};

enum gpr {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    GPR_COUNT,
};

enum flag {
    FLAG_CF = 1 << 0,
    FLAG_PF = 1 << 2,
    FLAG_AF = 1 << 4,
    FLAG_ZF = 1 << 6,
    FLAG_SF = 1 << 7,
    FLAG_OF = 1 << 11,
    FLAGS_ARITHMETIC = FLAG_CF | FLAG_PF | FLAG_AF | FLAG_ZF | FLAG_SF | FLAG_OF,
};

enum operand_kind {
    OPERAND_REGISTER,
    OPERAND_MEMORY,
    OPERAND_ADDRESS, /* computed and not accessed, as in lea */
    OPERAND_IMMEDIATE,
    OPERAND_RELATIVE,
};

/* Where the encoding holds an operand. */
enum operand_field {
    FIELD_FIXED, /* nowhere: the opcode implies it */
    FIELD_REG,
    FIELD_RM,
    FIELD_VVVV,
    FIELD_OPCODE,
    FIELD_IS4,
    FIELD_MASK,
    FIELD_IMMEDIATE,
    FIELD_ABSOLUTE, /* a 64-bit address */
};

enum element {
    ELEMENT_INTEGER,
    ELEMENT_HALF,
    ELEMENT_SINGLE,
    ELEMENT_DOUBLE,
    ELEMENT_EXTENDED,
};

struct operand {
    enum operand_kind kind;
    enum operand_field field;
    enum register_file file;
    enum element element;
    uint16_t bits;          /* accessed */
    uint16_t register_bits; /* of the named register: 8 for al, 256 for ymm0 */
    uint8_t number;         /* of the register, or of the base register, in the decoded bytes */
    uint8_t position;       /* from 1 among the operands in the form's name; 0 if not there */
    bool is_high_byte;
    bool reads; /* also when it writes only part of a register, or only sometimes */
    bool writes;
    const char *name; /* of a fixed register */
};

/* The parts of an explicit address. */
enum address_shape {
    SHAPE_BASE = 1 << 0,
    SHAPE_INDEX = 1 << 1,
    SHAPE_SCALE = 1 << 2,
    SHAPE_DISP8 = 1 << 3,
    SHAPE_DISP32 = 1 << 4,
    SHAPE_RIP = 1 << 5,
};

enum encoding_scheme {
    SCHEME_LEGACY,
    SCHEME_3DNOW,
    SCHEME_VEX,
    SCHEME_XOP,
    SCHEME_EVEX,
};

/* The bits of an encoding that do not depend on the operands chosen. */
struct opcode {
    enum encoding_scheme scheme;
    uint8_t prefixes[4], prefix_count;
    uint8_t map, byte;
    uint8_t w, length, pp, zeroing, b;
    bool has_modrm;
    uint8_t modrm;
    uint8_t disp8_scale; /* EVEX multiplies a one-byte displacement by this */
};

enum branch {
    BRANCH_NONE,
    BRANCH_CONDITIONAL,
    BRANCH_JUMP,
    BRANCH_CALL,
    BRANCH_RETURN,
};

struct form {
    char name[FORM_NAME_SIZE];
    const char *mnemonic, *isa, *category;
    struct opcode opcode;
    struct operand operands[FORM_MAX_OPERANDS];
    uint8_t operand_count;
    uint8_t shape;              /* enum address_shape */
    uint16_t vector_index_bits; /* the index register of a gather or scatter, else 0 */
    uint16_t vector_bits;       /* the widest vector register */
    uint8_t operand_bits;
    uint16_t flags_read;     /* these three hold arithmetic flags only */
    uint16_t flags_computed; /* from the inputs */
    uint16_t flags_written;  /* computed, set, cleared or left undefined */
    enum branch branch;
    bool is_far, is_taken, is_repeated, is_locked, is_privileged;
};

/* Describes the instruction that `code` starts with. Returns its length, or 0 if there is none. */
size_t form_decode(struct form *form, struct bytes code);
/* The memory or address operand that ModRM or an absolute address encodes, or NULL. */
const struct operand *form_explicit_address(const struct form *form);
/* With a prefix, or as xchg does without one. */
bool form_locks_memory(const struct form *form);
/* The widest vector that it works on, which may be in memory alone. */
uint16_t form_widest_vector(const struct form *form);
bool form_uses_file(const struct form *form, enum register_file file);
bool form_has_immediate(const struct form *form);
bool operand_is_gpr(const struct operand *operand);
bool operand_is_encoded_register(const struct operand *operand);
/* Whether both are parts of one register that the opcode implies, such as al and ax. */
bool operands_share_fixed_register(const struct operand *left, const struct operand *right);
/* As results and rules name it: op2, mask, rax, mem[rsi]. */
void operand_write_name(const struct operand *operand, char name[OPERAND_NAME_SIZE]);
const char *gpr_name(unsigned number);
