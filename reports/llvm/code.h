/* Machine code as LLVM's opcodes, operands and assembly, from llvm-mc. */
#pragma once

#include "reports/llvm/tools.h"
#include "support/text.h"

/* Owns its strings. */
struct llvm_instruction {
    char *opcode;
    long index;         /* of the opcode, in this build of LLVM */
    text_list operands; /* "Imm:8", "Reg:RAX", "Reg:"; before LLVM 22 "Reg:49" and "Reg:0" */
    char *text;         /* AT&T syntax, with single spaces */
    char *assembles_to; /* the opcode that `text` gives, if that is another */
    char *class_name;   /* set by llvm_classify */
};

/* Set `bytes`, and zero the rest. A lock prefix is an instruction of its own. */
struct llvm_code {
    struct buffer bytes;
    ARRAY(struct llvm_instruction) instructions;
    bool is_split; /* its text assembles to more instructions, as a prefix becomes one */
    char *problem; /* why LLVM cannot decode it, or cannot assemble its own text; else NULL */
};

/* Starts a code from a form's `encoding`. One without bytes has a problem. */
void llvm_code_from_hex(struct llvm_code *code, const char *encoding);
bool llvm_disassemble(const struct llvm *llvm, struct llvm_code *codes, size_t count,
                      struct error *error);
void llvm_code_free(struct llvm_code *code);
/* Appends one line of assembly as `text` has it: no comment, and single spaces. */
void llvm_append_tidy(struct buffer *text, const char *line);
