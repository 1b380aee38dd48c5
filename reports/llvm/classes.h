/* The scheduling class that a CPU's model gives an instruction. */
#pragma once

#include "reports/llvm/code.h"

/* Sets `class_name` in the instructions of every code that has no problem. It stays NULL where
 * a stock LLVM's llvm-exegesis is missing or does not answer. Variants are resolved: `xor eax, eax`
 * gets the class of a zero idiom. */
bool llvm_classify(const struct llvm *llvm, const char *cpu, struct llvm_code *codes, size_t count,
                   struct error *error);
