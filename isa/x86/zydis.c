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
