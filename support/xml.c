#include "support/xml.h"

#include "support/utf8.h"

#include <string.h>

/* Returns how many bytes it took. */
static size_t write_reference(FILE *output, const char *text)
{
    wchar_t character = 0;
    size_t size = utf8_read(text, &character);
    fprintf(output, "&#%d;", (int)character);
    return size;
}

void xml_write_text(FILE *output, const char *value)
{
    while (*value) {
        if (*value >= ' ' && *value <= '~' && !strchr("\"&<>", *value))
            fputc_unlocked(*value++, output);
        else
            value += write_reference(output, value);
    }
}

void xml_write_attribute(FILE *output, const char *name, const char *value)
{
    if (!value)
        return;
    fprintf(output, " %s=\"", name);
    xml_write_text(output, value);
    fputc('"', output);
}
