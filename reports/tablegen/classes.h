/* The part of a generated model that gives the shared writes and reads their values. */
#pragma once

#include "reports/tablegen/defaults.h"
#include "reports/tablegen/units.h"

void classes_append_reads(struct buffer *text, const struct defaults *defaults);
void classes_append_writes(struct buffer *text, const struct defaults *defaults,
                           struct units *units);
