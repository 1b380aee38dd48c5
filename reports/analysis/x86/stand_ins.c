#include "reports/analysis/x86/stand_ins.h"

#include "support/text.h"

#include <math.h>
#include <string.h>

static const struct machine_form *or_else(const struct machine_form *form,
                                          const struct machine_form *otherwise)
{
    return form ? form : otherwise;
}

static bool has_row(const struct machine_form *form, enum data_class data, bool is_eliminated)
{
    ARRAY_EACH(row, &form->latencies)
        if (row->data == data && !isnan(row->cycles) && (row->cycles < 0.5) == is_eliminated &&
            text_equal(row->destination.text, "op1"))
            return true;
    return false;
}

/* A core that adds constants while renaming has room only for small ones. */
static bool is_too_large_to_fold(const struct machine *machine, const struct machine_form *own,
                                 int64_t constant)
{
    const struct measured_curve *curve = &machine->curves[CURVE_CONSTANT_CHAIN];
    return constant != 0 && measured_curve_at(curve, 0) < 0.5 &&
           measured_curve_at(curve, fabs((double)constant)) > 0.75 &&
           has_row(own, DATA_ORDINARY, true);
}

static const struct machine_form *untaken(struct machine *machine, const struct form *form)
{
    char name[FORM_NAME_SIZE];
    text_copy(name, strcspn(form->name, "["), form->name);
    return machine_find(machine, name);
}

const struct machine_form *stand_in_for(struct machine *machine,
                                        const struct decoded_instruction *decoded)
{
    const struct form *form = &decoded->form;
    const struct machine_form *own = machine_find(machine, form->name);
    if (form->is_taken && !(own && own->has_ports))
        return or_else(untaken(machine, form), own);
    const struct operand *operands = form->operands;
    if (!own || form->operand_count < 2 || operands[0].kind != OPERAND_REGISTER ||
        operands[0].file != FILE_GPR)
        return own;
    if (operands[1].kind == OPERAND_IMMEDIATE &&
        is_too_large_to_fold(machine, own, decoded->immediate))
        return or_else(machine_find(machine, "add r64, r64"), own);
    if (operands[1].kind == OPERAND_ADDRESS &&
        is_too_large_to_fold(machine, own, decoded->address.displacement))
        return or_else(machine_find(machine, "lea r64, m [base+index]"), own);
    /* Some cores eliminate no move of a register to itself. */
    if (own->is_eliminated && operands[1].kind == OPERAND_REGISTER &&
        operands[1].number == operands[0].number && has_row(own, DATA_SAME_REGISTER, false))
        return or_else(machine_find(machine, "movsxd r64, r32"), own);
    return own;
}
