/* A form's row in the database: enough to report on it on another machine. */
#pragma once

#include "planner/x86/rules.h"
#include "schema/run.h"

/* `skip_reason` is NULL for a form that will be measured. Returns the row's id. */
int64_t describe_form(struct database *database, int64_t run_id, const struct subject *subject,
                      const char *skip_reason, const char *note);
