/* Private to this folder: how long an instruction's results wait for its inputs. */
#pragma once

#include "machine/workspace.h"

/* A core counts whole cycles, so what is near to a whole number differs by the meter's noise. */
double latency_in_whole_cycles(double cycles);
/* NAN if the destination does not wait for the source. Notes what it has to guess. */
double latency_between(struct workspace *workspace, uint32_t instruction,
                       const struct end_name *source, enum input_role role,
                       const struct end_name *destination);
/* What a value loses on its way from one kind of unit to another. */
double latency_of_bypass(const struct machine *machine, enum domain from, enum domain to);
/* Whether some of the form's results come sooner while the scheduler is not full. */
bool latency_is_paced(const struct machine_form *form);
