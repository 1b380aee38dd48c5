#include "isa/x86/encode.h"

enum {
    NO_INDEX = 4,
    NO_BASE = 5,
    RM_SIB = 4,
};

/* The register numbers that an encoding splits between its prefix and its other bytes. */
struct fields {
    unsigned reg, rm, index, vvvv, mask, is4, opcode;
    bool is_memory, needs_rex;
};

struct output {
    uint8_t bytes[32];
    size_t size;
};

static void put(struct output *output, unsigned byte)
{
    output->bytes[output->size++] = (uint8_t)byte;
}

static void put_integer(struct output *output, int64_t value, unsigned bits)
{
    for (unsigned shift = 0; shift < bits; shift += 8)
        put(output, (unsigned)((uint64_t)value >> shift));
}

static unsigned bit(unsigned value, unsigned position)
{
    return value >> position & 1;
}

static struct fields gather_fields(const struct instruction *instruction)
{
    const struct form *form = instruction->form;
    struct fields fields = {.reg = form->opcode.modrm >> 3 & 7U,
                            .rm = form->opcode.modrm & 7U,
                            .opcode = form->opcode.byte};
    for (size_t i = 0; i < form->operand_count; i++) {
        const struct operand *operand = &form->operands[i];
        unsigned number = instruction->registers[i] + (operand->is_high_byte ? 4U : 0U);
        if (operand->kind != OPERAND_REGISTER && operand->field == FIELD_RM) {
            const struct address *address = &instruction->address;
            fields.is_memory = true;
            fields.rm = address->shape & SHAPE_BASE ? address->base : NO_BASE;
            fields.index = address->shape & SHAPE_INDEX ? address->index : NO_INDEX;
        }
        if (!operand_is_encoded_register(operand))
            continue;
        /* Without REX, the numbers of spl to dil mean ah to bh. */
        fields.needs_rex |= operand->file == FILE_GPR && operand->register_bits == 8 &&
                            !operand->is_high_byte && number >= 4;
        if (operand->field == FIELD_REG)
            fields.reg = number;
        else if (operand->field == FIELD_VVVV)
            fields.vvvv = number;
        else if (operand->field == FIELD_MASK)
            fields.mask = number;
        else if (operand->field == FIELD_IS4)
            fields.is4 = number;
        else
            fields.rm = number;
        if (operand->field == FIELD_OPCODE)
            fields.opcode = (fields.opcode & ~7U) | (number & 7);
    }
    return fields;
}

static void put_legacy_prefix(struct output *output, const struct opcode *opcode, unsigned rxb,
                              bool needs_rex)
{
    if (opcode->w || rxb || needs_rex)
        put(output, 0x40 | (unsigned)opcode->w << 3 | rxb);
    if (opcode->map > 0)
        put(output, 0x0f);
    if (opcode->scheme == SCHEME_3DNOW)
        put(output, 0x0f);
    else if (opcode->map > 1)
        put(output, opcode->map == 2 ? 0x38 : 0x3a);
}

static void put_prefix(struct output *output, const struct form *form, const struct fields *fields)
{
    const struct opcode *opcode = &form->opcode;
    unsigned x = fields->is_memory ? bit(fields->index, 3) : bit(fields->rm, 4);
    unsigned rxb = bit(fields->reg, 3) << 2 | x << 1 | bit(fields->rm, 3);
    unsigned w_vvvv_pp = (unsigned)opcode->w << 7 | (~fields->vvvv & 15) << 3 | opcode->pp;
    unsigned length = opcode->length;
    for (size_t i = 0; i < opcode->prefix_count; i++)
        put(output, opcode->prefixes[i]);

    if (opcode->scheme == SCHEME_EVEX) {
        unsigned high_v = bit(form->vector_index_bits ? fields->index : fields->vvvv, 4);
        put(output, 0x62);
        put(output, (~rxb & 7) << 5 | (bit(fields->reg, 4) ^ 1) << 4 | opcode->map);
        put(output, w_vvvv_pp | 4);
        put(output, (unsigned)opcode->zeroing << 7 | length << 5 | (unsigned)opcode->b << 4 |
                        (high_v ^ 1) << 3 | fields->mask);
    } else if (opcode->scheme == SCHEME_VEX && opcode->map == 1 && !opcode->w && !(rxb & 3)) {
        put(output, 0xc5);
        put(output, (~rxb & 4) << 5 | w_vvvv_pp | length << 2);
    } else if (opcode->scheme == SCHEME_VEX || opcode->scheme == SCHEME_XOP) {
        put(output, opcode->scheme == SCHEME_VEX ? 0xc4 : 0x8f);
        put(output, (~rxb & 7) << 5 | opcode->map);
        put(output, w_vvvv_pp | length << 2);
    } else {
        put_legacy_prefix(output, opcode, rxb, fields->needs_rex);
    }
}

static unsigned displacement_bits(const struct address *address, int32_t scale)
{
    int32_t scaled = address->displacement / scale;
    if (!(address->shape & SHAPE_BASE) || address->shape & SHAPE_DISP32 ||
        address->displacement % scale != 0 || scaled < INT8_MIN || scaled > INT8_MAX)
        return 32;
    return scaled != 0 || address->shape & SHAPE_DISP8 || (address->base & 7) == NO_BASE ? 8 : 0;
}

static void put_address(struct output *output, const struct instruction *instruction,
                        const struct fields *fields)
{
    const struct address *address = &instruction->address;
    int32_t scale = instruction->form->opcode.disp8_scale;
    unsigned bits = displacement_bits(address, scale);
    bool has_base = address->shape & SHAPE_BASE;
    unsigned mod = !has_base || bits == 0 ? 0 : bits == 8 ? 1 : 2;
    bool has_sib = !(address->shape & SHAPE_RIP) &&
                   (!has_base || address->shape & SHAPE_INDEX || (fields->rm & 7) == RM_SIB);
    put(output, mod << 6 | (fields->reg & 7) << 3 | (has_sib ? RM_SIB : fields->rm & 7));
    if (has_sib)
        put(output, (address->shape & SHAPE_SCALE ? 3U : 0U) << 6 | (fields->index & 7) << 3 |
                        (fields->rm & 7));
    put_integer(output, bits == 8 ? address->displacement / scale : address->displacement, bits);
}

static void put_immediates(struct output *output, const struct instruction *instruction,
                           const struct fields *fields)
{
    const struct form *form = instruction->form;
    for (size_t i = 0; i < form->operand_count; i++) {
        const struct operand *operand = &form->operands[i];
        if (operand->field == FIELD_IS4) {
            /* A four-bit immediate, if there is one, shares this byte. */
            put(output, fields->is4 << 4);
            return;
        }
        if (operand->field == FIELD_ABSOLUTE)
            put_integer(output, instruction->address.displacement, 64);
        else if (operand->field == FIELD_IMMEDIATE)
            put_integer(output, instruction->immediate, operand->bits);
    }
}

void instruction_encode(const struct instruction *instruction, struct buffer *code)
{
    const struct opcode *opcode = &instruction->form->opcode;
    struct fields fields = gather_fields(instruction);
    struct output output = {0};
    put_prefix(&output, instruction->form, &fields);
    if (opcode->scheme != SCHEME_3DNOW)
        put(&output, fields.opcode);
    if (fields.is_memory)
        put_address(&output, instruction, &fields);
    else if (opcode->has_modrm)
        put(&output, 0xc0 | (fields.reg & 7) << 3 | (fields.rm & 7));
    if (opcode->scheme == SCHEME_3DNOW)
        put(&output, fields.opcode);
    put_immediates(&output, instruction, &fields);
    buffer_append(code, output.bytes, output.size);
}

struct instruction instruction_example(const struct form *form)
{
    struct instruction example = {
        .form = form,
        .address = {.shape = form->shape, .base = RSI, .index = RDI},
        .immediate = form->branch == BRANCH_NONE ? 3 : form->is_taken,
    };
    if (form->shape & (SHAPE_DISP8 | SHAPE_DISP32))
        example.address.displacement = form->shape & SHAPE_DISP8 ? 64 : 4096;
    /* Register 0 of each file comes late or never, as many forms use it implicitly. */
    static const uint8_t gprs[] = {RBX, RDX, RCX, RAX};
    uint8_t used[FILE_COUNT] = {0};
    for (size_t i = 0; i < form->operand_count; i++) {
        const struct operand *operand = &form->operands[i];
        if (!operand_is_encoded_register(operand) || operand->file == FILE_OTHER)
            example.registers[i] = operand->number;
        else if (operand->file == FILE_GPR)
            example.registers[i] = gprs[used[FILE_GPR]++];
        else
            example.registers[i] = ++used[operand->file];
        /* Too large for the next shorter immediate, or an assembler would choose that form. */
        if (operand->kind == OPERAND_IMMEDIATE && operand->bits > 8)
            example.immediate = (int64_t)3 << (operand->bits - 8);
    }
    return example;
}
