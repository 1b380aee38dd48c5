#include "machine/loop.h"

#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>

struct assumption *assumption_add(assumption_list *list, enum assumption_kind kind, int instruction,
                                  const char *format, ...)
{
    struct assumption added = {kind, instruction};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(added.text, sizeof added.text, format, arguments);
    va_end(arguments);
    ARRAY_EACH(known, list)
        if (text_equal(known->text, added.text))
            return known;
    struct assumption *last = ARRAY_PUSH(list);
    *last = added;
    return last;
}
