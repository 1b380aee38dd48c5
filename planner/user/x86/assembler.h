/* Runs GNU as on a user's text, within limits and unable to open files. */
#pragma once

#include "planner/user/x86/dialect.h"

#define SETUP_SECTION ".opsweep_setup"

/* Appends one object file for both sources, so that they share their symbols. The set-up code is in
 * SETUP_SECTION. Errors name the user's file and line. */
bool assembler_run(const struct source *body, const struct source *setup,
                   enum assembly_syntax syntax, struct buffer *object, struct error *error);
