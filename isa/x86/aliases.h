/* The other spellings of mnemonics that people and assemblers use. */
#pragma once

#include "support/buffer.h"
#include "support/text.h"

/* Appends a form name or pattern as the catalogue spells it: lower case, single spaces, a space
 * after each comma, and `jz` for `je`. */
void aliases_normalise(struct buffer *name, const char *text);
/* Adds each other spelling of a word, followed by the catalogue's. */
void aliases_list(text_list *pairs);
/* Appends the mnemonic that an AT&T one stands for, as `add` for `addq`. False if it has no size
 * in it. */
bool aliases_strip_size(struct buffer *name, const char *word);
