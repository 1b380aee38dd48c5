#include "planner/user/frequency.h"

#include "support/buffer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";

bool frequency_read(const char *text, enum decimal_mark mark, double *value)
{
    const size_t group_size = 3;
    char decimal = mark == MARK_COMMA ? ',' : '.';
    char grouping = mark == MARK_COMMA ? '.' : ',';
    struct buffer plain = {0};
    size_t leading = strspn(text, digits);
    bool may_group = leading > 0 && leading <= group_size && *text != '0';
    buffer_append(&plain, text, leading);
    for (text += leading; may_group && *text == grouping && strspn(text + 1, digits) == group_size;
         text += 1 + group_size)
        buffer_append(&plain, text + 1, group_size);
    bool ok = !strchr(text, grouping);
    for (; *text; text++)
        buffer_append_byte(&plain, (uint8_t)(*text == decimal ? '.' : *text));
    char *end = NULL;
    *value = strtod(buffer_text(&plain), &end);
    ok = ok && plain.size > 0 && !*end && isfinite(*value) && *value >= 0;
    buffer_free(&plain);
    return ok;
}

enum decimal_mark frequency_mark(const char *text)
{
    double value = 0;
    bool has_point = frequency_read(text, MARK_POINT, &value);
    bool has_comma = frequency_read(text, MARK_COMMA, &value);
    return has_point == has_comma ? MARK_UNKNOWN : has_point ? MARK_POINT : MARK_COMMA;
}

bool frequency_is_ambiguous(const char *text)
{
    double with_point = 0;
    double with_comma = 0;
    return frequency_read(text, MARK_POINT, &with_point) &&
           frequency_read(text, MARK_COMMA, &with_comma) && with_point != with_comma;
}
