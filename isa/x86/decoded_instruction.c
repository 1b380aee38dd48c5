#include "isa/x86/decoded_instruction.h"

#include "isa/x86/zydis.h"
#include "support/text.h"

#include <string.h>

static enum instruction_kind kind_of(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->meta.category) {
    case ZYDIS_CATEGORY_PUSH:
    case ZYDIS_CATEGORY_POP:
    case ZYDIS_CATEGORY_CALL:
    case ZYDIS_CATEGORY_RET:
        return KIND_STACK;
    default:
        return instruction->mnemonic == ZYDIS_MNEMONIC_NOP ? KIND_NO_OPERATION : KIND_ORDINARY;
    }
}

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
               ? (uint8_t)ABSENT_REGISTER
               : (uint8_t)ZydisRegisterGetId(name);
}

static struct address_parts address_of(const ZydisDecodedOperandMem *memory)
{
    return (struct address_parts){address_register(memory->base), address_register(memory->index),
                                  memory->scale, memory->disp.value};
}

bool instruction_decode(struct decoded_instruction *instruction, struct bytes code)
{
    struct decoded decoded;
    if (!zydis_decode(&decoded, code))
        return false;
    const ZydisDecodedInstruction *whole = &decoded.instruction;
    form_describe(&instruction->form, &decoded, code);
    instruction->size = whole->length;
    instruction->kind = kind_of(whole);
    instruction->address = (struct address_parts){ABSENT_REGISTER, ABSENT_REGISTER};
    instruction->immediate = 0;
    instruction->x87_pushes = x87_pushes_of(whole, instruction->form.mnemonic);
    bool pushes =
        whole->meta.category == ZYDIS_CATEGORY_PUSH || whole->meta.category == ZYDIS_CATEGORY_CALL;
    instruction->stack_step =
        (int8_t)(instruction->kind != KIND_STACK ? 0
                                                 : (pushes ? -1 : 1) * whole->operand_width / 8);
    for (size_t i = whole->operand_count_visible; i-- > 0;) {
        const ZydisDecodedOperand *operand = &decoded.operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            instruction->address = address_of(&operand->mem);
        else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
            instruction->immediate = operand->imm.value.s;
    }
    return true;
}
