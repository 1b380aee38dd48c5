#pragma once

#include "support/buffer.h"

/* Appends text as one CSV field, quoted if need be. Text that a spreadsheet would run as a formula
 * gets an apostrophe before it. */
void csv_field_append(struct buffer *line, const char *text);
