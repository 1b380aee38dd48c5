#include "support/xml.h"

#include <locale.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>

enum {
    REPLACEMENT = 0xfffd,
    LAST_CHARACTER = 0x10ffff,
};

static bool is_allowed(wchar_t character)
{
    if (character < ' ')
        return character == '\t' || character == '\n' || character == '\r';
    return character <= LAST_CHARACTER && character != 0xfffe && character != 0xffff;
}

/* Returns how many bytes it took. */
static size_t write_reference(FILE *output, const char *text)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t previous = uselocale(utf8);
    wchar_t character = 0;
    size_t size = mbrtowc(&character, text, strnlen(text, 4), &(mbstate_t){0});
    uselocale(previous);
    bool is_whole = size >= 1 && size <= 4;
    fprintf(output, "&#%d;", is_whole && is_allowed(character) ? (int)character : REPLACEMENT);
    return is_whole ? size : 1;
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
