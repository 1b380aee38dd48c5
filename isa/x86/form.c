#include "isa/x86/form.h"

#include "isa/x86/zydis.h"

#include <string.h>
#include <sys/param.h>

static enum register_file file_of(ZydisRegister name)
{
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return FILE_GPR;
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return FILE_VECTOR;
    case ZYDIS_REGCLASS_MASK:
        return FILE_MASK;
    case ZYDIS_REGCLASS_MMX:
        return FILE_MMX;
    case ZYDIS_REGCLASS_X87:
        return FILE_X87;
    case ZYDIS_REGCLASS_TMM:
        return FILE_TILE;
    default:
        return FILE_OTHER;
    }
}

static uint8_t number_of(ZydisRegister name)
{
    /* The usual ones at once, since Zydis searches its classes. */
    if (name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15)
        return (uint8_t)(name - ZYDIS_REGISTER_RAX);
    if (name >= ZYDIS_REGISTER_EAX && name <= ZYDIS_REGISTER_R15D)
        return (uint8_t)(name - ZYDIS_REGISTER_EAX);
    if (file_of(name) == FILE_GPR)
        name = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return (uint8_t)ZydisRegisterGetId(name);
}

static uint16_t width_of(ZydisRegister name)
{
    return ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name);
}

static enum operand_field field_of(const ZydisDecodedOperand *operand)
{
    switch (operand->encoding) {
    case ZYDIS_OPERAND_ENCODING_NONE:
        return FIELD_FIXED;
    case ZYDIS_OPERAND_ENCODING_MODRM_REG:
        return FIELD_REG;
    case ZYDIS_OPERAND_ENCODING_MODRM_RM:
        return FIELD_RM;
    case ZYDIS_OPERAND_ENCODING_NDSNDD:
        return FIELD_VVVV;
    case ZYDIS_OPERAND_ENCODING_OPCODE:
        return FIELD_OPCODE;
    case ZYDIS_OPERAND_ENCODING_IS4:
        return FIELD_IS4;
    case ZYDIS_OPERAND_ENCODING_MASK:
        return FIELD_MASK;
    default:
        return operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? FIELD_ABSOLUTE : FIELD_IMMEDIATE;
    }
}

static void describe_register(struct form *form, struct operand *operand,
                              const ZydisDecodedOperand *decoded)
{
    ZydisRegister name = decoded->reg.value;
    operand->kind = OPERAND_REGISTER;
    operand->file = file_of(name);
    operand->number = number_of(name);
    operand->register_bits = width_of(name);
    operand->is_high_byte = name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
    if (operand->field == FIELD_FIXED)
        operand->name = ZydisRegisterGetString(name);
    if (operand->file == FILE_VECTOR)
        form->vector_bits = MAX(form->vector_bits, operand->register_bits);

    bool keeps_the_rest = operand->file == FILE_GPR
                              ? operand->register_bits < 32
                              : operand->file == FILE_VECTOR && operand->bits < 128 &&
                                    form->opcode.scheme == SCHEME_LEGACY;
    if (operand->writes && (keeps_the_rest || decoded->actions & ZYDIS_OPERAND_ACTION_CONDWRITE))
        operand->reads = true;
}

static uint8_t shape_of(const ZydisDecodedOperandMem *address, unsigned displacement_bits)
{
    int shape = address->base == ZYDIS_REGISTER_RIP    ? SHAPE_RIP
                : address->base != ZYDIS_REGISTER_NONE ? SHAPE_BASE
                                                       : 0;
    if (address->index != ZYDIS_REGISTER_NONE)
        shape |= SHAPE_INDEX | (address->scale > 1 ? SHAPE_SCALE : 0);
    if (displacement_bits > 0)
        shape |= displacement_bits == 8 ? SHAPE_DISP8 : SHAPE_DISP32;
    return (uint8_t)shape;
}

static void describe_address(struct form *form, struct operand *operand,
                             const ZydisDecodedOperand *decoded, unsigned displacement_bits)
{
    bool is_accessed =
        decoded->mem.type != ZYDIS_MEMOP_TYPE_AGEN && decoded->mem.type != ZYDIS_MEMOP_TYPE_MIB;
    operand->kind = is_accessed ? OPERAND_MEMORY : OPERAND_ADDRESS;
    operand->number = number_of(decoded->mem.base);
    if (operand->field != FIELD_RM)
        return;
    form->shape = shape_of(&decoded->mem, displacement_bits);
    if (decoded->mem.type == ZYDIS_MEMOP_TYPE_VSIB) {
        form->vector_index_bits = width_of(decoded->mem.index);
        form->vector_bits = MAX(form->vector_bits, form->vector_index_bits);
    }
}

/* Whether a register operand is no operand to us: flags are described apart, k0 as a write mask
 * means no mask, and hidden status registers carry no chain that code could follow. */
static bool is_left_out(const ZydisDecodedOperand *operand, const ZydisDecodedInstruction *whole)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return false;
    if (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK)
        return operand->reg.value == ZYDIS_REGISTER_K0;
    if (whole->mnemonic == ZYDIS_MNEMONIC_NOP)
        return operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_REG;
    return operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
           file_of(operand->reg.value) == FILE_OTHER;
}

static void describe_operands(struct form *form, const struct decoded *decoded)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    uint8_t visible = 0;
    size_t immediates = 0;
    for (size_t i = 0; i < instruction->operand_count; i++) {
        const ZydisDecodedOperand *source = &decoded->operands[i];
        if (is_left_out(source, instruction))
            continue;
        struct operand *operand = &form->operands[form->operand_count++];
        bool is_used = instruction->mnemonic != ZYDIS_MNEMONIC_NOP;
        *operand = (struct operand){
            .field = field_of(source),
            .file = FILE_OTHER,
            .element = zydis_element(source),
            .bits = source->size,
            .reads = is_used && source->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
            .writes = is_used && source->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
        };
        if (source->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN && operand->field != FIELD_MASK)
            operand->position = ++visible;
        if (source->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            describe_register(form, operand, source);
        } else if (source->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            describe_address(form, operand, source, instruction->raw.disp.size);
        } else {
            operand->kind = source->imm.is_relative ? OPERAND_RELATIVE : OPERAND_IMMEDIATE;
            if (operand->field == FIELD_IMMEDIATE)
                operand->bits = instruction->raw.imm[immediates++].size;
            form->is_taken = form->branch == BRANCH_CONDITIONAL && source->imm.value.s != 0;
        }
    }
}

static bool has_fixed_gpr(const struct form *form, unsigned number)
{
    for (size_t i = 0; i < form->operand_count; i++) {
        const struct operand *operand = &form->operands[i];
        if (operand->kind == OPERAND_REGISTER && operand->file == FILE_GPR &&
            operand->field == FIELD_FIXED && operand->number == number)
            return true;
    }
    return false;
}

/* Where Zydis 4.0 has accesses wrong: string comparisons advance their pointers, bit scans keep
 * their destination when the source is zero, and the x87 tests only read. */
static void correct_accesses(struct form *form, const ZydisDecodedInstruction *instruction)
{
    if (instruction->mnemonic == ZYDIS_MNEMONIC_BSF || instruction->mnemonic == ZYDIS_MNEMONIC_BSR)
        form->operands[0].reads = true;
    if (instruction->mnemonic == ZYDIS_MNEMONIC_FTST ||
        instruction->mnemonic == ZYDIS_MNEMONIC_FXAM)
        form->operands[0].writes = false;
    if (instruction->meta.category != ZYDIS_CATEGORY_STRINGOP)
        return;
    for (size_t i = 0; i < form->operand_count; i++) {
        uint8_t pointer = form->operands[i].number;
        if (form->operands[i].kind == OPERAND_MEMORY && !has_fixed_gpr(form, pointer))
            form->operands[form->operand_count++] = (struct operand){.number = pointer,
                                                                     .name = gpr_name(pointer),
                                                                     .bits = 64,
                                                                     .register_bits = 64,
                                                                     .reads = true,
                                                                     .writes = true};
    }
}

static void describe_flags(struct form *form, const struct decoded *decoded)
{
    const ZydisAccessedFlags *flags = decoded->instruction.cpu_flags;
    if (!flags)
        return;
    form->flags_read = flags->tested & FLAGS_ARITHMETIC;
    form->flags_computed = flags->modified & FLAGS_ARITHMETIC;
    form->flags_written =
        (flags->modified | flags->set_0 | flags->set_1 | flags->undefined) & FLAGS_ARITHMETIC;
    /* A shift by cl leaves the flags alone when cl is 0, so it needs their old values. */
    for (size_t i = 0; i < decoded->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_FLAGS &&
            operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE)
            form->flags_read |= form->flags_computed;
    }
}

static void describe_opcode(struct opcode *opcode, const ZydisDecodedInstruction *instruction)
{
    const ZydisDecodedInstructionRaw *raw = &instruction->raw;
    *opcode = (struct opcode){
        .byte = instruction->opcode,
        .has_modrm = instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM,
        .modrm = (uint8_t)(raw->modrm.mod << 6 | raw->modrm.reg << 3 | raw->modrm.rm),
        .disp8_scale = 1,
    };
    for (size_t i = 0; i < raw->prefix_count; i++)
        if ((raw->prefixes[i].value & 0xf0) != 0x40 && opcode->prefix_count < 4)
            opcode->prefixes[opcode->prefix_count++] = raw->prefixes[i].value;
    switch (instruction->encoding) {
    case ZYDIS_INSTRUCTION_ENCODING_VEX:
        opcode->scheme = SCHEME_VEX;
        opcode->map = raw->vex.m_mmmm;
        opcode->w = raw->vex.W;
        opcode->length = raw->vex.L;
        opcode->pp = raw->vex.pp;
        break;
    case ZYDIS_INSTRUCTION_ENCODING_XOP:
        opcode->scheme = SCHEME_XOP;
        opcode->map = raw->xop.m_mmmm;
        opcode->w = raw->xop.W;
        opcode->length = raw->xop.L;
        opcode->pp = raw->xop.pp;
        break;
    case ZYDIS_INSTRUCTION_ENCODING_EVEX:
        opcode->scheme = SCHEME_EVEX;
        opcode->map = raw->evex.mmm;
        opcode->w = raw->evex.W;
        opcode->length = (uint8_t)(raw->evex.L2 << 1 | raw->evex.L);
        opcode->pp = raw->evex.pp;
        opcode->zeroing = raw->evex.z;
        opcode->b = raw->evex.b;
        break;
    default:
        opcode->scheme = instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW ? SCHEME_3DNOW
                                                                                   : SCHEME_LEGACY;
        opcode->map = (uint8_t)instruction->opcode_map;
        opcode->w = raw->rex.W;
    }
}

/* Zydis does not publish the scale, so decode the same instruction with a displacement of 1. */
static uint8_t find_disp8_scale(struct bytes code, const ZydisDecodedInstruction *instruction)
{
    uint8_t bytes[INSTRUCTION_MAX_SIZE + 1];
    size_t modrm = instruction->raw.modrm.offset;
    size_t head = modrm + (instruction->attributes & ZYDIS_ATTRIB_HAS_SIB ? 2 : 1);
    memset(bytes, 1, sizeof bytes);
    memcpy(bytes, code.data, head);
    bytes[modrm] = (bytes[modrm] & 0x3f) | 0x40;
    struct decoded changed;
    if (zydis_decode(&changed, (struct bytes){bytes, sizeof bytes}))
        for (size_t i = 0; i < changed.instruction.operand_count; i++)
            if (changed.operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
                return (uint8_t)changed.operands[i].mem.disp.value;
    return 1;
}

static enum branch branch_of(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return instruction->meta.isa_set == ZYDIS_ISA_SET_RTM ? BRANCH_NONE : BRANCH_CONDITIONAL;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return instruction->meta.isa_set == ZYDIS_ISA_SET_RTM ? BRANCH_NONE : BRANCH_JUMP;
    case ZYDIS_CATEGORY_CALL:
        return BRANCH_CALL;
    case ZYDIS_CATEGORY_RET:
        return BRANCH_RETURN;
    default:
        return BRANCH_NONE;
    }
}

void form_describe(struct form *form, const struct decoded *decoded, struct bytes code)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    *form = (struct form){
        .mnemonic = ZydisMnemonicGetString(instruction->mnemonic),
        .isa = ZydisISASetGetString(instruction->meta.isa_set),
        .category = ZydisCategoryGetString(instruction->meta.category),
        .operand_bits = instruction->operand_width,
        .branch = branch_of(instruction),
        .is_far = instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR,
        .is_repeated = instruction->attributes &
                       (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE),
        .is_locked = instruction->attributes & ZYDIS_ATTRIB_HAS_LOCK,
        .is_privileged = instruction->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED,
    };
    describe_opcode(&form->opcode, instruction);
    describe_operands(form, decoded);
    correct_accesses(form, instruction);
    describe_flags(form, decoded);
    if (form->opcode.scheme == SCHEME_EVEX && form->shape)
        form->opcode.disp8_scale = find_disp8_scale(code, instruction);
    form_write_name(form, decoded);
}

size_t form_decode(struct form *form, struct bytes code)
{
    struct decoded decoded;
    if (!zydis_decode(&decoded, code))
        return 0;
    form_describe(form, &decoded, code);
    return decoded.instruction.length;
}

const struct operand *form_explicit_address(const struct form *form)
{
    for (size_t i = 0; i < form->operand_count; i++) {
        const struct operand *operand = &form->operands[i];
        if ((operand->kind == OPERAND_MEMORY || operand->kind == OPERAND_ADDRESS) &&
            operand->field != FIELD_FIXED)
            return operand;
    }
    return NULL;
}

bool form_locks_memory(const struct form *form)
{
    return form->is_locked || (strcmp(form->mnemonic, "xchg") == 0 && form_explicit_address(form));
}

uint16_t form_widest_vector(const struct form *form)
{
    bool has_wide_memory = form->opcode.scheme == SCHEME_EVEX && form->opcode.length == 2 &&
                           form_explicit_address(form);
    return has_wide_memory ? 512 : form->vector_bits;
}

bool form_uses_file(const struct form *form, enum register_file file)
{
    for (size_t i = 0; i < form->operand_count; i++)
        if (form->operands[i].kind == OPERAND_REGISTER && form->operands[i].file == file)
            return true;
    return false;
}

bool operand_is_encoded_register(const struct operand *operand)
{
    return operand->kind == OPERAND_REGISTER && operand->field != FIELD_FIXED;
}

bool operands_share_fixed_register(const struct operand *left, const struct operand *right)
{
    return left->kind == OPERAND_REGISTER && right->kind == OPERAND_REGISTER &&
           left->field == FIELD_FIXED && right->field == FIELD_FIXED && left->file == right->file &&
           left->number == right->number;
}

const char *gpr_name(unsigned number)
{
    return ZydisRegisterGetString((ZydisRegister)(ZYDIS_REGISTER_RAX + number));
}
