#include "reports/analysis/x86/habits.h"

#include "support/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static double load_latency(struct machine *machine, const char *name, const char *source)
{
    const struct machine_form *form = machine_find(machine, name);
    struct end_name from = end_name_of(source);
    const struct form_latency *row =
        form ? machine_form_latency(form, &from, &(struct end_name){"op1"}, DATA_ORDINARY) : NULL;
    return row ? row->cycles : NAN;
}

void habits_learn(struct habits *habits, struct machine *machine)
{
    double plain = load_latency(machine, "mov r64, m64", "op2.base");
    double scaled = load_latency(machine, "mov r64, m64 [base+index*scale]", "op2.index");
    double indexed = load_latency(machine, "mov r64, m64 [base+index]", "op2.index");
    const struct machine_form *move = machine_find(machine, "mov r32, r32");
    if (isnan(machine->slot_cycles))
        machine->slot_cycles = move ? move->throughput : NAN;
    if (isnan(machine->load_latency))
        machine->load_latency = fmax(0, plain);
    double renamed = load_latency(machine, "mov r64, m64", "op2");
    double renames = machine_fact(machine, "memory_renaming");
    *habits = (struct habits){
        machine,
        .has_stack_engine = machine_fact(machine, "stack_engine") != 0,
        .stack_sync_takes_slot = machine_fact(machine, "stack_sync_takes_slot") > 0,
        .addresses_sync = machine_fact(machine, "stack_sync_for_addresses") > 0,
        .renames = isnan(renames) ? renamed < plain / 2 : renames > 0,
        .renames_stack = machine_fact(machine, "store_forwarding_push_pop") < plain / 2,
        .renames_relative = machine_fact(machine, "memory_renaming_relative") > 0,
        .splits_indexed = machine_fact(machine, "splits_indexed_operand") > 0,
        .splits_relative_immediate = machine_fact(machine, "splits_relative_immediate") > 0,
        .constants_take_entry = machine_fact(machine, "two_constants_take_entry") > 0,
        .syncs_form_chain = machine_fact(machine, "stack_sync_interval") > 0.9,
        .fuses_moves = machine_fact(machine, "fuses_mov_add") > 0,
        .scaled_latency = round(fmax(0, scaled - plain)),
        .indexed_latency = round(fmax(0, indexed - plain))};
}

static bool is_one_of(const char *mnemonic, const char *const *names)
{
    while (*names && !text_equal(mnemonic, *names))
        names++;
    return *names;
}

static bool has_immediate(const struct form *form)
{
    for (size_t i = 0; i < form->operand_count; i++)
        if (form->operands[i].kind == OPERAND_IMMEDIATE)
            return true;
    return false;
}

static bool fuses_with_branch(const struct machine *machine, const struct form *first,
                              const struct form *branch)
{
    bool is_test = text_equal(first->mnemonic, "test") || text_equal(first->mnemonic, "and");
    bool compares = text_equal(first->mnemonic, "test") || text_equal(first->mnemonic, "cmp");
    const struct operand *memory = form_explicit_address(first);
    if (!branch->flags_read || branch->flags_read & ~first->flags_written ||
        (memory && (memory->writes || first->shape & SHAPE_RIP)))
        return false;
    char fact[2 * FORM_NAME_SIZE];
    snprintf(fact, sizeof fact, "fuses_%s_jcc", first->mnemonic);
    double fuses = machine_fact(machine, fact);
    bool tests_one_odd_flag = branch->flags_read == FLAG_SF || branch->flags_read == FLAG_OF ||
                              branch->flags_read == FLAG_PF;
    /* Without the facts, only what every core fuses. */
    return (isnan(fuses) ? compares : fuses > 0) &&
           (is_test || !tests_one_odd_flag || machine_fact(machine, "fuses_cmp_js") > 0) &&
           (!memory || machine_fact(machine, has_immediate(first) ? "fuses_cmp_memory_immediate_jcc"
                                                                  : "fuses_cmp_memory_jcc") > 0);
}

static bool is_gpr(const struct operand *operand)
{
    return operand->kind == OPERAND_REGISTER && operand->file == FILE_GPR;
}

/* Together they are one instruction with a destination of its own. */
static bool fuses_with_move(const struct machine *machine, const struct form *move,
                            const struct form *next)
{
    static const char *const sums[] = {"add", "sub", "and", "or", "xor", "inc", "dec", "not", NULL};
    static const char *const shifts[] = {"shl", "shr", "sar", NULL};
    const struct operand *target = &move->operands[0];
    if (!text_equal(move->mnemonic, "mov") || !is_gpr(target) || !is_gpr(&move->operands[1]) ||
        target->register_bits < 32 || !is_gpr(&next->operands[0]) ||
        next->operands[0].number != target->number ||
        next->operands[0].register_bits != target->register_bits || form_explicit_address(next) ||
        (next->operand_count > 1 && is_gpr(&next->operands[1]) &&
         next->operands[1].number == target->number))
        return false;
    return is_one_of(next->mnemonic, sums) ||
           (is_one_of(next->mnemonic, shifts) && machine_fact(machine, "fuses_mov_shift") > 0);
}

static void fuse(const struct habits *habits, const struct decoded_instruction *decoded,
                 struct loop_instruction *instructions, size_t count)
{
    for (size_t i = count; i-- > 1;) {
        const struct form *first = &decoded[i - 1].form;
        const struct form *second = &decoded[i].form;
        instructions[i - 1].is_fused =
            !instructions[i].is_fused &&
            (second->branch == BRANCH_CONDITIONAL
                 ? fuses_with_branch(habits->machine, first, second)
                 : habits->fuses_moves && fuses_with_move(habits->machine, first, second));
    }
}

/* Pushes and pops only change an offset in the front end. Any other use of rsp, but as an address,
 * needs that added first. The first round finds whether a pass leaves an offset to the next. */
static void synchronise_stack(const struct habits *habits,
                              const struct decoded_instruction *decoded,
                              struct loop_instruction *instructions, size_t count)
{
    int64_t offset = 0;
    for (size_t step = 0; step < 2 * count; step++) {
        struct loop_instruction *instruction = &instructions[step % count];
        if (decoded[step % count].kind == KIND_STACK) {
            offset += decoded[step % count].stack_step;
            continue;
        }
        const char *mnemonic = decoded[step % count].form.mnemonic;
        bool only_offsets = text_equal(mnemonic, "lea") ||
                            (text_equal(mnemonic, "mov") && instruction->store.size == 0);
        bool reads = false;
        bool writes = false;
        for (size_t i = 0; i < instruction->input_count; i++)
            reads |= instruction->inputs[i].number == RSP &&
                     instruction->inputs[i].role != INPUT_OLD &&
                     (habits->addresses_sync ||
                      (instruction->inputs[i].role == INPUT_VALUE && !only_offsets));
        for (size_t i = 0; i < instruction->output_count; i++)
            writes |= instruction->outputs[i].number == RSP;
        if (reads && offset != 0 && step >= count) {
            instruction->synchronises = writes || habits->syncs_form_chain;
            instruction->synchronised = RSP;
            instruction->extra_slots += habits->stack_sync_takes_slot;
        }
        offset = reads || writes ? 0 : offset;
    }
}

/* Its rows say whether the form's load can be renamed: the content then arrives sooner than a load
 * could fetch it. */
static bool can_be_renamed(const struct loop_instruction *instruction, double load_latency)
{
    for (size_t i = 0; instruction->form && i < instruction->form->latencies.count; i++) {
        const struct form_latency *row = &instruction->form->latencies.items[i];
        if (row->data == DATA_ORDINARY &&
            text_equal(row->source.text, instruction->load.end.text)) {
            const struct form_latency *fetched =
                machine_form_latency(instruction->form, &instruction->load.address_end,
                                     &row->destination, DATA_ORDINARY);
            return fetched && row->cycles < fetched->cycles - load_latency / 2;
        }
    }
    return false;
}

static void spell_accesses(const struct habits *habits, const struct decoded_instruction *decoded,
                           struct loop_instruction *instruction)
{
    const struct address_parts *parts = &decoded->address;
    bool is_stack = decoded->kind == KIND_STACK;
    if (instruction->is_vector || !habits->renames || (is_stack && !habits->renames_stack) ||
        (decoded->form.shape & SHAPE_RIP && !habits->renames_relative))
        return;
    const uint64_t by_rsp = 1 + RSP + (ABSENT_REGISTER << 8);
    uint64_t own = 1U + parts->base + ((unsigned)parts->index << 8);
    bool is_pushed = is_stack && decoded->stack_step < 0;
    instruction->store.spelling = is_pushed ? by_rsp : own;
    if (is_stack && !is_pushed)
        instruction->load.spelling = by_rsp;
    else if (instruction->load.size > 0 &&
             can_be_renamed(instruction, habits->machine->load_latency))
        instruction->load.spelling = own;
}

/* Intel's cores keep a load and its operation in one slot only while that needs few inputs. */
static void split(const struct habits *habits, const struct decoded_instruction *decoded,
                  struct loop_instruction *instruction)
{
    const struct form *form = &decoded->form;
    const struct operand *memory = form_explicit_address(form);
    const struct machine_form *measured = instruction->form;
    if (!memory || memory->kind != OPERAND_MEMORY || !measured || measured->demand_count < 2 ||
        form->vector_index_bits)
        return;
    bool has_own_destination = form->operands[0].writes && !form->operands[0].reads;
    bool has_three = form->operand_count > 2 && form->operands[2].position == 3;
    if (form->shape & SHAPE_RIP)
        instruction->extra_slots += habits->splits_relative_immediate && has_immediate(form);
    else if (form->shape & SHAPE_INDEX && memory->reads)
        instruction->extra_slots +=
            habits->splits_indexed && (has_own_destination || has_three || memory->writes);
}

void habits_apply(const struct habits *habits, const struct decoded_instruction *decoded,
                  struct loop_instruction *instructions, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        unsigned shape = decoded[i].form.shape;
        if (shape & SHAPE_INDEX && instructions[i].form && !strchr(instructions[i].form->name, '['))
            instructions[i].load.extra_latency =
                shape & SHAPE_SCALE ? habits->scaled_latency : habits->indexed_latency;
        if (habits->constants_take_entry && decoded[i].kind != KIND_NO_OPERATION)
            instructions[i].constants = (uint8_t)(((shape & (SHAPE_DISP8 | SHAPE_DISP32)) != 0) +
                                                  has_immediate(&decoded[i].form));
        spell_accesses(habits, &decoded[i], &instructions[i]);
        split(habits, &decoded[i], &instructions[i]);
    }
    fuse(habits, decoded, instructions, count);
    if (habits->has_stack_engine)
        synchronise_stack(habits, decoded, instructions, count);
}
