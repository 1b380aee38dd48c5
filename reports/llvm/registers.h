/* The names of registers, which llvm-mc gives as numbers before LLVM 22. */
#pragma once

#include "reports/llvm/code.h"

/* Rewrites operands such as "Reg:49" as "Reg:RAX", and "Reg:0" as "Reg:". A code with a register
 * that cannot be named gets a problem. */
bool llvm_name_registers(const struct llvm *llvm, struct llvm_code *codes, size_t count,
                         struct error *error);
