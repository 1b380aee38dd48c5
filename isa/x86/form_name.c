/* The naming rules of docs/forms.md. */
#include "isa/x86/zydis.h"

#include "support/text.h"

#include <string.h>

static void append(struct form *form, const char *text)
{
    size_t used = strlen(form->name);
    text_copy(form->name + used, sizeof form->name - used, text);
}

static void append_sized(struct form *form, const char *kind, unsigned bits)
{
    char digits[12] = "";
    char *first = &digits[sizeof digits - 1];
    for (; bits > 0; bits /= 10)
        *--first = (char)('0' + bits % 10);
    append(form, kind);
    append(form, first);
}

static const char *vector_name(unsigned bits)
{
    return bits == 512 ? "zmm" : bits == 256 ? "ymm" : "xmm";
}

static const char *other_register_name(const struct decoded *decoded)
{
    for (size_t i = 0; i < decoded->instruction.operand_count_visible; i++) {
        if (decoded->operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;
        switch (ZydisRegisterGetClass(decoded->operands[i].reg.value)) {
        case ZYDIS_REGCLASS_SEGMENT:
            return "sreg";
        case ZYDIS_REGCLASS_CONTROL:
            return "cr";
        case ZYDIS_REGCLASS_DEBUG:
            return "dr";
        default:
            break;
        }
    }
    return "bnd";
}

static void append_register(struct form *form, const struct operand *operand,
                            const struct decoded *decoded)
{
    static const char *const names[FILE_COUNT] = {
        [FILE_MASK] = "k", [FILE_MMX] = "mm", [FILE_X87] = "st", [FILE_TILE] = "tmm"};
    if (operand->field == FIELD_FIXED)
        append(form, operand->name);
    else if (operand->is_high_byte)
        append(form, "r8h");
    else if (operand->file == FILE_GPR)
        append_sized(form, "r", operand->register_bits);
    else if (operand->file == FILE_VECTOR)
        append(form, vector_name(operand->register_bits));
    else
        append(form, names[operand->file] ? names[operand->file] : other_register_name(decoded));
}

static void append_operand(struct form *form, const struct operand *operand,
                           const struct decoded *decoded)
{
    if (operand->kind == OPERAND_REGISTER) {
        append_register(form, operand, decoded);
    } else if (operand->kind == OPERAND_ADDRESS) {
        append(form, "m");
    } else if (operand->kind == OPERAND_MEMORY && form->vector_index_bits) {
        append(form, "vsib_");
        append(form, vector_name(form->vector_index_bits));
    } else if (operand->kind == OPERAND_MEMORY) {
        append_sized(form, "m", operand->bits);
        append(form, form->opcode.b ? "bcst" : "");
    } else if (operand->field == FIELD_FIXED) {
        append(form, "1");
    } else {
        append_sized(form, operand->kind == OPERAND_RELATIVE ? "rel" : "imm", operand->bits);
    }
}

static void append_shape(struct form *form)
{
    static const struct {
        enum address_shape part;
        const char *text;
    } parts[] = {{SHAPE_BASE, "+base"},   {SHAPE_RIP, "+rip"},     {SHAPE_INDEX, "+index"},
                 {SHAPE_SCALE, "*scale"}, {SHAPE_DISP8, "+disp8"}, {SHAPE_DISP32, "+disp32"}};
    append(form, " [");
    size_t skipped = 1; /* the first part has no sign */
    TABLE_EACH(part, parts) {
        if (form->shape & part->part) {
            append(form, part->text + skipped);
            skipped = 0;
        }
    }
    append(form, "]");
}

/* A broadcast hides the vector's length where no register shows it, so the longer ones say it. */
static void append_broadcast_count(struct form *form, const ZydisDecodedInstruction *instruction)
{
    const struct operand *memory = form_explicit_address(form);
    if (!memory || !form->opcode.b || form->vector_bits > 128 ||
        instruction->avx.vector_length <= 128)
        return;
    append_sized(form, " [1to", instruction->avx.vector_length / memory->bits);
    append(form, "]");
}

static const char *prefix_of(const ZydisDecodedInstruction *instruction)
{
    ZydisInstructionAttributes attributes = instruction->attributes;
    return attributes & ZYDIS_ATTRIB_HAS_LOCK    ? "lock "
           : attributes & ZYDIS_ATTRIB_HAS_REP   ? "rep "
           : attributes & ZYDIS_ATTRIB_HAS_REPE  ? "repe "
           : attributes & ZYDIS_ATTRIB_HAS_REPNE ? "repne "
                                                 : "";
}

/* Zydis 4.0 knows only the EVEX encodings of these, which therefore have the plain names. */
static bool is_late_vex_twin(const struct form *form)
{
    return form->opcode.scheme == SCHEME_VEX && (text_starts_with(form->mnemonic, "vpmadd52") ||
                                                 text_equal(form->mnemonic, "vcvtneps2bf16"));
}

void form_write_name(struct form *form, const struct decoded *decoded)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    bool is_masked = false;
    for (size_t i = 0; i < form->operand_count; i++)
        is_masked |= form->operands[i].field == FIELD_MASK;

    append(form, prefix_of(instruction));
    append(form, form->mnemonic);
    for (size_t i = 0; i < form->operand_count; i++) {
        const struct operand *operand = &form->operands[i];
        if (operand->position == 0)
            continue;
        append(form, operand->position == 1 ? " " : ", ");
        append_operand(form, operand, decoded);
        if (operand->position == 1 && is_masked)
            append(form, form->opcode.zeroing ? "{k}{z}" : "{k}");
    }
    if (instruction->avx.rounding.mode) /* each Zydis has its own name for 0 */
        append(form, ", {er}");
    else if (instruction->avx.has_sae)
        append(form, ", {sae}");

    bool is_plain_address = form->vector_index_bits || !(form->shape & (SHAPE_INDEX | SHAPE_RIP)) ||
                            form_uses_file(form, FILE_TILE);
    if (instruction->mnemonic == ZYDIS_MNEMONIC_LEA || !is_plain_address)
        append_shape(form);
    append_broadcast_count(form, instruction);
    if (is_late_vex_twin(form))
        append(form, " [vex]");
    if (form->is_taken)
        append(form, " [taken]");
    if (form->is_far)
        append(form, form->branch != BRANCH_RETURN ? " [far]"
                     : form->operand_bits == 64    ? " [far64]"
                     : form->operand_bits == 32    ? " [far32]"
                                                   : " [far16]");
}
