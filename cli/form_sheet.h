/* Prints what a database knows of forms, for people to read. */
#pragma once

#include "schema/database.h"

/* The figures of one row of `forms`. The evidence is the experiments, the counts, LLVM's view and
 * the measured code. */
void form_sheet_print(struct database *database, int64_t form_id, bool has_evidence);
/* A line for each name and CPU. The ids are a list with commas. */
void form_sheet_print_lines(struct database *database, const char *form_ids);
