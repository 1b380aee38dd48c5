/* A whole scheduling model, from a machine alone. */
#pragma once

#include "reports/tablegen/profile.h"

#include <stdio.h>

/* Writes the file that takes the place of the CPU's own, or that adds a CPU which LLVM does not
 * know. The profiles' schedule is that CPU's. */
bool model_write(FILE *output, const struct profiles *profiles, const struct machine *machine,
                 const char *cpu, int llvm_major, struct error *error);
