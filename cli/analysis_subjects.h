/* From the code that `analyze` is given to its output, by way of measuring if that is asked for. */
#pragma once

#include "cli/analysis_output.h"
#include "cli/user_inputs.h"

/* It borrows from the snippet. */
struct subject subject_of_snippet(const struct user_snippet *snippet);
/* Reads every input, a file of blocks in memory that does not grow with it. Runs the code only if
 * the output has ROW_MEASURED, and stores nothing. */
bool analysis_subjects_feed(struct analysis_output *output, const struct user_inputs *inputs,
                            const struct options *options, struct error *error);
