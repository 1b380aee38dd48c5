/* Sets of opcodes, as TableGen is told them. */
#pragma once

#include "support/buffer.h"
#include "support/text.h"

enum {
    TABLEGEN_COLUMNS = 100,
};

/* Appends the items with commas between them, and starts lines with `indent` spaces as needed. */
void tablegen_append_wrapped(struct buffer *text, const text_list *items, size_t indent);
/* Appends a space and the piece, or starts a line with `indent` spaces if it does not fit. */
void tablegen_append_or_break(struct buffer *text, const char *piece, size_t indent);
/* Appends `(instrs ...)`, or where that is much shorter an `(instregex ...)` that matches just
 * these opcodes. */
void tablegen_append_opcodes(struct buffer *text, const text_list *opcodes, size_t indent);
