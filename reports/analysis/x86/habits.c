#include "reports/analysis/x86/habits.h"

#include "reports/analysis/x86/fusion.h"
#include "support/text.h"

#include <math.h>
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
    bool knows_width = !isnan(machine->slot_cycles);
    if (!knows_width)
        machine->slot_cycles = move ? move->throughput : NAN;
    if (isnan(machine->load_latency))
        machine->load_latency = fmax(0, plain);
    double renamed = load_latency(machine, "mov r64, m64", "op2");
    double renames = machine_fact(machine, "memory_renaming");
    const struct machine_form *transfer = machine_find(machine, "movd xmm, r32");
    *habits = (struct habits){
        machine,
        .has_stack_engine = machine_fact(machine, "stack_engine") != 0,
        .stack_sync_takes_slot = machine_fact(machine, "stack_sync_takes_slot") > 0,
        .addresses_sync = machine_fact(machine, "stack_sync_for_addresses") > 0,
        .renames = isnan(renames) ? renamed < plain / 2 : renames > 0,
        .renames_stack = machine_fact(machine, "store_forwarding_push_pop") < plain / 2,
        .renames_relative = machine_fact(machine, "memory_renaming_relative") > 0,
        .renames_moving = machine_fact(machine, "memory_renaming_moving") > 0,
        .renames_any_spelling = machine_fact(machine, "store_forwarding_8_to_8") < plain / 2,
        .splits_indexed = machine_fact(machine, "splits_indexed_operand") > 0,
        .splits_relative_immediate = machine_fact(machine, "splits_relative_immediate") > 0,
        .constants_take_entry = machine_fact(machine, "two_constants_take_entry") > 0,
        .syncs_form_chain = machine_fact(machine, "stack_sync_interval") > 0.9,
        .knows_width = knows_width,
        .knows_fusion = !isnan(machine_fact(machine, "fuses_cmp_jcc")),
        .knows_stack = !isnan(machine_fact(machine, "stack_engine")),
        .fuses_no_operations = machine_fact(machine, "fuses_add_nop") > 0,
        .fuses_moves = machine_fact(machine, "fuses_mov_add") > 0,
        .transfer_cycles = transfer ? fmax(0, transfer->throughput) : 0,
        .scaled_latency = round(fmax(0, scaled - plain)),
        .indexed_latency = round(fmax(0, indexed - plain))};
}

static bool adds_constant(const struct decoded_instruction *decoded)
{
    static const char *const steps[] = {"inc", "dec", NULL};
    static const char *const sums[] = {"add", "sub", NULL};
    const struct form *form = &decoded->form;
    if (form->operand_count == 0 || !operand_is_gpr(&form->operands[0]))
        return false;
    if (text_equal(form->mnemonic, "lea"))
        return decoded->address.base == form->operands[0].number && !(form->shape & SHAPE_INDEX);
    return text_is_one_of(form->mnemonic, form_has_immediate(form) ? sums : steps);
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
    uint64_t own =
        habits->renames_any_spelling ? by_rsp : 1U + parts->base + ((unsigned)parts->index << 8);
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
        instruction->extra_slots += habits->splits_relative_immediate && form_has_immediate(form);
    else if (form->shape & SHAPE_INDEX && memory->reads)
        instruction->extra_slots +=
            habits->splits_indexed && (has_own_destination || has_three || memory->writes);
}

static bool moves_into_vector(const struct form *form)
{
    const struct operand *first = &form->operands[0];
    if (form->vector_bits == 0 || first->file != FILE_VECTOR || !first->writes)
        return false;
    for (size_t i = 1; i < form->operand_count; i++)
        if (operand_is_gpr(&form->operands[i]) && form->operands[i].reads)
            return true;
    return false;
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
                                                  form_has_immediate(&decoded[i].form));
        instructions[i].keeps_renaming =
            habits->renames_any_spelling || (habits->renames_moving && adds_constant(&decoded[i]));
        instructions[i].store.is_indexed = shape & SHAPE_INDEX;
        instructions[i].transfer_cycles =
            moves_into_vector(&decoded[i].form) ? habits->transfer_cycles : 0;
        spell_accesses(habits, &decoded[i], &instructions[i]);
        split(habits, &decoded[i], &instructions[i]);
    }
    fusion_apply(habits, decoded, instructions, count);
    if (habits->has_stack_engine)
        synchronise_stack(habits, decoded, instructions, count);
}

static void note_gap(assumption_list *assumptions, enum assumption_kind kind, int instruction,
                     const char *what, const char *guess)
{
    assumption_add(assumptions, kind, instruction,
                   "%s not measured: %s; `opsweep core` measures that", what, guess)
        ->is_about_rates = true;
}

void habits_note_gaps(const struct habits *habits, const struct decoded_instruction *decoded,
                      size_t count, assumption_list *assumptions)
{
    if (!habits->knows_width)
        note_gap(assumptions, ASSUMED_FACT, WHOLE_LOOP, "the core's width was",
                 isnan(habits->machine->slot_cycles) ? "it has no limit"
                                                     : "it is the rate of moves");
    if (habits->machine->curves[CURVE_LOOP].count == 0)
        note_gap(assumptions, ASSUMED_DATA, WHOLE_LOOP, "fetching and the buffers were",
                 "they set no limit");
    for (size_t i = 0; i < count && !(habits->knows_fusion && habits->knows_stack); i++) {
        if (!habits->knows_fusion && i > 0 && decoded[i].form.branch == BRANCH_CONDITIONAL &&
            decoded[i].form.flags_read & decoded[i - 1].form.flags_written)
            note_gap(assumptions, ASSUMED_FACT, (int)i, "fusion was",
                     "only cmp and test fuse with a branch");
        if (!habits->knows_stack && decoded[i].kind == KIND_STACK)
            note_gap(assumptions, ASSUMED_FACT, (int)i, "the stack engine was",
                     "pushes and pops do not wait for rsp");
    }
}
