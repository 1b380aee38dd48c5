/* How much real code uses each form, which is what makes an error in a model costly. */
#pragma once

#include "isa/x86/census.h"
#include "schema/database.h"

/* Counts the code of an ELF file; of a very large one, even samples. */
bool usage_add_program(struct census *census, const char *path, struct error *error);
/* Counts even samples of this machine's installed programs and libraries. */
void usage_add_installed(struct census *census);
/* Fills the temporary table `usage` with each form's share of all instructions. */
void usage_store(const struct census *census, struct database *database);
