#include "isa/x86/decoded_instruction.h"

#include "isa/x86/zydis.h"
#include "support/text.h"

#include <string.h>

static const uint8_t operations[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    [ZYDIS_MNEMONIC_MOV] = OPERATION_MOVE,          [ZYDIS_MNEMONIC_MOVZX] = OPERATION_MOVE,
    [ZYDIS_MNEMONIC_MOVSX] = OPERATION_MOVE_SIGNED, [ZYDIS_MNEMONIC_MOVSXD] = OPERATION_MOVE_SIGNED,
    [ZYDIS_MNEMONIC_CDQE] = OPERATION_MOVE_SIGNED,  [ZYDIS_MNEMONIC_CWDE] = OPERATION_MOVE_SIGNED,
    [ZYDIS_MNEMONIC_XCHG] = OPERATION_EXCHANGE,     [ZYDIS_MNEMONIC_LEA] = OPERATION_ADDRESS,
    [ZYDIS_MNEMONIC_ADD] = OPERATION_ADD,           [ZYDIS_MNEMONIC_SUB] = OPERATION_SUBTRACT,
    [ZYDIS_MNEMONIC_INC] = OPERATION_INCREMENT,     [ZYDIS_MNEMONIC_DEC] = OPERATION_DECREMENT,
    [ZYDIS_MNEMONIC_NEG] = OPERATION_NEGATE,        [ZYDIS_MNEMONIC_NOT] = OPERATION_NOT,
    [ZYDIS_MNEMONIC_AND] = OPERATION_AND,           [ZYDIS_MNEMONIC_OR] = OPERATION_OR,
    [ZYDIS_MNEMONIC_XOR] = OPERATION_XOR,           [ZYDIS_MNEMONIC_SHL] = OPERATION_SHIFT_LEFT,
    [ZYDIS_MNEMONIC_SHLX] = OPERATION_SHIFT_LEFT,   [ZYDIS_MNEMONIC_SHR] = OPERATION_SHIFT_RIGHT,
    [ZYDIS_MNEMONIC_SHRX] = OPERATION_SHIFT_RIGHT,  [ZYDIS_MNEMONIC_SAR] = OPERATION_SHIFT_SIGNED,
    [ZYDIS_MNEMONIC_SARX] = OPERATION_SHIFT_SIGNED, [ZYDIS_MNEMONIC_IMUL] = OPERATION_MULTIPLY,
    [ZYDIS_MNEMONIC_CDQ] = OPERATION_SIGN,          [ZYDIS_MNEMONIC_CQO] = OPERATION_SIGN,
    [ZYDIS_MNEMONIC_PUSH] = OPERATION_PUSH,         [ZYDIS_MNEMONIC_CALL] = OPERATION_PUSH,
    [ZYDIS_MNEMONIC_POP] = OPERATION_POP,           [ZYDIS_MNEMONIC_RET] = OPERATION_POP,
    [ZYDIS_MNEMONIC_LEAVE] = OPERATION_LEAVE,       [ZYDIS_MNEMONIC_NOP] = OPERATION_NONE,
};

static int8_t x87_pushes_of(const ZydisDecodedInstruction *instruction, const char *mnemonic)
{
    if (instruction->meta.category != ZYDIS_CATEGORY_X87_ALU)
        return 0;
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_FLDCW:
    case ZYDIS_MNEMONIC_FLDENV:
    case ZYDIS_MNEMONIC_FNOP:
        return 0;
    case ZYDIS_MNEMONIC_FILD:
    case ZYDIS_MNEMONIC_FBLD:
    case ZYDIS_MNEMONIC_FPTAN:
    case ZYDIS_MNEMONIC_FSINCOS:
    case ZYDIS_MNEMONIC_FXTRACT:
    case ZYDIS_MNEMONIC_FDECSTP:
        return 1;
    case ZYDIS_MNEMONIC_FPATAN:
    case ZYDIS_MNEMONIC_FYL2X:
    case ZYDIS_MNEMONIC_FYL2XP1:
        return -1;
    case ZYDIS_MNEMONIC_FCOMPP:
    case ZYDIS_MNEMONIC_FUCOMPP:
        return -2;
    default:
        return (int8_t)(text_starts_with(mnemonic, "fld") - (strchr(mnemonic, 0)[-1] == 'p'));
    }
}

static uint8_t address_register(ZydisRegister name)
{
    return name == ZYDIS_REGISTER_NONE || ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_IP
               ? (uint8_t)NO_REGISTER
               : (uint8_t)ZydisRegisterGetId(name);
}

static struct address_parts address_of(const struct decoded *decoded,
                                       const ZydisDecodedOperandMem *memory)
{
    return (struct address_parts){.base = address_register(memory->base),
                                  .index = address_register(memory->index),
                                  .scale = memory->scale,
                                  .segment = memory->segment == ZYDIS_REGISTER_FS   ? SEGMENT_FS
                                             : memory->segment == ZYDIS_REGISTER_GS ? SEGMENT_GS
                                                                                    : SEGMENT_FLAT,
                                  .is_narrow = decoded->instruction.address_width == 32,
                                  .displacement = memory->disp.value};
}

bool instruction_decode(struct decoded_instruction *instruction, struct bytes code)
{
    struct decoded decoded;
    if (!zydis_decode(&decoded, code))
        return false;
    const ZydisDecodedInstruction *whole = &decoded.instruction;
    form_describe(&instruction->form, &decoded, code);
    instruction->size = whole->length;
    instruction->operation = whole->meta.category == ZYDIS_CATEGORY_STRINGOP
                                 ? OPERATION_STRING
                                 : operations[whole->mnemonic];
    instruction->address = (struct address_parts){NO_REGISTER, NO_REGISTER};
    instruction->immediate = 0;
    instruction->x87_pushes = x87_pushes_of(whole, instruction->form.mnemonic);
    instruction->has_length_prefix =
        whole->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE && whole->raw.imm[0].size == 16;
    for (size_t i = whole->operand_count_visible; i-- > 0;) {
        const ZydisDecodedOperand *operand = &decoded.operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            instruction->address = address_of(&decoded, &operand->mem);
        else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
            instruction->immediate = operand->imm.value.s;
    }
    return true;
}
