/* Explains a loop to a reader, on standard output. */
#pragma once

#include "reports/analysis/analysis.h"

/* The analyses are of one subject, one for each CPU, and made with DETAIL_REASONS. Prints nothing
 * for those without a prediction. */
void analysis_text_print(const struct analysis *analyses, size_t count);
