/* Runs a changed scheduling model in the installed llvm-mca, without rebuilding LLVM. */
#pragma once

#include "reports/llvm/tools.h"

struct llvm_change {
    const char *source; /* the root of an llvm-project tree, which is left as it is */
    /* At most one of these. With neither, the tree is built as it stands. */
    const char *td;    /* in place of the CPU's own file, or beside the others if it has none */
    const char *patch; /* for `patch -p1` */
    const char *cpu;   /* whose file `td` replaces */
};

/* `built` then serves wherever `stock` does. Its directory suits --llvm-bin, and --llvm-src too, as
 * it holds the changed sources. The first call for a change takes about 15 s, and says so on
 * standard error. */
bool llvm_build(struct llvm *built, const struct llvm *stock, const struct llvm_change *change,
                struct error *error);
