#include "planner/x86/branches.h"

#include "isa/x86/jump_padding.h"

#include <string.h>

enum {
    /* Linux's selectors for 64-bit user code and for user data. */
    CODE_SELECTOR = 0x33,
    DATA_SELECTOR = 0x2b,
    TABLE_ENTRY_SIZE = 16,
    PLACES = 397,
};

struct layout {
    unsigned copies, spacing;
};

/* Predictors track only so many branches in a cache line, and only so many in their fastest level.
 */
static const struct layout layouts[VARIANT_COUNT] = {
    [VARIANT_INDEPENDENT] = {128, 32},
    [VARIANT_BROKEN] = {96, 64},
    [VARIANT_COMPACT] = {48, 16},
};

void branches_set_condition(struct snippet *snippet, const struct form *form)
{
    /* Comparands that make o, b, z, be, s, p, l and le true. Comparing 2 with 1 makes all false. */
    static const uint64_t makes_true[8][2] = {{1ULL << 63, 1}, {1, 2}, {1, 1}, {1, 2},
                                              {1, 2},          {1, 1}, {1, 2}, {1, 2}};
    const unsigned zero_condition = 2;
    if (!form->flags_read)
        return;
    bool is_loop = form->opcode.map == 0 && form->opcode.byte >= 0xe0;
    unsigned condition = is_loop ? zero_condition : form->opcode.byte >> 1 & 7U;
    bool is_negated = (form->opcode.byte & 1) != is_loop;
    bool holds = form->is_taken != is_negated;
    struct pattern left = pattern_of_integer(holds ? makes_true[condition][0] : 2, 64);
    struct pattern right = pattern_of_integer(holds ? makes_true[condition][1] : 1, 64);
    uint8_t first = snippet_constant(snippet, gpr_place(0), &left);
    uint8_t second = snippet_constant(snippet, gpr_place(0), &right);
    EMIT(snippet, "cmp r64, r64", .registers = {first, second});
}

void branches_pad_last(struct snippet *snippet, size_t start)
{
    struct buffer *code = &snippet->body.code;
    size_t size = code->size - start;
    size_t padding = jump_padding(snippet->state.code_address + start, size);
    if (padding == 0 || padding > LONGEST_NOP)
        return;
    buffer_append(code, (uint8_t[LONGEST_NOP]){0}, padding);
    memmove(code->data + start + padding, code->data + start, size);
    jump_padding_write(code->data + start, padding);
    snippet->body.instructions++;
}

void branches_emit(struct stream *stream)
{
    size_t start = stream->binding.snippet->body.code.size;
    stream_emit(stream);
    branches_pad_last(stream->binding.snippet, start);
}

static size_t next_boundary(const struct snippet *snippet, unsigned spacing)
{
    const size_t longest_branch = 10; /* with the move or the breaker before it */
    return (snippet->body.code.size + longest_branch + spacing - 1) / spacing * spacing;
}

static void pad_to(struct snippet *snippet, size_t offset)
{
    const uint8_t int3 = 0xcc;
    while (snippet->body.code.size < offset)
        buffer_append_byte(&snippet->body.code, int3);
}

/* Points the relative branch that the body ends with at `offset`. */
static void aim_last_branch(struct snippet *snippet, size_t displacement_size, size_t offset)
{
    struct buffer *code = &snippet->body.code;
    int64_t distance = (int64_t)offset - (int64_t)code->size;
    memcpy(code->data + code->size - displacement_size, &distance, displacement_size);
}

static void append_words(struct buffer *table, const uint64_t *words, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        buffer_append(table, &words[i], size);
}

/* What the branch reads to reach `target`: a pointer, a far pointer, or an interrupt frame. */
static void append_target(struct buffer *table, const struct form *form, uint64_t table_address,
                          uint64_t target)
{
    bool is_interrupt_return = form->branch == BRANCH_RETURN && !form->is_far;
    size_t size = form->is_far || is_interrupt_return ? form->operand_bits / 8U : 8;
    uint64_t next_frame = table_address + table->size + 5 * size;
    uint64_t words[] = {target, CODE_SELECTOR, 0x202, next_frame, DATA_SELECTOR};
    append_words(table, words, is_interrupt_return ? 5 : 2, size);
    while (form->branch != BRANCH_RETURN && table->size % TABLE_ENTRY_SIZE)
        buffer_append_byte(table, 0);
}

static void emit_taken(struct stream *stream, struct layout layout)
{
    struct binding *binding = &stream->binding;
    struct snippet *snippet = binding->snippet;
    const struct form *form = binding->form;
    const struct operand *first = &form->operands[0];
    /* The table's address is known before its content: it is the next memory to be added. */
    uint32_t table_address = snippet_next_address(snippet);
    struct buffer table = {0};
    for (unsigned i = 0; i < layout.copies; i++) {
        size_t offset = next_boundary(snippet, layout.spacing);
        uint64_t target = snippet->state.code_address + offset;
        stream->first_displacement = (int32_t)table.size;
        if (operand_is_encoded_register(first))
            EMIT(snippet, "mov r32, imm32", .registers = {binding->instruction.registers[0]},
                 .immediate = (int64_t)target);
        else if (first->kind != OPERAND_RELATIVE)
            append_target(&table, form, table_address, target);
        stream_emit(stream);
        if (first->kind == OPERAND_RELATIVE)
            aim_last_branch(snippet, first->bits / 8U, offset);
        pad_to(snippet, offset);
    }
    if (table.size > 0)
        snippet_add_memory(snippet, 0, table.size, buffer_bytes(&table));
    if (table.size > 0 && form->branch != BRANCH_RETURN)
        snippet->state.gprs[binding->instruction.address.base] = table_address;
    if (form->branch == BRANCH_RETURN) {
        snippet->state.gprs[RSP] = table_address;
        snippet->rewind.code.size = snippet->rewind.instructions = 0;
        snippet->current = &snippet->rewind;
        EMIT(snippet, "mov r32, imm32", .registers = {RSP}, .immediate = table_address);
    }
    buffer_free(&table);
}

/* A return is predicted only if a call came before it, so the two are measured together. */
static void emit_calls_and_return(struct stream *stream, struct layout layout)
{
    struct snippet *snippet = stream->binding.snippet;
    const size_t function = 64;
    EMIT(snippet, "jmp rel32", .immediate = 0);
    aim_last_branch(snippet, 4, 2 * function);
    pad_to(snippet, function);
    stream_emit(stream);
    pad_to(snippet, 2 * function);
    for (unsigned i = 0; i < layout.copies; i++) {
        size_t start = snippet->body.code.size;
        EMIT(snippet, "call rel32", .immediate = 0);
        branches_pad_last(snippet, start);
        aim_last_branch(snippet, 4, function);
        for (unsigned filled = 16; filled <= layout.spacing / 2; filled += 8)
            EMIT(snippet, "nop m32", .address.displacement = 0);
    }
    snippet->body.instructions += layout.copies - 1;
}

bool branches_build(struct snippet *snippet, const struct subject *subject,
                    enum throughput_variant variant)
{
    const struct form *form = &subject->form;
    struct layout layout = layouts[variant];
    bool falls_through = form->branch == BRANCH_CONDITIONAL && !form->is_taken;
    if (layout.copies == 0 || (falls_through && variant == VARIANT_BROKEN))
        return false;
    /* Predictors remember an address, and what another job left there can slow a loop for good. */
    if (!falls_through)
        snippet->state.code_address += snippet->serial % PLACES * 2 * STATE_PAGE;
    struct stream stream;
    stream_open(&stream, snippet, subject, (struct stream_options){.breaking = BREAK_CARRIED});
    stream_fill_pools(&stream);
    branches_set_condition(snippet, form);
    if (falls_through)
        while (stream.emitted < layout.copies)
            branches_emit(&stream);
    else if (text_equal(form->mnemonic, "ret") && !form->is_far)
        emit_calls_and_return(&stream, layout);
    else
        emit_taken(&stream, layout);
    snippet->copies = layout.copies;
    snippet->unroll = 1;
    if (form->is_far || text_starts_with(form->mnemonic, "iret"))
        snippet->traits |= JOB_MISSES_BRANCHES;
    return true;
}
