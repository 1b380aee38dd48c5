#include "support/buffer.h"

#include "support/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static uint8_t *extend(struct buffer *buffer, size_t size)
{
    buffer->data = memory_reserve(buffer->data, &buffer->capacity, buffer->size + size + 1, 1);
    uint8_t *added = buffer->data + buffer->size;
    buffer->size += size;
    added[size] = 0;
    return added;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    if (size > 0)
        memcpy(extend(buffer, size), data, size);
}

void buffer_append_text(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_append_byte(struct buffer *buffer, uint8_t byte)
{
    *extend(buffer, 1) = byte;
}

void buffer_append_hex(struct buffer *buffer, struct bytes bytes)
{
    static const uint8_t digits[] = "0123456789abcdef";
    uint8_t *text = extend(buffer, 2 * bytes.size);
    for (size_t i = 0; i < bytes.size; i++) {
        text[2 * i] = digits[bytes.data[i] >> 4];
        text[2 * i + 1] = digits[bytes.data[i] & 15];
    }
}

bool buffer_append_unhex(struct buffer *buffer, const char *text)
{
    for (; isxdigit((unsigned char)text[0]) && isxdigit((unsigned char)text[1]); text += 2)
        buffer_append_byte(buffer, (uint8_t)strtoul((char[]){text[0], text[1], 0}, NULL, 16));
    return !*text;
}

void buffer_append_printable(struct buffer *buffer, const char *text)
{
    for (; *text; text++)
        buffer_append_byte(buffer, (uint8_t)*text < ' ' || *text == 0x7f ? ' ' : (uint8_t)*text);
}

void buffer_append_wrapped(struct buffer *buffer, const char *text, const char *first,
                           const char *later, size_t width)
{
    struct buffer words = {0};
    buffer_append_printable(&words, text);
    const char *start = first;
    for (const char *rest = buffer_text(&words); *rest; rest += strspn(rest, " "), start = later) {
        size_t room = width - strlen(start);
        size_t length = strlen(rest);
        const char *gap = length > room ? memrchr(rest + 1, ' ', room) : NULL;
        length = length <= room ? length : gap ? (size_t)(gap - rest) : 1 + strcspn(rest + 1, " ");
        buffer_printf(buffer, "%s%.*s\n", start, (int)length, rest);
        rest += length;
    }
    buffer_free(&words);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    char short_text[256];
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(short_text, sizeof short_text, format, arguments);
    va_end(arguments);
    if (size < sizeof short_text) {
        buffer_append(buffer, short_text, size);
        return;
    }
    va_start(arguments, format);
    vsnprintf((char *)extend(buffer, size), size + 1, format, arguments);
    va_end(arguments);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? (const char *)buffer->data : "";
}

struct bytes buffer_bytes(const struct buffer *buffer)
{
    return (struct bytes){(const uint8_t *)buffer_text(buffer), buffer->size};
}

struct bytes bytes_of_text(const char *text)
{
    return (struct bytes){(const uint8_t *)text, strlen(text)};
}

void buffer_clear(struct buffer *buffer)
{
    buffer->size = 0;
    if (buffer->data)
        buffer->data[0] = 0;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
