/* The catalogue's forms by LLVM's opcode names. */
#pragma once

#include "isa/x86/catalogue.h"
#include "reports/llvm/code.h"

typedef ARRAY(const struct catalogue_entry *) opcode_forms;

/* The same for opcodes of one form, such as ADDSDrr and ADDSDrr_Int, of which LLVM's disassembler
 * gives only one. Operands may follow the opcode. */
struct opcode_key {
    char text[64];
};

struct opcode_key opcodes_key(const char *opcode);
/* The one instruction that the code is. NULL if LLVM does not decode it, or has the same opcode
 * with and without its prefix. */
const struct llvm_instruction *opcodes_single(const struct llvm_code *code);
/* For each name, adds the forms that have that opcode to its item of `forms`, plainest first. */
bool opcodes_find(const struct llvm *llvm, const text_list *names, opcode_forms *forms,
                  struct error *error);
/* Adds up to `most` forms of every opcode. */
bool opcodes_list(const struct llvm *llvm, size_t most, opcode_forms *forms, struct error *error);
/* Adds the name of the opcode with that index in this LLVM. Fails if no form has it. */
bool opcodes_name(const struct llvm *llvm, long index, text_list *names, struct error *error);
