#pragma once

#include "solver/ports/model.h"

/* Gives ports to each usable leader that has none, so that the sets overlap as nearly as they can
 * in the way that the slowdowns say. New ports get neutral names. */
void layout_place(struct port_model *model);
