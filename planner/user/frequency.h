/* Numbers as spreadsheets write them, with either a decimal point or a decimal comma. */
#pragma once

#include <stdbool.h>

enum decimal_mark {
    MARK_UNKNOWN,
    MARK_POINT, /* and commas group thousands */
    MARK_COMMA, /* and points group thousands */
};

/* False unless it is a finite number, not negative, under that convention. */
bool frequency_read(const char *text, enum decimal_mark mark, double *value);
/* The convention, if the text is a number under only one. */
enum decimal_mark frequency_mark(const char *text);
/* Whether it is a different number under each, as 1.200 is. */
bool frequency_is_ambiguous(const char *text);
