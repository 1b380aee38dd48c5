#include "reports/analysis/x86/translate.h"

#include "isa/x86/recognise.h"
#include "reports/analysis/x86/data.h"
#include "reports/analysis/x86/domains.h"
#include "reports/analysis/x86/habits.h"
#include "reports/analysis/x86/operands.h"
#include "reports/analysis/x86/passes.h"
#include "reports/analysis/x86/stand_ins.h"
#include "support/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct translator {
    struct machine *machine;
    struct habits habits;
    struct trace straight; /* for code that comes without one */
    struct steady_passes passes;
    ARRAY(struct decoded_instruction) decoded;
    ARRAY(struct loop_instruction) instructions;
    assumption_list assumptions;
};

struct translator *translator_open(struct machine *machine)
{
    struct translator *translator = memory_allocate(1, sizeof *translator);
    translator->machine = machine;
    habits_learn(&translator->habits, machine);
    return translator;
}

/* Bytes that are no instruction end it, as a step of their own. */
static void trace_straight(struct trace *trace, struct bytes code)
{
    trace->steps.count = 0;
    for (size_t offset = 0; offset < code.size;) {
        struct decoded_instruction decoded;
        struct trace_step *step = ARRAY_PUSH(&trace->steps);
        *step = (struct trace_step){offset, .listed_at = offset};
        if (!instruction_decode(&decoded, (struct bytes){code.data + offset, code.size - offset}))
            return;
        memcpy(step->code, code.data + offset, step->size = decoded.size);
        offset += decoded.size;
        step->is_taken = decoded.form.branch == BRANCH_CONDITIONAL
                             ? offset == code.size && decoded.immediate == -(int64_t)offset
                             : decoded.form.branch != BRANCH_NONE;
    }
}

static void set_direction(struct form *form, bool is_taken)
{
    static const char suffix[] = " [taken]";
    size_t length = strlen(form->name) - (form->is_taken ? strlen(suffix) : 0);
    text_copy(form->name + length, sizeof form->name - length, is_taken ? suffix : "");
    form->is_taken = is_taken;
}

static void find_form(struct translator *translator, struct decoded_instruction *decoded,
                      struct loop_instruction *instruction)
{
    struct form *form = &decoded->form;
    const struct catalogue_entry *entry = recognise_nearest_form(form);
    if (entry)
        text_copy(form->name, sizeof form->name, entry->name);
    instruction->form = stand_in_for(translator->machine, decoded);
    int index = (int)(instruction - translator->instructions.items);
    if (form->is_repeated)
        assumption_add(&translator->assumptions, ASSUMED_FIGURE, index,
                       "`%s` repeats as few times as in the sweep", form->name);
    if (!instruction->form)
        assumption_add(&translator->assumptions, ASSUMED_FORM, index,
                       "`%s` was not measured: one slot and one cycle", form->name);
}

static bool decode_all(struct translator *translator, struct error *error)
{
    for (size_t i = 0; i < translator->passes.length; i++) {
        const struct trace_step *step = translator_step(translator, i);
        struct decoded_instruction *decoded = ARRAY_PUSH(&translator->decoded);
        if (!instruction_decode(decoded, (struct bytes){step->code, step->size}))
            return error_set(error, "the bytes after %zu instructions are no instruction", i);
        struct loop_instruction *instruction = ARRAY_PUSH(&translator->instructions);
        *instruction = (struct loop_instruction){
            .address = step->address, .size = step->size, .is_taken = step->is_taken};
        if (decoded->form.branch == BRANCH_CONDITIONAL)
            set_direction(&decoded->form, step->is_taken);
        if (step->is_erratic)
            assumption_add(&translator->assumptions, ASSUMED_BRANCH, (int)i,
                           "data decides the branch at %#llx: always %s, and never mispredicted",
                           (unsigned long long)step->listed_at,
                           step->is_taken ? "taken" : "not taken");
        find_form(translator, decoded, instruction);
    }
    return true;
}

/* Each pass then works on other registers than the last, and waits for none of those. */
static void note_moving_x87_stack(struct translator *translator)
{
    assumption_add(&translator->assumptions, ASSUMED_FIGURE, WHOLE_LOOP,
                   "a pass does not leave the x87 stack level: it never overflows or runs empty");
    unsigned written = 0;
    ARRAY_EACH(instruction, &translator->instructions) {
        uint8_t kept = 0;
        for (size_t i = 0; i < instruction->input_count; i++) {
            unsigned place = instruction->inputs[i].number - (unsigned)FIRST_X87;
            if (place >= FIRST_MMX - FIRST_X87 || written >> place & 1)
                instruction->inputs[kept++] = instruction->inputs[i];
        }
        instruction->input_count = kept;
        for (size_t i = 0; i < instruction->output_count; i++) {
            unsigned place = instruction->outputs[i].number - (unsigned)FIRST_X87;
            written |= place < FIRST_MMX - FIRST_X87 ? 1U << place : 0;
        }
    }
}

bool translator_read(struct translator *translator, const struct pass_code *pass,
                     struct loop_body *body, struct error *error)
{
    translator->decoded.count = translator->instructions.count = translator->assumptions.count = 0;
    bool has_trace = pass->trace && pass->trace->steps.count > 0;
    if (!has_trace)
        trace_straight(&translator->straight, pass->code);
    passes_choose(has_trace ? pass->trace : &translator->straight, &translator->passes);
    translator->passes.has_values = has_trace;
    if (!decode_all(translator, error))
        return false;
    struct operand_context context = {.has_stack_engine = translator->habits.has_stack_engine};
    for (size_t i = 0; i < translator->instructions.count; i++) {
        const struct decoded_instruction *decoded = &translator->decoded.items[i];
        struct loop_instruction *instruction = &translator->instructions.items[i];
        operands_translate(decoded, &context, instruction);
        passes_place_accesses(&translator->passes, i, instruction);
        data_classify(translator->decoded.items, &translator->passes, i, instruction);
        instruction->domain = domain_of(&decoded->form);
    }
    passes_mark_loop_ends(&translator->passes, translator->instructions.items);
    if (context.x87_top != 0)
        note_moving_x87_stack(translator);
    habits_apply(&translator->habits, translator->decoded.items, translator->instructions.items,
                 translator->instructions.count);
    habits_note_gaps(&translator->habits, translator->decoded.items, translator->decoded.count,
                     &translator->assumptions);
    *body = (struct loop_body){translator->instructions.items, translator->instructions.count,
                               .register_name = operands_register_name,
                               .assumptions = &translator->assumptions};
    return true;
}

const char *translator_form_name(const struct translator *translator, size_t instruction)
{
    return translator->decoded.items[instruction].form.name;
}

const struct trace_step *translator_step(const struct translator *translator, size_t instruction)
{
    return &translator->passes.steps[0][instruction];
}

void translator_close(struct translator *translator)
{
    if (!translator)
        return;
    free(translator->straight.steps.items);
    free(translator->decoded.items);
    free(translator->instructions.items);
    free(translator->assumptions.items);
    free(translator);
}
