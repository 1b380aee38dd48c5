/* The other spellings of mnemonics that people and assemblers use. */
#pragma once

#include "support/buffer.h"

/* Appends a form name or pattern as the catalogue spells it: lower case, single spaces, a space
 * after each comma, and `jz` for `je`. */
void aliases_normalise(struct buffer *name, const char *text);
