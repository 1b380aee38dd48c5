/* An analysis in one row: what a table, a CSV file and the first members of the JSON hold. */
#pragma once

#include "reports/analysis/analysis.h"
#include "schema/value.h"

/* The columns beyond those that every row has. These add up. */
enum row_view {
    ROW_MEASURED = 1 << 0,
    ROW_BLOCKS = 1 << 1,
    ROW_CPU = 1 << 2,
    ROW_FOR_SCRIPTS = 1 << 3, /* all that a table leaves to its explanation */
};

enum {
    ROW_MAX_COLUMNS = 20,
};

/* It borrows from the analysis and points into itself, so it cannot be copied. */
struct analysis_row {
    const char *names[ROW_MAX_COLUMNS];
    struct value values[ROW_MAX_COLUMNS];
    size_t count;
    char limits[2][LIMIT_NAME_SIZE];
};

void analysis_row_fill(struct analysis_row *row, const struct analysis *analysis, unsigned view);
/* In percent of the measured cycles; NAN without both figures. */
double analysis_error_percent(const struct analysis *analysis);
