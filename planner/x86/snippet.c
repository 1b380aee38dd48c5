#include "planner/x86/snippet.h"

#include "isa/x86/catalogue.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    PAGE = 4096,
    DATA_ADDRESS = 0x70000000, /* shares a page table with the code, which saves the child a page */
    TILE_CONFIG_SIZE = 64,
};

/* k0 cannot be a write mask. */
static const uint32_t usable[FILE_COUNT] = {
    [FILE_GPR] = 0xffff & ~(1U << RSP | 1U << SNIPPET_LOOP_REGISTER),
    [FILE_VECTOR] = UINT32_MAX,
    [FILE_MASK] = 0xfe,
    [FILE_MMX] = 0xff,
    [FILE_TILE] = 0xff,
};

static struct section emptied(struct section section)
{
    buffer_clear(&section.code);
    return (struct section){.code = section.code};
}

void snippet_begin(struct snippet *snippet, struct target *target)
{
    buffer_clear(&snippet->regions);
    *snippet = (struct snippet){.target = target,
                                .setup = emptied(snippet->setup),
                                .body = emptied(snippet->body),
                                .rewind = emptied(snippet->rewind),
                                .current = &snippet->body,
                                .regions = snippet->regions,
                                .stored_state = snippet->stored_state,
                                .is_sse = true,
                                .copies = 1};
    state_init(&snippet->state);
}

/* Eight tiles of sixteen 64-byte rows. */
static void configure_tiles(struct snippet *snippet)
{
    uint8_t config[TILE_CONFIG_SIZE] = {[0] = 1};
    for (size_t tile = 0; tile < 8; tile++) {
        config[16 + 2 * tile] = 64;
        config[48 + tile] = 16;
    }
    uint32_t address =
        snippet_add_memory(snippet, 0, sizeof config, (struct bytes){config, sizeof config});
    snippet->state.uses_tiles = true;
    snippet->current = &snippet->setup;
    EMIT(snippet, "ldtilecfg m512", .address.displacement = (int32_t)address);
    snippet->current = &snippet->body;
}

void snippet_admit(struct snippet *snippet, const struct subject *subject)
{
    const struct form *form = &subject->form;
    struct machine_state *state = &snippet->state;
    for (size_t i = 0; i < form->operand_count; i++) {
        const struct operand *operand = &form->operands[i];
        if (operand->field == FIELD_FIXED && operand->kind == OPERAND_REGISTER &&
            operand->file != FILE_OTHER)
            snippet->taken[operand->file] |= 1U << operand->number;
        if (operand->field == FIELD_FIXED && operand->kind == OPERAND_MEMORY)
            snippet->taken[FILE_GPR] |= 1U << operand->number;
    }
    if (form->vector_bits > 0 && form->opcode.scheme != SCHEME_LEGACY)
        snippet->is_sse = false;
    snippet->has_evex_vectors |= form->opcode.scheme == SCHEME_EVEX;
    state->vector_bits = MAX(state->vector_bits, form_widest_vector(form));
    state->uses_evex |= form->opcode.scheme == SCHEME_EVEX || form_uses_file(form, FILE_MASK);
    if (form_uses_file(form, FILE_MMX))
        state->x87_depth = 8;
    if (form_uses_file(form, FILE_TILE) && !state->uses_tiles)
        configure_tiles(snippet);
    if (form_locks_memory(form))
        snippet->traits |= JOB_LOCKS_MEMORY;
    const char *misses = subject_rule(subject, "misses");
    if (misses)
        snippet->traits |= text_equal(misses, "caches") ? JOB_MISSES_CACHES : JOB_MISSES_BRANCHES;
}

struct job_code snippet_finish(struct snippet *snippet, unsigned loop_instructions)
{
    buffer_clear(&snippet->stored_state);
    buffer_append(&snippet->stored_state, &snippet->state, sizeof snippet->state);
    buffer_append(&snippet->stored_state, snippet->regions.data, snippet->regions.size);
    uint32_t fitting = loop_instructions / MAX(snippet->body.instructions, 1);
    return (struct job_code){
        .state = buffer_bytes(&snippet->stored_state),
        .setup = buffer_bytes(&snippet->setup.code),
        .body = buffer_bytes(&snippet->body.code),
        .rewind = buffer_bytes(&snippet->rewind.code),
        .unroll = snippet->unroll ? snippet->unroll : MAX(fitting, 1),
        .loop_register = SNIPPET_LOOP_REGISTER,
        .body_instructions = snippet->traits & JOB_MISSES_BRANCHES ? 0 : snippet->body.instructions,
        .rewind_instructions = snippet->rewind.instructions,
        .traits = snippet->traits,
    };
}

void snippet_free(struct snippet *snippet)
{
    buffer_free(&snippet->setup.code);
    buffer_free(&snippet->body.code);
    buffer_free(&snippet->rewind.code);
    buffer_free(&snippet->regions);
    buffer_free(&snippet->stored_state);
}

static uint32_t free_registers(const struct snippet *snippet, enum register_file file,
                               uint32_t allowed)
{
    return usable[file] & allowed & ~snippet->taken[file];
}

unsigned snippet_count_free(const struct snippet *snippet, enum register_file file,
                            uint32_t allowed)
{
    return (unsigned)__builtin_popcount(free_registers(snippet, file, allowed));
}

/* General registers go from the top, which leaves the four that have high bytes for last. */
uint8_t snippet_take(struct snippet *snippet, enum register_file file, uint32_t allowed)
{
    uint32_t available = free_registers(snippet, file, allowed);
    if (!available) {
        snippet->problem = "there are too few registers for it";
        return 1;
    }
    int number = file == FILE_GPR ? 31 - __builtin_clz(available) : __builtin_ctz(available);
    snippet->taken[file] |= 1U << number;
    return (uint8_t)number;
}

void snippet_set(struct snippet *snippet, struct place place, const struct pattern *pattern)
{
    struct machine_state *state = &snippet->state;
    if (place.file == FILE_GPR) {
        state->gprs[place.number] = pattern_low_word(pattern);
    } else if (place.file == FILE_MASK) {
        state->masks[place.number] = pattern_low_word(pattern);
    } else if (place.file == FILE_VECTOR) {
        memcpy(state->vectors[place.number], pattern->bytes, state->vector_bits / 8U);
    } else if (place.file == FILE_X87) {
        memcpy(state->x87[place.number], pattern->bytes, sizeof state->x87[0]);
    } else if (place.file == FILE_MMX) {
        /* An MMX write sets the exponent bits of the x87 register that it shares. */
        memset(state->x87[place.number], 0xff, 10);
        memcpy(state->x87[place.number], pattern->bytes, sizeof(uint64_t));
    }
}

void snippet_settle(struct snippet *snippet, struct place place)
{
    if (place.file != FILE_VECTOR)
        return;
    struct section *interrupted = snippet->current;
    snippet->current = &snippet->setup;
    snippet_emit_vector(snippet, place.element == ELEMENT_INTEGER ? "por" : "max", place,
                        place.number, place.number);
    snippet->current = interrupted;
}

uint8_t snippet_constant(struct snippet *snippet, struct place like, const struct pattern *pattern)
{
    size_t size = like.file == FILE_VECTOR ? sizeof pattern->bytes : sizeof(uint64_t);
    for (size_t i = 0; i < snippet->constant_count; i++) {
        const struct constant *known = &snippet->constants[i];
        if (known->place.file == like.file && known->place.bits >= like.bits &&
            memcmp(known->pattern.bytes, pattern->bytes, size) == 0)
            return known->place.number;
    }
    like.number = snippet_take(snippet, like.file, ANY_REGISTER);
    if (snippet->constant_count < SNIPPET_MAX_CONSTANTS)
        snippet->constants[snippet->constant_count++] = (struct constant){like, *pattern};
    snippet_set(snippet, like, pattern);
    snippet_settle(snippet, like);
    return like.number;
}

uint32_t snippet_next_address(const struct snippet *snippet)
{
    return (uint32_t)(DATA_ADDRESS + snippet->next_page * PAGE);
}

uint32_t snippet_add_memory(struct snippet *snippet, size_t offset, size_t size,
                            struct bytes pattern)
{
    size_t address = snippet_next_address(snippet) + offset;
    snippet->next_page += howmany(offset + size, PAGE);
    state_append_region(&snippet->regions, address, size, pattern);
    return (uint32_t)address;
}

void snippet_add(struct snippet *snippet, const struct instruction *instruction)
{
    instruction_encode(instruction, &snippet->current->code);
    snippet->current->instructions++;
}

void snippet_emit(struct snippet *snippet, const char *name, struct arguments arguments)
{
    struct instruction instruction = {.form = catalogue_form(name),
                                      .address = arguments.address,
                                      .immediate = arguments.immediate};
    const struct form *form = instruction.form;
    size_t given = 0;
    for (size_t i = 0; i < form->operand_count; i++)
        if (operand_is_encoded_register(&form->operands[i]))
            instruction.registers[i] = arguments.registers[given++];
    if (features_missing(&snippet->target->features, form))
        snippet->problem = "it needs a helper instruction that this CPU lacks";
    snippet_add(snippet, &instruction);
}

const char *vector_register_name(unsigned bits)
{
    return bits > 256 ? "zmm" : bits > 128 ? "ymm" : "xmm";
}

void snippet_emit_vector(struct snippet *snippet, const char *stem, struct place to, uint8_t left,
                         uint8_t right)
{
    const char *type = to.element == ELEMENT_DOUBLE ? "pd" : "ps";
    bool is_logic = text_equal(stem, "por") || text_equal(stem, "pand");
    if (is_logic && to.bits == 256 && !features_have(&snippet->target->features, "avx2"))
        stem++; /* por becomes orps: the first AVX cores have no wide integer logic */
    else if (stem[0] == 'p')
        type = is_logic && to.bits > 256 ? "q" : "";
    const char *width = vector_register_name(to.bits);
    char name[FORM_NAME_SIZE];
    if (snippet->is_sse) {
        assert(left == to.number);
        snprintf(name, sizeof name, "%s%s xmm, xmm", stem, type);
        EMIT(snippet, name, .registers = {to.number, right});
    } else {
        snprintf(name, sizeof name, "v%s%s %s, %s, %s", stem, type, width, width, width);
        EMIT(snippet, name, .registers = {to.number, left, right});
    }
}

void snippet_emit_copy(struct snippet *snippet, struct place to, uint8_t from)
{
    static const char *const moves[FILE_COUNT] = {
        [FILE_GPR] = "mov r64, r64", [FILE_MASK] = "kmovw k, k", [FILE_MMX] = "movq mm, mm"};
    const char *name = to.file != FILE_VECTOR ? moves[to.file]
                       : snippet->is_sse      ? "movaps xmm, xmm"
                       : to.bits > 256        ? "vmovaps zmm, zmm"
                       : to.bits > 128        ? "vmovaps ymm, ymm"
                                              : "vmovaps xmm, xmm";
    EMIT(snippet, name, .registers = {to.number, from});
}

struct helper snippet_choose_helper(const struct snippet *snippet, enum helper_kind kind,
                                    struct place place)
{
    struct helper helper = {.kind = kind, .file = place.file};
    bool uses_mask = kind == HELPER_FROM_MASK || kind == HELPER_TO_MASK;
    helper.is_sse = place.file == FILE_VECTOR && snippet->is_sse && !uses_mask;
    if (helper_touches_memory(&helper) || kind == HELPER_MULTIPLY) {
        helper.bits = place.bits;
        helper.element = place.file == FILE_X87 ? place.element : ELEMENT_INTEGER;
    } else if (place.file == FILE_VECTOR && (kind == HELPER_HOLD || uses_mask)) {
        helper.bits = place.bits;
        helper.element = place.element == ELEMENT_HALF ? ELEMENT_SINGLE : place.element;
    }
    for (size_t i = 0; snippet->choices && i < snippet->choices->count; i++)
        if (helper_family(&snippet->choices->items[i]) == helper_family(&helper))
            helper.candidate = snippet->choices->items[i].candidate;
    return helper;
}

unsigned snippet_count_helper(struct snippet *snippet, enum helper_kind kind, struct place place)
{
    struct helper helper = snippet_choose_helper(snippet, kind, place);
    size_t index = 0;
    while (index < snippet->helper_count &&
           !helper_equals(&snippet->helpers[index].helper, &helper))
        index++;
    assert(index < SNIPPET_MAX_HELPERS);
    if (index == snippet->helper_count)
        snippet->helpers[snippet->helper_count++] = (struct helper_use){helper, 0};
    snippet->helpers[index].count++;
    return helper.candidate;
}

void snippet_lengthen(struct snippet *snippet, size_t start, size_t length)
{
    const uint8_t ignored_prefix = 0x3e;
    struct buffer *code = &snippet->current->code;
    while (code->size - start < length) {
        buffer_append_byte(code, 0);
        memmove(code->data + start + 1, code->data + start, code->size - start - 1);
        code->data[start] = ignored_prefix;
    }
}
