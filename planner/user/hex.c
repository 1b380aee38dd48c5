#include "planner/user/hex.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char digits[] = "0123456789abcdefABCDEF";

static uint8_t byte_of(char high, char low)
{
    return (uint8_t)((strchr(digits, tolower(high)) - digits) << 4 |
                     (strchr(digits, tolower(low)) - digits));
}

static size_t prefix_length(const char *text)
{
    return strncasecmp(text, "0x", 2) == 0 || strncasecmp(text, "\\x", 2) == 0 ? 2 : 0;
}

bool hex_read_bytes(const char *text, struct buffer *bytes, struct error *error)
{
    for (const char *at = text; *(at += strspn(at, " \t\r\n,"));) {
        size_t prefix = prefix_length(at);
        at += prefix;
        size_t count = strspn(at, digits);
        if (count == 0)
            return error_set(error, "character %td is not a hexadecimal digit", at - text + 1);
        if (count == 1 && prefix > 0)
            buffer_append_byte(bytes, byte_of('0', at[0]));
        else if (count % 2 != 0 && !isalpha((unsigned char)at[count]))
            return error_set(error, "an odd number of hexadecimal digits; each byte needs two");
        for (size_t i = 0; i + 1 < count; i += 2)
            buffer_append_byte(bytes, byte_of(at[i], at[i + 1]));
        at += count;
    }
    return true;
}

bool hex_read_number(const char *text, struct buffer *bytes)
{
    text += prefix_length(text);
    size_t count = strspn(text, digits);
    if (count == 0 || text[count])
        return false;
    for (; count >= 2; count -= 2)
        buffer_append_byte(bytes, byte_of(text[count - 2], text[count - 1]));
    if (count == 1)
        buffer_append_byte(bytes, byte_of('0', text[0]));
    return true;
}
