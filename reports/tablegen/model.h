/* A whole scheduling model, from a machine alone. */
#pragma once

#include "reports/tablegen/profile.h"

#include <stdio.h>

struct model_request {
    const char *cpu;
    const char *origin; /* says what was measured, and how */
    int llvm_major;
};

/* Writes the file that takes the place of the CPU's own, or that adds a CPU which LLVM does not
 * know. The profiles' schedule is that CPU's. */
bool model_write(FILE *output, const struct profiles *profiles, const struct machine *machine,
                 const struct model_request *request, struct error *error);
