#include "isa/x86/zydis.h"

bool zydis_decode(struct decoded *decoded, struct bytes code)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderContext context;
    ZydisDecodedInstruction *instruction = &decoded->instruction;
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeInstruction(&decoder, &context, code.data, code.size, instruction)))
        return false;
    return instruction->encoding != ZYDIS_INSTRUCTION_ENCODING_MVEX &&
           (instruction->operand_count == 0 ||
            ZYAN_SUCCESS(ZydisDecoderDecodeOperands(
                &decoder, &context, instruction, decoded->operands, instruction->operand_count)));
}

enum element zydis_element(const ZydisDecodedOperand *operand)
{
    switch (operand->element_type) {
    case ZYDIS_ELEMENT_TYPE_FLOAT16:
        return ELEMENT_HALF;
    case ZYDIS_ELEMENT_TYPE_FLOAT32:
        return ELEMENT_SINGLE;
    case ZYDIS_ELEMENT_TYPE_FLOAT64:
        return ELEMENT_DOUBLE;
    case ZYDIS_ELEMENT_TYPE_FLOAT80:
        return ELEMENT_EXTENDED;
    default:
        return ELEMENT_INTEGER;
    }
}
