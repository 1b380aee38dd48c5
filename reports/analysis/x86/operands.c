#include "reports/analysis/x86/operands.h"

#include <stdio.h>
#include <string.h>

static void add_input(struct loop_instruction *instruction, unsigned number, enum input_role role,
                      struct end_name end)
{
    if (instruction->input_count < INSTRUCTION_MAX_INPUTS)
        instruction->inputs[instruction->input_count++] =
            (struct register_use){(uint8_t)number, (uint8_t)role, end};
}

static void add_output(struct loop_instruction *instruction, unsigned number, struct end_name end)
{
    if (instruction->output_count < INSTRUCTION_MAX_OUTPUTS)
        instruction->outputs[instruction->output_count++] =
            (struct register_use){(uint8_t)number, .end = end};
}

static struct end_name end_of(const struct operand *operand, const char *part)
{
    char name[2 * OPERAND_NAME_SIZE];
    operand_write_name(operand, name);
    stpcpy(strchr(name, 0), part);
    return end_name_of(name);
}

static unsigned number_of(const struct operand *operand, unsigned x87_top)
{
    static const uint8_t firsts[FILE_COUNT] = {[FILE_VECTOR] = FIRST_VECTOR,
                                               [FILE_MASK] = FIRST_MASK,
                                               [FILE_MMX] = FIRST_MMX,
                                               [FILE_TILE] = FIRST_TILE};
    return operand->file == FILE_X87 ? FIRST_X87 + (x87_top + operand->number) % 8
                                     : (unsigned)firsts[operand->file] + operand->number;
}

static bool has_equal_sources(const struct form *form)
{
    const struct operand *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < form->operand_count; i++) {
        const struct operand *operand = &form->operands[i];
        if (!operand_is_encoded_register(operand) || !operand->reads)
            continue;
        first = first ? first : operand;
        if (operand->number != first->number || operand->file != first->file)
            return false;
        count++;
    }
    return count >= 2;
}

static void add_explicit_address(const struct decoded_instruction *decoded,
                                 const struct operand *operand,
                                 struct loop_instruction *instruction)
{
    const struct address_parts *parts = &decoded->address;
    enum input_role role = operand->kind == OPERAND_MEMORY ? INPUT_ADDRESS : INPUT_VALUE;
    if (parts->base != ABSENT_REGISTER)
        add_input(instruction, parts->base, role, end_of(operand, ".base"));
    if (decoded->form.vector_index_bits)
        add_input(instruction, FIRST_VECTOR + parts->index, INPUT_VALUE, end_of(operand, ".index"));
    else if (parts->index != ABSENT_REGISTER)
        add_input(instruction, parts->index, role, end_of(operand, ".index"));
}

/* A sweep names an implied pointer by its register, if that is an operand too. */
static struct end_name address_end_of(const struct form *form, const struct operand *memory)
{
    for (size_t i = 0; i < form->operand_count && memory->field == FIELD_FIXED; i++) {
        const struct operand *operand = &form->operands[i];
        if (operand->kind == OPERAND_REGISTER && operand->file == FILE_GPR &&
            operand->field == FIELD_FIXED && operand->number == memory->number)
            return end_of(operand, "");
    }
    return end_of(memory, ".base");
}

static void add_memory(const struct decoded_instruction *decoded, const struct operand *operand,
                       struct loop_instruction *instruction)
{
    if (operand->field == FIELD_FIXED)
        add_input(instruction, operand->number % GPR_COUNT, INPUT_ADDRESS,
                  address_end_of(&decoded->form, operand));
    else
        add_explicit_address(decoded, operand, instruction);
    if (operand->kind == OPERAND_ADDRESS)
        return;
    struct access access = {.size = operand->bits >= 8 ? operand->bits / 8U : 1,
                            .is_erratic = decoded->form.vector_index_bits > 0,
                            .end = end_of(operand, ""),
                            .address_end = address_end_of(&decoded->form, operand)};
    if (operand->reads)
        instruction->load = access;
    if (operand->writes)
        instruction->store = access;
    instruction->is_update |= operand->reads && operand->writes;
}

static void add_register(const struct operand *operand, const unsigned x87_tops[2],
                         struct loop_instruction *instruction)
{
    struct end_name end = end_of(operand, "");
    bool is_source = operand->reads && !(instruction->is_idiom && operand->field != FIELD_FIXED);
    if (is_source || (operand->writes && !instruction->is_idiom))
        add_input(instruction, number_of(operand, x87_tops[0]), is_source ? INPUT_VALUE : INPUT_OLD,
                  end);
    instruction->writes_register |= operand->writes;
    if (operand->writes)
        add_output(instruction, number_of(operand, x87_tops[1]), end);
}

static void add_flags(const struct form *form, struct loop_instruction *instruction)
{
    static const struct end_name flags = {"flags"};
    static const struct end_name carry = {"flags.cf"};
    if (form->flags_read & FLAG_CF)
        add_input(instruction, CARRY_FLAG, INPUT_VALUE, flags);
    if (form->flags_read & ~FLAG_CF)
        add_input(instruction, OTHER_FLAGS, INPUT_VALUE, flags);
    if (form->flags_written & ~FLAG_CF)
        add_output(instruction, OTHER_FLAGS, flags);
    if (form->flags_written & FLAG_CF)
        add_output(instruction, CARRY_FLAG,
                   form->flags_computed & FLAG_CF && form->flags_computed & ~FLAG_CF ? carry
                                                                                     : flags);
}

void operands_translate(const struct decoded_instruction *decoded, struct operand_context *context,
                        struct loop_instruction *instruction)
{
    const struct form *form = &decoded->form;
    if (decoded->kind == KIND_NO_OPERATION)
        return;
    /* A push writes the new top of the stack; a pop comes after the instruction's work. */
    unsigned x87_tops[2] = {context->x87_top, context->x87_top - (decoded->x87_pushes > 0)};
    instruction->had_partner = decoded->x87_pushes != 0;
    context->x87_top -= (unsigned)decoded->x87_pushes;
    bool hides_rsp = context->has_stack_engine && decoded->kind == KIND_STACK;
    instruction->is_vector = form->vector_bits > 0 || form_uses_file(form, FILE_X87) ||
                             form_uses_file(form, FILE_MASK) || form_uses_file(form, FILE_MMX);
    instruction->is_idiom =
        instruction->form && instruction->form->is_idiom && has_equal_sources(form);
    for (size_t i = 0; i < form->operand_count; i++) {
        const struct operand *operand = &form->operands[i];
        if (operand->kind == OPERAND_MEMORY || operand->kind == OPERAND_ADDRESS)
            add_memory(decoded, operand, instruction);
        else if (operand->kind == OPERAND_REGISTER && operand->file != FILE_OTHER &&
                 !(hides_rsp && operand->field == FIELD_FIXED))
            add_register(operand, x87_tops, instruction);
    }
    add_flags(form, instruction);
}

const char *operands_register_name(unsigned number)
{
    static const struct {
        unsigned first;
        const char *prefix;
    } files[] = {{FIRST_TILE, "tmm"},
                 {FIRST_MMX, "mm"},
                 {FIRST_X87, "st"},
                 {FIRST_MASK, "k"},
                 {FIRST_VECTOR, "xmm"}};
    static char names[CARRY_FLAG][16];
    if (number >= CARRY_FLAG)
        return number == CARRY_FLAG ? "the carry flag" : "flags";
    TABLE_EACH(file, files) {
        if (number >= file->first) {
            snprintf(names[number], sizeof names[number], "%s%u", file->prefix,
                     number - file->first);
            return names[number];
        }
    }
    return gpr_name(number);
}
