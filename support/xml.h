#pragma once

#include <stdio.h>

/* Writes text for XML or HTML. What they cannot hold (control characters, and bytes that are not
 * UTF-8) becomes U+FFFD. */
void xml_write_text(FILE *output, const char *value);
/* Writes ` name="value"`, or nothing if the value is NULL. */
void xml_write_attribute(FILE *output, const char *name, const char *value);
