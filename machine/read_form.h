/* Private to this folder: one form from the database. */
#pragma once

#include "machine/machine.h"
#include "schema/query.h"

/* With every figure unknown. */
struct machine_form *new_form(const char *name);
/* NULL if no sweep of the machine's CPU has a figure of it. */
struct machine_form *read_form(const struct machine *machine, const char *name);
/* Adds a row of "machine/ports" or "machine/checked_forms". */
void read_port_row(const struct machine *machine, struct machine_form *form,
                   const struct query *row);
