/* The results, and every stored comparison of them, as one HTML file that works offline. */
#pragma once

#include "schema/database.h"

#include <stdio.h>

/* Covers `scope`, which is already chosen. Opens at the findings of a model, or with 0 at the
 * forms. */
bool page_write(FILE *output, struct database *database, int64_t model_id, struct error *error);
