/* Measured ports against a model's resources. */
#pragma once

#include "reports/model/subjects.h"

/* Stores the model's resources with the ports that they stand for, and fills the temporary table
 * `port_differences`. The subjects are already stored. */
void ports_compare(const struct subjects *subjects, struct database *database,
                   const struct mca *mca, int64_t cpu, int64_t model_id);
