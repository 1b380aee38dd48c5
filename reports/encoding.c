#include "reports/encoding.h"

#include <stdlib.h>

void encoding_read(struct buffer *bytes, const char *text)
{
    for (; text[0] && text[1]; text += 2)
        buffer_append_byte(bytes, (uint8_t)strtoul((char[]){text[0], text[1], 0}, NULL, 16));
}
