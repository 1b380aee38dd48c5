#include "reports/analysis/x86/data.h"

#include "support/text.h"

static bool is_count(const struct operand *operand)
{
    return operand_is_gpr(operand) && operand->field == FIELD_FIXED && operand->number == RCX &&
           operand->register_bits == 8;
}

/* The register is seen after the shift, so one that shifts its own count says nothing. */
static bool count_is_always_zero(const struct form *form, const struct steady_passes *passes,
                                 size_t position)
{
    uint64_t counts = operand_is_gpr(&form->operands[0]) && form->operands[0].number == RCX;
    for (size_t i = 0; i < passes->count; i++)
        counts |= passes->steps[i][position].rcx & (form->operand_bits == 64 ? 63 : 31);
    return passes->has_values && counts == 0;
}

/* A divider's time grows with the bits of the quotient. */
static double share_of_bits(const struct form *form, const struct steady_passes *passes,
                            size_t position)
{
    unsigned bits = form->operands[0].bits;
    double used = 0;
    for (size_t i = 0; i < passes->count; i++) {
        uint64_t quotient = passes->steps[i][position].rax << (64 - bits);
        if (form->mnemonic[0] == 'i' && (int64_t)quotient < 0)
            quotient = -quotient;
        used += quotient ? bits - (unsigned)__builtin_clzll(quotient) : 0;
    }
    return used / bits / (double)passes->count;
}

static bool shifts_by_count(const struct form *form)
{
    for (size_t i = 1; i < form->operand_count; i++)
        if (is_count(&form->operands[i]))
            return true;
    return false;
}

/* A count of 0 leaves the flags alone, which costs a core only if something then reads them. */
static bool flags_are_read(const struct decoded_instruction *pass, size_t length, size_t position)
{
    unsigned alive = pass[position].form.flags_written;
    for (size_t step = 1; step < length && alive; step++) {
        const struct form *form = &pass[(position + step) % length].form;
        if (form->flags_read & alive && !shifts_by_count(form))
            return true;
        alive &= ~(unsigned)form->flags_written;
    }
    return false;
}

void data_classify(const struct decoded_instruction *pass, const struct steady_passes *passes,
                   size_t position, struct loop_instruction *instruction)
{
    const struct decoded_instruction *decoded = &pass[position];
    const struct form *form = &decoded->form;
    if (shifts_by_count(form) && count_is_always_zero(form, passes, position) &&
        flags_are_read(pass, passes->length, position))
        instruction->data = DATA_COUNT_0;
    if (text_equal(form->mnemonic, "div") || text_equal(form->mnemonic, "idiv"))
        instruction->largeness = share_of_bits(form, passes, position);
    for (size_t i = 0; i < form->operand_count; i++) {
        const struct operand *operand = &form->operands[i];
        if (operand->kind == OPERAND_IMMEDIATE && operand->bits == 8 && form->vector_bits > 0 &&
            decoded->immediate >= 0 && decoded->immediate <= 2)
            instruction->data = (enum data_class)(DATA_IMMEDIATE_0 + decoded->immediate);
    }
}
