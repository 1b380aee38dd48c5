/* One installation or build of LLVM, whose tools are run as programs. */
#pragma once

#include "support/program.h"

#include <limits.h>

#define LLVM_TRIPLE "x86_64-unknown-linux-gnu"
#define LLVM_BUILT_MODEL "opsweep-model.so"

struct llvm {
    char directory[PATH_MAX]; /* holds llvm-mc and llvm-mca */
    char version[32];         /* such as 22.1.8 */
    int major;
};

/* The tools in `directory`, or with NULL the newest that are installed. */
bool llvm_find(struct llvm *llvm, const char *directory, struct error *error);
/* Whether the name is fit to go into an option, YAML or a page. */
bool llvm_check_cpu_name(const char *cpu, struct error *error);
/* A link to opsweep itself, as llvm-exegesis may be, does not count. */
bool llvm_has_tool(const struct llvm *llvm, const char *tool);
/* `arguments` starts with the tool's name and ends with NULL. Otherwise as program_start and
 * program_run. */
bool llvm_start(const struct llvm *llvm, const char *const *arguments, struct bytes input,
                struct program *program, struct error *error);
bool llvm_run(const struct llvm *llvm, const char *const *arguments, struct bytes input,
              struct program *program, struct error *error);

/* Whether llvm_build made it. */
bool llvm_is_built(const struct llvm *llvm);
/* Only for such a one. Each line of input, in llvm-exegesis's notation, is answered by a line with
 * its scheduling class. */
bool llvm_start_classifier(const struct llvm *llvm, const char *cpu, struct bytes input,
                           struct program *program, struct error *error);
