#include "isa/x86/survey.h"

#include "isa/x86/zydis.h"

#include <string.h>
#include <sys/param.h>

static uint32_t gpr_bit(ZydisRegister name)
{
    name = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_GPR64 ? 1U << ZydisRegisterGetId(name) : 0;
}

static void add_address(struct survey *survey, const ZydisDecodedOperandMem *address)
{
    survey->gprs |= gpr_bit(address->base) | gpr_bit(address->index);
    if (address->type == ZYDIS_MEMOP_TYPE_VSIB)
        survey->vector_indexes |= 1U << ZydisRegisterGetId(address->index);
    if (address->type == ZYDIS_MEMOP_TYPE_AGEN)
        return;
    survey->bases |= gpr_bit(address->base);
    survey->uses_memory = true;
    survey->uses_fs |= address->segment == ZYDIS_REGISTER_FS;
    survey->uses_gs |= address->segment == ZYDIS_REGISTER_GS;
}

static void add_form(struct survey *survey, const struct form *form)
{
    for (size_t i = 0; i < form->operand_count; i++) {
        const struct operand *operand = &form->operands[i];
        if (operand->kind == OPERAND_REGISTER)
            survey->files |= 1U << operand->file;
        if (operand->file == FILE_VECTOR && operand->element != ELEMENT_EXTENDED)
            survey->element = MAX(survey->element, operand->element);
        survey->stores |= operand->kind == OPERAND_MEMORY && operand->writes;
    }
    survey->vector_bits = MAX(survey->vector_bits, form_widest_vector(form));
    survey->uses_evex |= form->opcode.scheme == SCHEME_EVEX || form_uses_file(form, FILE_MASK);
    survey->locks |= form_locks_memory(form);
    survey->counts_in_rcx |= form->is_repeated;
    survey->branches |= form->branch != BRANCH_NONE;
    survey->returns |= form->branch == BRANCH_RETURN;
    survey->is_opaque |= form->branch == BRANCH_CALL;
    survey->ends_in_return = form->branch == BRANCH_RETURN;
    survey->ends_in_jump = form->branch == BRANCH_JUMP;
}

static void add_sites(reference_sites *sites, const struct decoded *decoded, size_t start)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    for (size_t i = 0; i < instruction->operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        struct reference_site site = {.end = start + instruction->length};
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP) {
            site.kind =
                operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ? REFERENCE_ADDRESS : REFERENCE_MEMORY;
            site.field = start + instruction->raw.disp.offset;
            site.field_size = sizeof(int32_t);
            site.target = (int64_t)site.end + operand->mem.disp.value;
            site.access_size = operand->size / 8U;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative) {
            site.kind = instruction->mnemonic == ZYDIS_MNEMONIC_CALL  ? REFERENCE_CALL
                        : instruction->mnemonic == ZYDIS_MNEMONIC_JMP ? REFERENCE_JUMP
                                                                      : REFERENCE_CONDITIONAL;
            site.field = start + instruction->raw.imm[0].offset;
            site.field_size = instruction->raw.imm[0].size / 8U;
            site.target = (int64_t)site.end + operand->imm.value.s;
        } else {
            continue;
        }
        *ARRAY_PUSH(sites) = site;
    }
}

static void add_instruction(struct survey *survey, const struct decoded *decoded, struct bytes code)
{
    ZydisMnemonic mnemonic = decoded->instruction.mnemonic;
    survey->instructions++;
    if (mnemonic == ZYDIS_MNEMONIC_NOP || mnemonic == ZYDIS_MNEMONIC_INT3)
        return;
    for (size_t i = 0; i < decoded->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            survey->gprs |= gpr_bit(operand->reg.value);
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            add_address(survey, &operand->mem);
    }
    const ZydisDecodedOperand *first = decoded->operands;
    bool adds = mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB;
    if ((mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC ||
         (adds && first[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)) &&
        first->type == ZYDIS_OPERAND_TYPE_REGISTER)
        survey->stepped |= gpr_bit(first->reg.value);
    survey->divides |= mnemonic == ZYDIS_MNEMONIC_DIV || mnemonic == ZYDIS_MNEMONIC_IDIV;
    struct form form;
    if (form_decode(&form, code) > 0)
        add_form(survey, &form);
    survey->ends_in_jump |= mnemonic == ZYDIS_MNEMONIC_UD2;
}

static bool needs_more_bytes(struct bytes code)
{
    uint8_t padded[INSTRUCTION_MAX_SIZE] = {0};
    memcpy(padded, code.data, MIN(code.size, sizeof padded));
    struct decoded decoded;
    return zydis_decode(&decoded, (struct bytes){padded, sizeof padded});
}

void survey_add(struct survey *survey, struct bytes code)
{
    for (size_t offset = 0; offset < code.size;) {
        struct bytes rest = {code.data + offset, code.size - offset};
        struct decoded decoded;
        if (!zydis_decode(&decoded, rest)) {
            survey->is_opaque = true;
            survey->is_cut_short = needs_more_bytes(rest);
            survey->ends_in_return = survey->ends_in_jump = false;
            return;
        }
        add_instruction(survey, &decoded, rest);
        offset += decoded.instruction.length;
    }
}

void survey_find_sites(struct bytes code, reference_sites *sites)
{
    struct decoded decoded;
    for (size_t offset = 0;
         offset < code.size &&
         zydis_decode(&decoded, (struct bytes){code.data + offset, code.size - offset});
         offset += decoded.instruction.length)
        add_sites(sites, &decoded, offset);
}
