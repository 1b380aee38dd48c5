#include "reports/analysis/x86/translate.h"

#include "isa/x86/recognise.h"
#include "reports/analysis/x86/operands.h"
#include "reports/analysis/x86/tracer.h"
#include "support/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    TRACED_PASSES = 5, /* the last three give the addresses and their strides */
};

struct translator {
    struct machine *machine;
    ARRAY(struct decoded_instruction) decoded;
    ARRAY(struct loop_instruction) instructions;
    assumption_list assumptions;
    struct tracer tracer;
};

struct translator *translator_open(struct machine *machine)
{
    struct translator *translator = memory_allocate(1, sizeof *translator);
    translator->machine = machine;
    return translator;
}

static void set_direction(struct form *form, bool is_taken)
{
    static const char suffix[] = " [taken]";
    size_t length = strlen(form->name) - (form->is_taken ? strlen(suffix) : 0);
    text_copy(form->name + length, sizeof form->name - length, is_taken ? suffix : "");
    form->is_taken = is_taken;
}

static void find_form(struct translator *translator, struct form *form,
                      struct loop_instruction *instruction)
{
    const struct catalogue_entry *entry = recognise_nearest_form(form);
    if (entry)
        text_copy(form->name, sizeof form->name, entry->name);
    instruction->form = machine_find(translator->machine, form->name);
    if (!instruction->form)
        assumption_add(&translator->assumptions, ASSUMED_FORM,
                       (int)(instruction - translator->instructions.items),
                       "`%s` was not measured: one slot and one cycle", form->name);
}

static bool decode_all(struct translator *translator, const struct pass_code *pass,
                       struct error *error)
{
    uint32_t offset = 0;
    for (size_t i = 0; pass->steps ? i < pass->step_count : offset < pass->code.size; i++) {
        offset = pass->steps ? pass->steps[i].offset : offset;
        struct decoded_instruction *decoded = ARRAY_PUSH(&translator->decoded);
        if (offset >= pass->code.size ||
            !instruction_decode(decoded,
                                (struct bytes){pass->code.data + offset, pass->code.size - offset}))
            return error_set(error, "the bytes at offset %u are no instruction", offset);
        struct loop_instruction *instruction = ARRAY_PUSH(&translator->instructions);
        *instruction = (struct loop_instruction){.offset = offset, .size = decoded->size};
        offset += decoded->size;
        instruction->is_taken = decoded->form.branch != BRANCH_NONE;
        if (decoded->form.branch == BRANCH_CONDITIONAL) {
            instruction->is_taken =
                pass->steps ? pass->steps[i].is_taken
                            : offset == pass->code.size && decoded->immediate == -(int64_t)offset;
            set_direction(&decoded->form, instruction->is_taken);
        }
        find_form(translator, &decoded->form, instruction);
    }
    return true;
}

static void follow(struct access *access, uint64_t address, int pass)
{
    int64_t stride = (int64_t)(address - access->address);
    access->is_erratic |= pass == TRACED_PASSES - 1 && stride != access->stride;
    access->stride = stride;
    access->address = address;
}

static void trace(struct translator *translator, struct bytes state)
{
    tracer_start(&translator->tracer, state);
    for (int pass = 0; pass < TRACED_PASSES; pass++) {
        for (size_t i = 0; i < translator->instructions.count; i++) {
            struct loop_instruction *instruction = &translator->instructions.items[i];
            struct traced_step step =
                tracer_run(&translator->tracer, &translator->decoded.items[i], instruction->offset);
            follow(&instruction->load, step.load, pass);
            follow(&instruction->store, step.store, pass);
        }
    }
}

static bool fuses(const struct machine *machine, const struct form *first,
                  const struct form *second)
{
    if (second->branch != BRANCH_CONDITIONAL || !(second->flags_read & first->flags_written))
        return false;
    char fact[2 * FORM_NAME_SIZE];
    snprintf(fact, sizeof fact, "fuses_%s_jcc", first->mnemonic);
    return machine_fact(machine, fact) > 0;
}

bool translator_read(struct translator *translator, const struct pass_code *pass,
                     struct loop_body *body, struct error *error)
{
    translator->decoded.count = translator->instructions.count = translator->assumptions.count = 0;
    if (!decode_all(translator, pass, error))
        return false;
    struct operand_context context = {.has_stack_engine =
                                          machine_fact(translator->machine, "stack_engine") != 0};
    for (size_t i = 0; i < translator->instructions.count; i++) {
        const struct decoded_instruction *decoded = &translator->decoded.items[i];
        struct loop_instruction *instruction = &translator->instructions.items[i];
        operands_translate(decoded, &context, instruction);
        if (i > 0)
            instruction[-1].is_fused =
                fuses(translator->machine, &decoded[-1].form, &decoded->form);
        if (decoded->form.vector_bits == 0)
            instruction->load.spelling = instruction->store.spelling = 1U + decoded->address.base;
    }
    trace(translator, pass->state);
    *body = (struct loop_body){translator->instructions.items, translator->instructions.count,
                               .register_name = operands_register_name,
                               .assumptions = &translator->assumptions};
    return true;
}

const char *translator_form_name(const struct translator *translator, size_t instruction)
{
    return translator->decoded.items[instruction].form.name;
}

void translator_close(struct translator *translator)
{
    if (!translator)
        return;
    free(translator->decoded.items);
    free(translator->instructions.items);
    free(translator->assumptions.items);
    free(translator);
}
