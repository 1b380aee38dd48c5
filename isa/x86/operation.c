#include "isa/x86/operation.h"

#include "isa/x86/zydis.h"
#include "support/text.h"

#include <string.h>

#define M(name) [ZYDIS_MNEMONIC_##name]

static const uint8_t actions[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    M(NOP) = ACTION_NOTHING,
    M(ENDBR64) = ACTION_NOTHING,
    M(UD2) = ACTION_TRAP,
    M(HLT) = ACTION_TRAP,
    M(INT3) = ACTION_TRAP,
    M(MOV) = ACTION_MOVE,
    M(MOVZX) = ACTION_MOVE,
    M(MOVSX) = ACTION_MOVE_SIGNED,
    M(MOVSXD) = ACTION_MOVE_SIGNED,
    M(CBW) = ACTION_MOVE_SIGNED,
    M(CWDE) = ACTION_MOVE_SIGNED,
    M(CDQE) = ACTION_MOVE_SIGNED,
    M(MOVD) = ACTION_MOVE,
    M(MOVQ) = ACTION_MOVE,
    M(VMOVD) = ACTION_MOVE,
    M(VMOVQ) = ACTION_MOVE,
    M(MOVNTI) = ACTION_MOVE,
    M(CWD) = ACTION_SIGN_FILL,
    M(CDQ) = ACTION_SIGN_FILL,
    M(CQO) = ACTION_SIGN_FILL,
    M(XCHG) = ACTION_EXCHANGE,
    M(LEA) = ACTION_ADDRESS,
    M(PUSH) = ACTION_PUSH,
    M(POP) = ACTION_POP,
    M(LEAVE) = ACTION_LEAVE,
    M(MUL) = ACTION_MULTIPLY_WIDE,
    M(DIV) = ACTION_DIVIDE,
    M(IDIV) = ACTION_DIVIDE,
    M(JMP) = ACTION_JUMP,
    M(CALL) = ACTION_CALL,
    M(RET) = ACTION_RETURN,
    M(ADD) = ACTION_ADD,
    M(ADC) = ACTION_ADD_CARRY,
    M(SUB) = ACTION_SUBTRACT,
    M(CMP) = ACTION_SUBTRACT,
    M(SBB) = ACTION_SUBTRACT_BORROW,
    M(INC) = ACTION_INCREMENT,
    M(DEC) = ACTION_DECREMENT,
    M(NEG) = ACTION_NEGATE,
    M(IMUL) = ACTION_MULTIPLY,
    M(AND) = ACTION_AND,
    M(TEST) = ACTION_AND,
    M(ANDN) = ACTION_AND_NOT,
    M(OR) = ACTION_OR,
    M(XOR) = ACTION_XOR,
    M(NOT) = ACTION_NOT,
    M(SHL) = ACTION_SHIFT_LEFT,
    M(SHLX) = ACTION_SHIFT_LEFT,
    M(SHR) = ACTION_SHIFT_RIGHT,
    M(SHRX) = ACTION_SHIFT_RIGHT,
    M(SAR) = ACTION_SHIFT_SIGNED,
    M(SARX) = ACTION_SHIFT_SIGNED,
    M(ROL) = ACTION_ROTATE_LEFT,
    M(ROR) = ACTION_ROTATE_RIGHT,
    M(RORX) = ACTION_ROTATE_RIGHT,
    M(BT) = ACTION_TEST_BIT,
    M(BLSR) = ACTION_CLEAR_LOWEST,
    M(POPCNT) = ACTION_COUNT_BITS,
    M(TZCNT) = ACTION_COUNT_TRAILING,
    M(BSF) = ACTION_FIND_LOWEST,
    M(LZCNT) = ACTION_COUNT_LEADING,
    M(BSR) = ACTION_FIND_HIGHEST,
    M(BSWAP) = ACTION_SWAP_BYTES,
};

/* False for a register of a kind that is not followed. */
static bool read_register(struct place *place, ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    ZydisRegisterClass file = ZydisRegisterGetClass(whole ? whole : name);
    place->kind = file == ZYDIS_REGCLASS_GPR64 ? PLACE_GPR
                  : file == ZYDIS_REGCLASS_ZMM ? PLACE_VECTOR
                                               : PLACE_MASK;
    place->number = ZydisRegisterGetId(whole ? whole : name);
    place->is_high_byte = name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
    return place->kind != PLACE_MASK || file == ZYDIS_REGCLASS_MASK;
}

static int8_t number_of(ZydisRegister name)
{
    struct place place;
    if (name == ZYDIS_REGISTER_NONE || !read_register(&place, name))
        return NO_REGISTER;
    return place.number;
}

static void read_memory(struct place *place, const struct decoded *decoded,
                        const ZydisDecodedOperandMem *memory, uint64_t end)
{
    place->kind = PLACE_MEMORY;
    place->number = number_of(memory->base);
    place->index = number_of(memory->index);
    place->scale = memory->scale;
    place->in_fs = memory->segment == ZYDIS_REGISTER_FS;
    place->in_gs = memory->segment == ZYDIS_REGISTER_GS;
    place->value = memory->disp.value + (memory->base == ZYDIS_REGISTER_RIP ? (int64_t)end : 0);
    /* The opcodes of gathers and scatters are odd where the index has 64-bit lanes. */
    if (memory->type == ZYDIS_MEMOP_TYPE_VSIB)
        place->index_lane = decoded->instruction.opcode & 1 ? 8 : 4;
}

static void add_place(struct operation *operation, const struct decoded *decoded,
                      const ZydisDecodedOperand *operand, uint64_t end)
{
    struct place place = {.element = zydis_element(operand),
                          .bytes = operand->size / 8U,
                          .reads = operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ |
                                                       ZYDIS_OPERAND_ACTION_CONDWRITE),
                          .writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE};
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        read_memory(&place, decoded, &operand->mem, end);
        operation->loads |= place.reads;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        place.kind = PLACE_NUMBER;
        place.value = operand->imm.value.s;
        operation->target = operand->imm.is_relative ? end + operand->imm.value.u : 0;
    } else if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
               !read_register(&place, operand->reg.value) ||
               (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK && place.number == 0)) {
        /* Such as a move from a segment register. */
        if (operand->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
            operation->action > ACTION_TRAP)
            operation->action = ACTION_OTHER;
        return;
    }
    if (operation->place_count < OPERATION_MAX_PLACES)
        operation->places[operation->place_count++] = place;
}

static enum action action_of(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return ACTION_BRANCH;
    case ZYDIS_CATEGORY_CMOV:
        return ACTION_SELECT;
    case ZYDIS_CATEGORY_SETCC:
        return ACTION_SET;
    case ZYDIS_CATEGORY_STRINGOP:
        return ACTION_STRING;
    case ZYDIS_CATEGORY_PREFETCH:
        return ACTION_NOTHING;
    default:
        return instruction->mnemonic == ZYDIS_MNEMONIC_IMUL &&
                       instruction->operand_count_visible == 1
                   ? ACTION_MULTIPLY_WIDE
                   : (enum action)actions[instruction->mnemonic];
    }
}

/* What the names of vector instructions say, and the decoder does not. */
static void read_name(struct operation *operation, const ZydisDecodedInstruction *instruction)
{
    const char *name = ZydisMnemonicGetString(instruction->mnemonic);
    name += *name == 'v';
    bool is_aligned_move = text_starts_with(name, "mova") || text_starts_with(name, "movdqa") ||
                           text_starts_with(name, "movnt");
    bool is_unaligned_move = text_starts_with(name, "movu") || text_starts_with(name, "movdqu") ||
                             text_starts_with(name, "lddqu");
    bool is_legacy = instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    operation->gathers_signs = strstr(name, "movmsk") || strstr(name, "stri");
    operation->is_pure_move = is_aligned_move || is_unaligned_move;
    for (size_t i = 0; i < operation->place_count; i++) {
        const struct place *place = &operation->places[i];
        if (place->kind == PLACE_MEMORY && place->bytes >= 16 &&
            (is_aligned_move ||
             (is_legacy && place->bytes == 16 && !is_unaligned_move && !strstr(name, "str"))))
            operation->alignment = (uint8_t)place->bytes;
    }
    if (operation->is_pure_move && operation->place_count == 2)
        operation->action = ACTION_MOVE;
    size_t count = operation->place_count;
    const struct place *last = &operation->places[count > 0 ? count - 1 : 0];
    if ((strstr(name, "xor") || instruction->mnemonic == ZYDIS_MNEMONIC_SUB) && count >= 2 &&
        last->kind <= PLACE_MASK && last->kind == last[-1].kind &&
        last->number == last[-1].number && last->is_high_byte == last[-1].is_high_byte)
        operation->action = ACTION_CLEAR;
}

void operation_decode(struct operation *operation, struct bytes code, uint64_t address)
{
    struct decoded decoded;
    *operation = (struct operation){.action = ACTION_TRAP, .size = 1};
    if (!zydis_decode(&decoded, code))
        return;
    const ZydisDecodedInstruction *instruction = &decoded.instruction;
    const ZydisAccessedFlags *flags = instruction->cpu_flags;
    operation->action = action_of(instruction);
    operation->size = instruction->length;
    bool is_on_rcx = operation->action == ACTION_BRANCH && instruction->opcode >= 0xc0;
    operation->condition = is_on_rcx ? CONDITION_ON_RCX : instruction->opcode & 15;
    operation->is_signed = instruction->mnemonic == ZYDIS_MNEMONIC_IDIV ||
                           instruction->mnemonic == ZYDIS_MNEMONIC_IMUL;
    operation->is_repeated =
        instruction->attributes &
        (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
    operation->is_x87 = instruction->meta.category == ZYDIS_CATEGORY_X87_ALU;
    operation->has_short_address = instruction->address_width == 32;
    operation->flags_read = flags->tested & FLAGS_ARITHMETIC;
    operation->flags_written =
        (flags->modified | flags->set_0 | flags->set_1 | flags->undefined) & FLAGS_ARITHMETIC;
    for (size_t i = 0; i < instruction->operand_count; i++)
        add_place(operation, &decoded, &decoded.operands[i], address + instruction->length);
    read_name(operation, instruction);
}
