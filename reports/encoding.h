#pragma once

#include "support/buffer.h"

/* Appends the bytes of `forms.encoding`. */
void encoding_read(struct buffer *bytes, const char *text);
