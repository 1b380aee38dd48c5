#include "isa/x86/form.h"

#include "support/text.h"

#include <stdio.h>

void operand_write_name(const struct operand *operand, char name[OPERAND_NAME_SIZE])
{
    if (operand->position > 0)
        text_copy(name, OPERAND_NAME_SIZE, (char[]){'o', 'p', (char)('0' + operand->position), 0});
    else if (operand->field == FIELD_MASK)
        text_copy(name, OPERAND_NAME_SIZE, "mask");
    else if (operand->kind == OPERAND_REGISTER)
        text_copy(name, OPERAND_NAME_SIZE, operand->name ? operand->name : "register");
    else
        snprintf(name, OPERAND_NAME_SIZE, "mem[%s]", gpr_name(operand->number));
}

bool form_has_immediate(const struct form *form)
{
    for (size_t i = 0; i < form->operand_count; i++)
        if (form->operands[i].kind == OPERAND_IMMEDIATE)
            return true;
    return false;
}

bool operand_is_gpr(const struct operand *operand)
{
    return operand->kind == OPERAND_REGISTER && operand->file == FILE_GPR;
}
