/* Makes findings of a model's faults, and ranks them by what they cost real code. */
#pragma once

#include "reports/model/faults.h"

/* Fills model_groups and model_faults. */
void causes_store(const struct evidence *evidence);
