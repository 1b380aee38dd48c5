/* Bytes and numbers in hexadecimal. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

/* Appends bytes written as 4801d8, 48 01 D8, 0x48,0x01,0xd8 or \x48\x01\xd8. */
bool hex_read_bytes(const char *text, struct buffer *bytes, struct error *error);
/* Appends a number of any length, with or without 0x, least significant byte first. */
bool hex_read_number(const char *text, struct buffer *bytes);
