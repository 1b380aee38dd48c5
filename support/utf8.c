#include "support/utf8.h"

#include <locale.h>
#include <stdbool.h>
#include <string.h>

enum {
    LAST_CHARACTER = 0x10ffff,
};

static bool is_allowed(wchar_t character)
{
    if (character < ' ')
        return character == '\t' || character == '\n' || character == '\r';
    return character <= LAST_CHARACTER && character != 0xfffe && character != 0xffff;
}

size_t utf8_read(const char *text, wchar_t *character)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t previous = uselocale(utf8);
    size_t size = mbrtowc(character, text, strnlen(text, 4), &(mbstate_t){0});
    uselocale(previous);
    bool is_whole = size >= 1 && size <= 4;
    *character = is_whole && is_allowed(*character) ? *character : UTF8_REPLACEMENT;
    return is_whole ? size : 1;
}
