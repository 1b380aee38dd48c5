#include "support/csv_field.h"

#include "support/memory.h"

#include <csv.h>
#include <string.h>

void csv_field_append(struct buffer *line, const char *text)
{
    struct buffer field = {0};
    if (*text && strchr("=+-@\t\r", *text))
        buffer_append_byte(&field, '\'');
    buffer_append_text(&field, text);
    if (strpbrk(text, ",\";\r\n\t")) {
        size_t size = csv_write(NULL, 0, field.data, field.size);
        char *quoted = memory_allocate(size, 1);
        buffer_append(line, quoted, csv_write(quoted, size, field.data, field.size));
        free(quoted);
    } else {
        buffer_append(line, field.data, field.size);
    }
    buffer_free(&field);
}
