#pragma once

#include <stdio.h>

/* Writes ` name="value"`, or nothing if the value is NULL. What XML cannot hold (control
 * characters, and bytes that are not UTF-8) becomes U+FFFD. */
void xml_write_attribute(FILE *output, const char *name, const char *value);
