/* Finds the machine code of the instructions that benchmarks name by opcode. */
#pragma once

#include "reports/exegesis/benchmark.h"
#include "reports/llvm/code.h"
#include "support/lookup.h"

/* Indexes of `codes`, one for each of a benchmark's instructions; empty if any is unknown. */
typedef ARRAY(uint32_t) identity;

struct identities {
    identity *of; /* each benchmark */
    size_t count;
    ARRAY(struct llvm_code) codes; /* distinct instructions, disassembled */
    struct lookup known;
};

/* Looks in each benchmark's own code, and then in the catalogue. Free it even after a failure. */
bool identities_find(struct identities *identities, const struct llvm *llvm, const benchmarks *list,
                     struct error *error);
/* NULL if the benchmark's instructions are unknown. */
struct llvm_code *identities_first(const struct identities *identities, size_t benchmark);
void identities_free(struct identities *identities);
