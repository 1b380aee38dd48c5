/* What CPUID and the kernel say of the core that the calling thread runs on. */
#pragma once

#include <stdbool.h>

struct cpu {
    char vendor[16];
    unsigned family, model, stepping;
    char brand[64];
    char uarch[32];        /* LLVM's name, or "generic" */
    unsigned width;        /* instructions that it dispatches in a cycle, or 0 if not known */
    char core_type[16];    /* "performance", "efficiency" or "low-power" on a hybrid CPU */
    unsigned core_model;   /* on a hybrid CPU, tells cores of one type apart */
    bool has_jump_erratum; /* see jump_padding.h */
    bool has_ssbd;         /* the kernel keeps this process's loads from passing earlier stores */
    char hypervisor[16];   /* empty on bare metal */
    char signature[80];    /* equal only for cores whose measurements may be mixed */
};

void cpu_identify(struct cpu *cpu);
/* Sets `uarch`, `width`, `has_jump_erratum` and `signature` from the other fields, and may refine
 * `core_type`. */
void cpu_name_uarch(struct cpu *cpu);
