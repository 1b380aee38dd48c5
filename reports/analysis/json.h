/* All of an analysis as JSON. docs/analyze.md describes the members. */
#pragma once

#include "reports/analysis/analysis.h"

/* Appends an object: the row's columns for that view, then the explanation. The analysis must have
 * been made with at least DETAIL_REASONS. */
void analysis_append_json(struct buffer *json, const struct analysis *analysis, unsigned view);
