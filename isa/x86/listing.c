#include "isa/x86/listing.h"

#include "isa/x86/zydis.h"

#include <capstone.h>
#include <pthread.h>
#include <string.h>

/* The caller frees the result with cs_free. NULL if Capstone does not know the instruction. */
static cs_insn *capstone_decode(struct bytes code, uint64_t address)
{
    /* One handle for every thread: workers come and go, and each would leave its own behind. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static csh handle;
    cs_insn *instruction = NULL;
    pthread_mutex_lock(&lock);
    bool is_known = (handle || cs_open(CS_ARCH_X86, CS_MODE_64, &handle) == CS_ERR_OK) &&
                    cs_disasm(handle, code.data, code.size, address, 1, &instruction) > 0;
    pthread_mutex_unlock(&lock);
    return is_known ? instruction : NULL;
}

static bool capstone_agrees(const cs_insn *theirs, const struct decoded *ours)
{
    if (theirs->size != ours->instruction.length)
        return false;
    for (size_t i = 0; i < ours->instruction.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &ours->operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
            operand->encoding == ZYDIS_OPERAND_ENCODING_NONE ||
            operand->reg.value == ZYDIS_REGISTER_K0 ||
            ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_X87 ||
            ours->instruction.mnemonic == ZYDIS_MNEMONIC_NOP)
            continue;
        if (!strstr(theirs->op_str, ZydisRegisterGetString(operand->reg.value)))
            return false;
    }
    return true;
}

static void append_with_zydis(struct buffer *text, const struct decoded *decoded, uint64_t address)
{
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE);
    char line[256] = "";
    ZydisFormatterFormatInstruction(&formatter, &decoded->instruction, decoded->operands,
                                    decoded->instruction.operand_count_visible, line, sizeof line,
                                    address, NULL);
    buffer_append_text(text, line);
}

/* Capstone's text is LLVM's dialect, which assemblers accept. Its EVEX decoder is incomplete and
 * scales some displacements wrongly, so Zydis lists those. */
size_t listing_append_instruction(struct buffer *text, struct bytes code, uint64_t address)
{
    struct decoded decoded;
    if (!zydis_decode(&decoded, code)) {
        buffer_printf(text, ".byte 0x%02x", code.size > 0 ? code.data[0] : 0);
        return 1;
    }
    cs_insn *instruction = decoded.instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX
                               ? NULL
                               : capstone_decode(code, address);
    if (instruction && capstone_agrees(instruction, &decoded))
        buffer_printf(text, "%s%s%s", instruction->mnemonic, instruction->op_str[0] ? " " : "",
                      instruction->op_str);
    else
        append_with_zydis(text, &decoded, address);
    if (instruction)
        cs_free(instruction, 1);
    return decoded.instruction.length;
}

const char *listing_cross_check(struct bytes instruction)
{
    cs_insn *theirs = capstone_decode(instruction, 0);
    if (!theirs)
        return "unknown";
    struct decoded ours;
    bool agrees = zydis_decode(&ours, instruction) && capstone_agrees(theirs, &ours);
    cs_free(theirs, 1);
    return agrees ? "agrees" : "differs";
}
