#include "planner/x86/links.h"

#include "planner/x86/x87.h"

#include <stdio.h>
#include <sys/param.h>

enum {
    ALWAYS_TRUE_FLOAT = 15, /* vcmpps's predicate */
    NOT_LESS_THAN = 5,      /* vpcmpud's; true against zero */
};

static void emit_operation(struct snippet *snippet, bool is_first, struct place to, uint8_t other)
{
    static const char *const names[FILE_COUNT][2] = {
        [FILE_GPR] = {"or r64, r64", "and r64, r64"},
        [FILE_MMX] = {"por mm, mm", "pand mm, mm"},
        [FILE_MASK] = {"korw k, k, k", "kandw k, k, k"},
    };
    static const char *const stems[2][2] = {{"min", "max"}, {"por", "pand"}};
    if (to.file == FILE_VECTOR)
        snippet_emit_vector(snippet, stems[to.element == ELEMENT_INTEGER][is_first], to, to.number,
                            other);
    else
        EMIT(snippet, names[to.file][is_first], .registers = {to.number, other, to.number});
}

/* (from AND c) OR c is c whatever `from` is, and so is MIN(MAX(from, c), c). The second keeps
 * floating-point values in their own units, where no bypass delay adds to the chain. */
static void hold(struct snippet *snippet, struct place to, uint8_t from, uint8_t constant)
{
    if (from != to.number)
        snippet_emit_copy(snippet, to, constant);
    emit_operation(snippet, true, to, from == to.number ? constant : from);
    emit_operation(snippet, false, to, constant);
    snippet_count_helper(snippet, HELPER_HOLD, to, 1);
}

void links_stretch(struct snippet *snippet, struct place place, unsigned count)
{
    if (count > 0 && place.file == FILE_TILE)
        snippet->problem = "no helper can lengthen a chain of tiles";
    for (unsigned i = 0; i < count && !snippet->problem; i++)
        hold(snippet, place, place.number, place.number);
}

static void flags_to_gpr(struct snippet *snippet, unsigned flag, struct place to, uint8_t constant)
{
    const char *name = flag == FLAG_ZF   ? "cmovz r64, r64"
                       : flag == FLAG_OF ? "cmovo r64, r64"
                       : flag == FLAG_SF ? "cmovs r64, r64"
                       : flag == FLAG_PF ? "cmovp r64, r64"
                                         : "cmovb r64, r64";
    snippet_emit_copy(snippet, to, constant);
    EMIT(snippet, name, .registers = {to.number, constant});
    snippet_count_helper(snippet, HELPER_CMOV, to, 1);
}

/* Its latency is that of the round trip, less that of the way back. */
static void gpr_to_flags(struct snippet *snippet, struct place from)
{
    struct pattern three = pattern_of_integer(3, 64);
    EMIT(snippet, "cmp r64, r64",
         .registers = {from.number, snippet_constant(snippet, from, &three)});
    snippet_count_helper(snippet, HELPER_FLAGS_TRIP, from, 1);
    snippet_count_helper(snippet, HELPER_CMOV, from, -1);
}

static void emit_blend(struct snippet *snippet, struct place to, uint8_t mask, uint8_t left,
                       uint8_t right)
{
    char name[FORM_NAME_SIZE];
    const char *width = vector_register_name(to.bits);
    snprintf(name, sizeof name, "%s %s{k}, %s, %s",
             to.element == ELEMENT_INTEGER  ? "vpblendmd"
             : to.element == ELEMENT_DOUBLE ? "vblendmpd"
                                            : "vblendmps",
             width, width, width);
    EMIT(snippet, name, .registers = {to.number, mask, left, right});
}

static void mask_to_vector(struct snippet *snippet, uint8_t mask, struct place to, uint8_t constant)
{
    emit_blend(snippet, to, mask, constant, constant);
    snippet_count_helper(snippet, HELPER_BLEND, to, 1);
}

static void vector_to_mask(struct snippet *snippet, struct place from, uint8_t mask)
{
    bool is_integer = from.element == ELEMENT_INTEGER;
    char name[FORM_NAME_SIZE];
    const char *width = vector_register_name(from.bits);
    snprintf(name, sizeof name, "%s k, %s, %s, imm8",
             is_integer                       ? "vpcmpud"
             : from.element == ELEMENT_DOUBLE ? "vcmppd"
                                              : "vcmpps",
             width, width);
    uint8_t zero = snippet_constant(snippet, from, &(struct pattern){0});
    EMIT(snippet, name, .registers = {mask, from.number, zero},
         .immediate = is_integer ? NOT_LESS_THAN : ALWAYS_TRUE_FLOAT);
    /* At 512 bits this helper takes several times as long as most of what it measures. */
    snippet->traits |= from.bits == 512 ? JOB_NEEDS_PRECISION : 0;
    snippet_count_helper(snippet, HELPER_MASK_TRIP, from, 1);
    snippet_count_helper(snippet, HELPER_BLEND, from, -1);
}

/* No chain can tell the way into a register file from the way out, so these make upper bounds. */
static void cross(struct snippet *snippet, struct place to, struct place from)
{
    static const char *const names[FILE_COUNT][2] = {
        [FILE_VECTOR] = {"vmovq xmm, r64", "vmovq r64, xmm"},
        [FILE_MASK] = {"kmovw k, r32", "kmovw r32, k"},
        [FILE_MMX] = {"movq mm, r64", "movq r64, mm"},
    };
    bool is_outward = to.file == FILE_GPR;
    enum register_file file = is_outward ? from.file : to.file;
    const char *name = names[file][is_outward];
    if (!name) {
        snippet->problem = "no helper instruction reaches its register file";
        return;
    }
    EMIT(snippet, name + (file == FILE_VECTOR && snippet->is_sse),
         .registers = {to.number, from.number});
    snippet->unmeasured_links++;
    snippet->is_round_trip = true;
}

static struct place scratch(struct snippet *snippet, size_t which)
{
    if (!snippet->scratch[which])
        snippet->scratch[which] = (uint8_t)(snippet_take(snippet, FILE_GPR, ANY_REGISTER) + 1);
    return gpr_place((uint8_t)(snippet->scratch[which] - 1));
}

static void connect_through_gpr(struct snippet *snippet, const struct link_end *from,
                                const struct link_end *to)
{
    struct place start = from->place;
    if (!from->is_flags && start.file != FILE_GPR) {
        start = scratch(snippet, 0);
        cross(snippet, start, from->place);
    }
    if (to->is_flags && !from->is_flags) {
        gpr_to_flags(snippet, start);
        return;
    }
    bool ends_in_gpr = !to->is_flags && to->place.file == FILE_GPR;
    struct place hub = ends_in_gpr ? to->place : scratch(snippet, 1);
    uint8_t constant = snippet_constant(snippet, hub, &to->value);
    if (from->is_flags)
        flags_to_gpr(snippet, from->flag, hub, constant);
    else
        hold(snippet, hub, start.number, constant);
    if (to->is_flags)
        gpr_to_flags(snippet, hub);
    else if (!ends_in_gpr)
        cross(snippet, to->place, hub);
}

void links_connect(struct snippet *snippet, const struct link_end *from, const struct link_end *to)
{
    enum register_file source = from->is_flags ? FILE_GPR : from->place.file;
    enum register_file target = to->is_flags ? FILE_GPR : to->place.file;
    if (source == FILE_TILE || target == FILE_TILE)
        snippet->problem = "no helper instruction reaches a tile";
    else if (source == target && source != FILE_GPR)
        hold(snippet, to->place, from->place.number,
             snippet_constant(snippet, to->place, &to->value));
    else if (source == FILE_MASK && target == FILE_VECTOR && snippet->has_evex_vectors)
        mask_to_vector(snippet, from->place.number, to->place,
                       snippet_constant(snippet, to->place, &to->value));
    else if (source == FILE_VECTOR && target == FILE_MASK && snippet->has_evex_vectors)
        vector_to_mask(snippet, from->place, to->place.number);
    else
        connect_through_gpr(snippet, from, to);
}

struct place links_carrier(struct snippet *snippet, const struct link_end *partner,
                           const struct operand *memory)
{
    bool is_vector = !partner->is_flags && partner->place.file == FILE_VECTOR;
    bool is_wide = memory->bits >= 128 && memory->bits <= snippet->state.vector_bits;
    if (memory->bits < 32 || !(is_vector || is_wide))
        return gpr_place(snippet_take(snippet, FILE_GPR, ANY_REGISTER));
    uint16_t bits = is_wide ? memory->bits : 128;
    return (struct place){FILE_VECTOR, snippet_take(snippet, FILE_VECTOR, ANY_REGISTER),
                          is_vector ? partner->place.element : memory->element, bits};
}

/* The widest plain move that the memory operand covers. */
static void name_move(const struct snippet *snippet, struct place place, unsigned bits,
                      bool is_store, char name[FORM_NAME_SIZE])
{
    bool is_vector = place.file == FILE_VECTOR;
    unsigned size = is_vector ? place.bits : 64;
    while (size > MAX(bits, 8))
        size /= 2;
    char in_register[8];
    char in_memory[8];
    snprintf(in_memory, sizeof in_memory, "m%u", size);
    snprintf(in_register, sizeof in_register, "r%u", is_store ? size : MAX(size, 32));
    const char *mnemonic = size < 32 && !is_store ? "movzx" : "mov";
    if (is_vector) {
        mnemonic = (size == 32 ? "vmovd" : size == 64 ? "vmovq" : "vmovups") + snippet->is_sse;
        text_copy(in_register, sizeof in_register, vector_register_name(size));
    }
    snprintf(name, FORM_NAME_SIZE, "%s %s, %s", mnemonic, is_store ? in_memory : in_register,
             is_store ? in_register : in_memory);
}

void links_store(struct snippet *snippet, struct address address, unsigned bits, struct place from)
{
    char name[FORM_NAME_SIZE];
    name_move(snippet, from, bits, true, name);
    EMIT(snippet, name, .registers = {from.number}, .address = address);
    snippet->is_round_trip = true;
}

void links_load(struct snippet *snippet, struct place to, struct address address, unsigned bits)
{
    char name[FORM_NAME_SIZE];
    name_move(snippet, to, bits, false, name);
    EMIT(snippet, name, .registers = {to.number}, .address = address);
    snippet->is_round_trip = true;
}

static void append_helper_name(struct buffer *name, const struct helper *helper)
{
    static const char *const kinds[] = {
        [HELPER_HOLD] = "hold",           [HELPER_CMOV] = "cmov",
        [HELPER_FLAGS_TRIP] = "cmp+cmov", [HELPER_BLEND] = "blend",
        [HELPER_MASK_TRIP] = "cmp+blend", [HELPER_FXCH_TRIP] = "fxch+hold"};
    static const char *const files[FILE_COUNT] = {
        [FILE_GPR] = "r64", [FILE_MASK] = "k", [FILE_MMX] = "mm", [FILE_X87] = "st"};
    static const char *const elements[] = {"integer", "half", "single", "double", "extended"};
    buffer_printf(name, "%s ", kinds[helper->kind]);
    if (helper->file == FILE_VECTOR)
        buffer_printf(name, "%s %s%s", vector_register_name(helper->bits),
                      elements[helper->element], helper->is_sse ? " sse" : "");
    else
        buffer_append_text(name, files[helper->file]);
}

/* One operation's inputs are all needed at once, so the chain through a cmov's or a blend's data
 * operand gives its latency from the flags or the mask too. */
void links_build_helper(struct snippet *snippet, const struct helper *helper, struct buffer *name)
{
    append_helper_name(name, helper);
    if (helper->file == FILE_X87) {
        x87_build_helper(snippet, helper->kind);
        return;
    }
    snippet->is_sse = helper->is_sse;
    snippet->state.vector_bits = MAX(helper->bits, 128);
    snippet->state.uses_evex = helper->file == FILE_MASK || helper->bits > 256 ||
                               helper->kind == HELPER_BLEND || helper->kind == HELPER_MASK_TRIP;
    snippet->state.x87_depth = helper->file == FILE_MMX ? 8 : 0;
    struct pattern value = helper->element == ELEMENT_INTEGER
                               ? pattern_of_integer(3, 64)
                               : pattern_of_float(1, helper->element);
    struct place place = {helper->file, snippet_take(snippet, helper->file, ANY_REGISTER),
                          helper->element, helper->bits};
    snippet_set(snippet, place, &value);
    uint8_t constant = snippet_constant(snippet, place, &value);
    const uint8_t mask = 1;
    snippet->state.masks[mask] = UINT64_MAX;
    if (helper->kind == HELPER_HOLD) {
        hold(snippet, place, place.number, constant);
    } else if (helper->kind == HELPER_CMOV) {
        EMIT(snippet, "cmovb r64, r64", .registers = {place.number, constant});
    } else if (helper->kind == HELPER_FLAGS_TRIP) {
        gpr_to_flags(snippet, place);
        flags_to_gpr(snippet, FLAG_CF, place, constant);
    } else if (helper->kind == HELPER_BLEND) {
        emit_blend(snippet, place, mask, constant, place.number);
    } else {
        vector_to_mask(snippet, place, mask);
        mask_to_vector(snippet, mask, place, constant);
    }
}
