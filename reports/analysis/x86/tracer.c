#include "reports/analysis/x86/tracer.h"

#include <stddef.h>
#include <string.h>
#include <sys/param.h>

struct run {
    struct tracer *tracer;
    const struct decoded_instruction *instruction;
    uint64_t addresses[FORM_MAX_OPERANDS];
    uint64_t values[FORM_MAX_OPERANDS];
};

static uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15;
    return value ^ value >> 29;
}

static uint64_t low_bits(uint64_t value, unsigned bits)
{
    return bits >= 64 ? value : value & ((1ULL << bits) - 1);
}

static uint64_t signed_bits(uint64_t value, unsigned bits)
{
    uint64_t sign = 1ULL << ((bits - 1) & 63);
    return (low_bits(value, bits) ^ sign) - sign;
}

/* An aligned address of its own. */
static uint64_t pointer_from(uint64_t seed)
{
    return scramble(seed + 1) >> 24 << 6;
}

void tracer_start(struct tracer *tracer, struct bytes state)
{
    tracer->epoch++;
    tracer->regions = (struct bytes){0};
    tracer->code_address = STATE_CODE_ADDRESS;
    for (unsigned i = 0; i < GPR_COUNT; i++)
        tracer->gprs[i] = pointer_from(i);
    tracer->segments[SEGMENT_FS] = pointer_from(GPR_COUNT);
    tracer->segments[SEGMENT_GS] = pointer_from(GPR_COUNT + 1);
    struct machine_state stored;
    if (state.size < sizeof stored)
        return;
    memcpy(&stored, state.data, offsetof(struct machine_state, vectors));
    memcpy(tracer->gprs, stored.gprs, sizeof stored.gprs);
    tracer->code_address = stored.code_address;
    if (stored.fs_base)
        tracer->segments[SEGMENT_FS] = stored.fs_base;
    if (stored.gs_base)
        tracer->segments[SEGMENT_GS] = stored.gs_base;
    tracer->regions = state_regions(state);
}

static uint64_t initial_word(const struct tracer *tracer, uint64_t address)
{
    struct state_region region;
    struct bytes pattern;
    struct bytes found = {0};
    uint64_t offset = 0;
    for (struct bytes rest = tracer->regions; state_next_region(&rest, &region, &pattern);) {
        if (address - region.address < region.size && region.kind != REGION_VIEW &&
            (region.kind != REGION_WINDOW || found.size == 0)) {
            found = pattern;
            offset = address - region.address;
        }
    }
    if (found.size == 0)
        return pointer_from(address);
    uint64_t word = 0;
    offset %= found.size;
    for (unsigned i = 0; i < 8; i++, offset = offset + 1 == found.size ? 0 : offset + 1)
        word |= (uint64_t)found.data[offset] << 8 * i;
    return word;
}

/* A word that another has displaced goes back to what it was at the start. */
static uint64_t *word_at(struct tracer *tracer, uint64_t address)
{
    address &= ~7ULL;
    struct traced_word *word = &tracer->words[scramble(address) & (TRACER_WORDS - 1)];
    if (word->epoch != tracer->epoch || word->address != address)
        *word = (struct traced_word){address, initial_word(tracer, address), tracer->epoch};
    return &word->value;
}

static uint64_t read_memory(struct tracer *tracer, uint64_t address, unsigned bits)
{
    unsigned shift = address % 8 * 8;
    uint64_t value = *word_at(tracer, address) >> shift;
    if (shift > 0 && shift + bits > 64)
        value |= *word_at(tracer, address + 8) << (64 - shift);
    return low_bits(value, bits);
}

static void write_memory(struct tracer *tracer, uint64_t address, unsigned bits, uint64_t value)
{
    unsigned shift = address % 8 * 8;
    uint64_t mask = low_bits(UINT64_MAX, bits);
    uint64_t *word = word_at(tracer, address);
    *word ^= (*word ^ value << shift) & mask << shift;
    if (shift > 0 && shift + bits > 64) {
        word = word_at(tracer, address + 8);
        *word ^= (*word ^ value >> (64 - shift)) & mask >> (64 - shift);
    }
}

static uint64_t explicit_address(const struct run *run, uint32_t offset, bool is_accessed)
{
    const struct tracer *tracer = run->tracer;
    const struct decoded_instruction *instruction = run->instruction;
    const struct address_parts *parts = &instruction->address;
    uint64_t address = (uint64_t)parts->displacement;
    if (instruction->form.shape & SHAPE_RIP)
        address += tracer->code_address + offset + instruction->size;
    if (parts->base < GPR_COUNT)
        address += tracer->gprs[parts->base];
    if (parts->index < GPR_COUNT && !instruction->form.vector_index_bits)
        address += tracer->gprs[parts->index] * parts->scale;
    return low_bits(address, parts->is_narrow ? 32 : 64) +
           (is_accessed ? tracer->segments[parts->segment] : 0);
}

static bool is_gpr(const struct operand *operand)
{
    return operand->kind == OPERAND_REGISTER && operand->file == FILE_GPR;
}

static void read_operand(struct run *run, size_t index, uint32_t offset)
{
    const struct operand *operand = &run->instruction->form.operands[index];
    const uint64_t *gprs = run->tracer->gprs;
    uint64_t value = (uint64_t)run->instruction->immediate;
    if (is_gpr(operand)) {
        value =
            low_bits(gprs[operand->number] >> 8 * operand->is_high_byte, operand->register_bits);
    } else if (operand->kind == OPERAND_REGISTER) {
        value = pointer_from(operand->number);
    } else if (operand->kind == OPERAND_ADDRESS) {
        value = explicit_address(run, offset, false);
    } else if (operand->kind == OPERAND_MEMORY) {
        bool is_pushed = run->instruction->operation == OPERATION_PUSH;
        run->addresses[index] =
            operand->field != FIELD_FIXED
                ? explicit_address(run, offset, true)
                : gprs[operand->number % GPR_COUNT] - (is_pushed ? operand->bits / 8U : 0);
        if (operand->reads && !run->instruction->form.vector_bits)
            value = read_memory(run->tracer, run->addresses[index], operand->bits);
    }
    run->values[index] = value;
}

static void write_operand(const struct run *run, size_t index, uint64_t value)
{
    const struct operand *operand = &run->instruction->form.operands[index];
    if (operand->kind == OPERAND_MEMORY && !run->instruction->form.vector_bits)
        write_memory(run->tracer, run->addresses[index], operand->bits, value);
    if (!is_gpr(operand))
        return;
    uint64_t *gpr = &run->tracer->gprs[operand->number];
    unsigned shift = 8U * operand->is_high_byte;
    if (operand->register_bits >= 32)
        *gpr = low_bits(value, operand->register_bits);
    else
        *gpr ^= (*gpr ^ value << shift) & low_bits(UINT64_MAX, operand->register_bits) << shift;
}

static void run_unknown(const struct run *run)
{
    const struct form *form = &run->instruction->form;
    uint64_t mixed = form->opcode.byte;
    for (size_t i = 0; i < form->operand_count; i++)
        if (form->operands[i].reads)
            mixed = scramble(mixed + run->values[i]);
    for (size_t i = 0; i < form->operand_count; i++)
        if (form->operands[i].writes)
            write_operand(run, i, pointer_from(mixed + i));
}

static void run_stack(const struct run *run)
{
    const struct form *form = &run->instruction->form;
    size_t slot = form->operand_count;
    while (slot > 0 && form->operands[--slot].kind != OPERAND_MEMORY) {
    }
    uint64_t *gprs = run->tracer->gprs;
    if (run->instruction->operation == OPERATION_PUSH) {
        gprs[RSP] = run->addresses[slot];
        write_operand(run, slot, run->values[0]);
        return;
    }
    gprs[RSP] = run->addresses[slot] + form->operands[slot].bits / 8U +
                (uint64_t)run->instruction->immediate;
    if (run->instruction->operation == OPERATION_LEAVE)
        gprs[RBP] = run->values[slot];
    else if (form->branch == BRANCH_NONE)
        write_operand(run, 0, run->values[slot]);
}

static void run_string(const struct run *run)
{
    const struct form *form = &run->instruction->form;
    for (size_t i = 0; i < form->operand_count; i++)
        if (form->operands[i].kind == OPERAND_MEMORY)
            run->tracer->gprs[form->operands[i].number] += form->operands[i].bits / 8U;
}

/* False for an operation that is not of this kind. */
static bool compute(const struct run *run, uint64_t *result)
{
    const struct form *form = &run->instruction->form;
    size_t first = form->operand_count > 2 && form->operands[2].position == 3;
    uint64_t left = run->values[first];
    uint64_t right = run->values[first + 1];
    unsigned count = (unsigned)right & (form->operand_bits == 64 ? 63 : 31);
    uint64_t extended = signed_bits(left, form->operand_bits);
    const uint64_t results[] = {
        [OPERATION_MOVE] = right,
        [OPERATION_MOVE_SIGNED] = signed_bits(right, form->operands[1].bits),
        [OPERATION_EXCHANGE] = right,
        [OPERATION_ADDRESS] = right,
        [OPERATION_ADD] = left + right,
        [OPERATION_SUBTRACT] = left - right,
        [OPERATION_INCREMENT] = left + 1,
        [OPERATION_DECREMENT] = left - 1,
        [OPERATION_NEGATE] = -left,
        [OPERATION_NOT] = ~left,
        [OPERATION_AND] = left & right,
        [OPERATION_OR] = left | right,
        [OPERATION_XOR] = left ^ right,
        [OPERATION_SHIFT_LEFT] = left << count,
        [OPERATION_SHIFT_RIGHT] = left >> count,
        [OPERATION_SHIFT_SIGNED] = (uint64_t)((int64_t)extended >> count),
        [OPERATION_MULTIPLY] = left * right,
        [OPERATION_SIGN] = (uint64_t)((int64_t)signed_bits(right, form->operand_bits) >> 63),
    };
    enum operation operation = run->instruction->operation;
    if (operation == OPERATION_OTHER || operation >= COUNT_OF(results) || !form->operands[0].writes)
        return false;
    *result = results[operation];
    return true;
}

struct traced_step tracer_run(struct tracer *tracer, const struct decoded_instruction *instruction,
                              uint32_t offset)
{
    const struct form *form = &instruction->form;
    struct run run = {tracer, instruction};
    struct traced_step step = {.rax = tracer->gprs[RAX], .rdx = tracer->gprs[RDX]};
    enum operation operation = instruction->operation;
    for (size_t i = 0; i < form->operand_count; i++) {
        const struct operand *operand = &form->operands[i];
        read_operand(&run, i, offset);
        step.last_source = operand->position > 0 ? run.values[i] : step.last_source;
        if (operand->kind == OPERAND_MEMORY && operand->reads)
            step.load = run.addresses[i];
        if (operand->kind == OPERAND_MEMORY && operand->writes)
            step.store = run.addresses[i];
    }
    uint64_t result = 0;
    if (compute(&run, &result)) {
        write_operand(&run, 0, result);
        if (operation == OPERATION_EXCHANGE)
            write_operand(&run, 1, run.values[0]);
    } else if (operation >= OPERATION_PUSH && operation <= OPERATION_LEAVE) {
        run_stack(&run);
    } else if (operation == OPERATION_STRING) {
        run_string(&run);
    } else {
        run_unknown(&run);
    }
    return step;
}
