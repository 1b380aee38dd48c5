/* JSON text, written by SQLite. */
#pragma once

#include "schema/value.h"
#include "support/text.h"

/* A blob becomes a string of hexadecimal digits. For one thread only. */
void json_append_value(struct buffer *json, struct value value);
/* An array of strings. */
void json_append_list(struct buffer *json, const text_list *list);
