/* The vendors' names for port sets. */
#pragma once

#include "solver/ports/model.h"

/* Gives each blocker that config/port_names.ini names as an anchor on this CPU its sets, unless it
 * runs faster than they could. */
void names_apply(struct port_model *model, const char *uarch);
