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
