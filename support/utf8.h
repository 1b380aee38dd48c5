#pragma once

#include <stddef.h>
#include <wchar.h>

/* Reads the first character of text that is not empty, and returns how many bytes it took. One that
 * is not UTF-8, or that XML and YAML forbid, is read as U+FFFD. */
size_t utf8_read(const char *text, wchar_t *character);

enum {
    UTF8_REPLACEMENT = 0xfffd,
};
