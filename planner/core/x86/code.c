#include "planner/core/x86/code.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

void code_add_memory(struct snippet *snippet)
{
    const uint8_t zero = 0;
    uint32_t address = snippet_add_memory(snippet, 0, 2 * STATE_PAGE, (struct bytes){&zero, 1});
    snippet->state.gprs[BASE] = snippet->state.gprs[OTHER_BASE] = address;
    snippet->state.gprs[RSP] = address + STATE_PAGE + STATE_PAGE / 2;
}

void code_repeat(struct core_point *point, sequence *step, unsigned period, unsigned count)
{
    struct snippet *snippet = point->snippet;
    period = MIN(period, count);
    assert(period > 0);
    for (unsigned i = 0; i < period; i++)
        step(point, i);
    snippet->current = &snippet->rewind;
    for (unsigned i = 0; i < count % period; i++)
        step(point, i);
    snippet->unroll = count / period;
    snippet->traits |= JOB_KEEPS_UNROLL;
    point->scale = snippet->unroll;
}

void code_mix(struct core_point *point, unsigned position)
{
    struct snippet *snippet = point->snippet;
    switch (position % MIX_PERIOD) {
    case 0:
        EMIT(snippet, "lea r64, m [base+disp8]", .registers = {RCX}, AT(BASE, 1));
        break;
    case 1:
        EMIT(snippet, "pshufd xmm, xmm, imm8", .registers = {4, 5});
        break;
    case 2:
        EMIT(snippet, "mov r64, m64", .registers = {RDX}, AT(BASE, 8));
        break;
    case 4:
        EMIT(snippet, "mov m64, r64", .registers = {BASE}, AT(BASE, LINE));
        break;
    case 5:
        EMIT(snippet, "xor r32, r32", .registers = {R8, R8});
        break;
    case 6:
        EMIT(snippet, "movaps xmm, m128", .registers = {6}, AT(BASE, 16));
        break;
    default:
        EMIT(snippet, "xorps xmm, xmm", .registers = {7, 7});
    }
}

void code_use_vectors(struct snippet *snippet, unsigned bits)
{
    snippet->state.vector_bits = (uint16_t)MAX(snippet->state.vector_bits, bits);
    snippet->state.uses_evex |= bits > 256;
}

static const struct move {
    const char *load, *store;
} moves[] = {
    {"movzx r32, m8", "mov m8, r8"},
    {"movzx r32, m16", "mov m16, r16"},
    {"mov r32, m32", "mov m32, r32"},
    {"mov r64, m64", "mov m64, r64"},
    {"movups xmm, m128", "movups m128, xmm"},
    {"vmovups ymm, m256", "vmovups m256, ymm"},
    {"vmovups zmm, m512", "vmovups m512, zmm"},
};

/* SSE beside wide registers would cost a transition. */
static const struct move *move_of(struct snippet *snippet, unsigned size)
{
    static const struct move narrow_among_wide = {"vmovups xmm, m128", "vmovups m128, xmm"};
    code_use_vectors(snippet, 8 * size);
    return size == 16 && snippet->state.vector_bits > 128 ? &narrow_among_wide
                                                          : &moves[__builtin_ctz(size)];
}

void code_load(struct snippet *snippet, unsigned size, uint8_t base, unsigned offset)
{
    EMIT(snippet, move_of(snippet, size)->load, AT(base, offset));
}

void code_store(struct snippet *snippet, unsigned size, uint8_t base, unsigned offset)
{
    EMIT(snippet, move_of(snippet, size)->store, AT(base, offset));
}

void code_move(struct snippet *snippet, unsigned place)
{
    snippet->state.code_address += place * 2 * STATE_PAGE;
}

void code_branch(struct snippet *snippet, const char *form, size_t target)
{
    struct buffer *code = &snippet->current->code;
    EMIT(snippet, form, .immediate = 0);
    int32_t distance = (int32_t)target - (int32_t)code->size;
    memcpy(code->data + code->size - sizeof distance, &distance, sizeof distance);
}

void code_pad(struct snippet *snippet, size_t offset)
{
    const uint8_t int3 = 0xcc;
    while (snippet->current->code.size < offset)
        buffer_append_byte(&snippet->current->code, int3);
}

size_t code_begin_loop(struct snippet *snippet, uint8_t counter, unsigned count)
{
    snippet->unroll = 1;
    /* The loop's exit, which also says that the count of instructions is not known. */
    snippet->traits |= JOB_MISSES_BRANCHES;
    EMIT(snippet, "mov r32, imm32", .registers = {counter}, .immediate = count);
    while (snippet->current->code.size % 16 != 0)
        EMIT(snippet, "nop", .immediate = 0);
    return snippet->current->code.size;
}

void code_end_loop(struct snippet *snippet, uint8_t counter, size_t start)
{
    EMIT(snippet, "dec r32", .registers = {counter});
    code_branch(snippet, "jnz rel32", start);
}

static void add_filler(struct core_point *point, size_t length)
{
    size_t start = point->snippet->current->code.size;
    if (!point->filler.is_fit)
        point->snippet->problem = "it needs a filler that takes exactly one slot, and none does";
    filler_emit(point->snippet, point->filler.filler);
    snippet_lengthen(point->snippet, start, length);
}

void code_fill(struct core_point *point, unsigned position)
{
    (void)position;
    add_filler(point, FULL_RATE_LENGTH);
}

void code_long_mix(struct core_point *point, unsigned position)
{
    size_t start = point->snippet->current->code.size;
    code_mix(point, position);
    snippet_lengthen(point->snippet, start, FULL_RATE_LENGTH);
}

void code_complete_group(struct core_point *point)
{
    const struct section *section = point->snippet->current;
    size_t end = roundup(section->code.size, (size_t)GROUP_SLOTS * FULL_RATE_LENGTH);
    for (size_t left = -section->instructions % GROUP_SLOTS; left > 0; left--)
        add_filler(point, (end - section->code.size) / left);
}
