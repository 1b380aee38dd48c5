/* Private to this folder: the decoder, as all of it uses it. */
#pragma once

#include "isa/x86/form.h"

#include <Zydis/Zydis.h>

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

bool zydis_decode(struct decoded *decoded, struct bytes code);
/* `code` is what was decoded. */
void form_describe(struct form *form, const struct decoded *decoded, struct bytes code);
enum element zydis_element(const ZydisDecodedOperand *operand);
/* Writes the name of a form whose other fields are filled in. */
void form_write_name(struct form *form, const struct decoded *decoded);
