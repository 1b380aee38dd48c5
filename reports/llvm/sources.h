/* The files of an llvm-project tree that scheduling tables are made from, and the programs that
 * make them. */
#pragma once

#include "reports/llvm/cache.h"
#include "reports/llvm/tools.h"
#include "support/text.h"

#define LLVM_BACKEND "llvm/lib/Target/X86"

enum {
    LLVM_LARGEST_SOURCE = 64 << 20,
};

struct source_file {
    char *name; /* from the tree's root */
    struct buffer content;
};

struct llvm_sources {
    const struct llvm *llvm;
    const char *root;
    ARRAY(struct source_file) files;
    struct cache_key tools_key; /* of the installed LLVM and bridge.cpp */
    struct cache_key key;       /* of those and the files */
};

/* Call llvm_sources_close even after a failure. */
bool llvm_sources_open(struct llvm_sources *sources, const struct llvm *llvm, const char *root,
                       struct error *error);
void llvm_sources_close(struct llvm_sources *sources);
/* Whether it would be among the files, given its path from the root. */
bool llvm_sources_include(const char *name);

/* Starts a TableGen program on X86.td under `root`. The command has its name and own options. */
bool llvm_start_tablegen(const struct llvm *llvm, const char *root, text_list *command,
                         struct program *program, struct error *error);
/* Compiles bridge.cpp, and links it with libLLVM after the libraries among the `options`. */
bool llvm_compile_bridge(const struct llvm *llvm, const char *const *options, struct error *error);
/* Waits for a program, and fails with its first complaint, in which paths lose `root`. */
bool llvm_finish_step(struct program *program, const char *name, const char *root,
                      struct error *error);
