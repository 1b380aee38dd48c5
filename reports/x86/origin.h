/* Which of LLVM's source files says what. The names are of files in llvm/lib/Target/X86. */
#pragma once

#include "isa/x86/form.h"
#include "support/text.h"

/* A CPU whose model has hardly any exceptions, and so shows the instructions' own definitions. */
#define ORIGIN_GENERIC_CPU "x86-64"
/* It says which registers the compiler clears before an instruction that falsely waits for them. */
#define ORIGIN_OF_FALSE_DEPENDENCIES "X86InstrInfo.cpp"

struct model_origin {
    char file[64]; /* empty for a model that opsweep does not know */
    char cpu[32];  /* that the model describes */
    bool is_of_large_cores;
};

/* Knows a model by the names of its units. */
struct model_origin origin_of_model(const text_list *units);
/* The file that defines a form's opcode. */
const char *origin_of_opcode(const struct form *form);
/* Whether a use of the first unit is one of the second too, by a `Super` that no tool prints. */
bool origin_is_part_of(const char *unit, const char *other);
bool origin_is_masked(const struct form *form);
/* Of the part that a mnemonic shares with those for other types of element. */
int origin_family_length(const char *mnemonic);
/* The tuning flag by which LLVM knows of this mnemonic's false dependency, or NULL. */
const char *origin_false_dependency_flag(const char *mnemonic);
