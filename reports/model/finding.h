/* A finding's evidence, for someone who has LLVM and the CPU but not opsweep. */
#pragma once

#include "schema/database.h"

#include <stdio.h>

/* Writes a standalone C program that measures the finding's example again. False, with nothing
 * written, if the database does not hold the measured code. */
bool finding_write_reproducer(FILE *output, struct database *database, int64_t model_id,
                              int64_t rank);
/* Writes Markdown to paste into an LLVM issue. False if there is no such finding. */
bool finding_write_evidence(FILE *output, struct database *database, int64_t model_id,
                            int64_t rank);
