/* Growable bytes, always followed by a NUL so that they can serve as text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Bytes that someone else owns. */
struct bytes {
    const uint8_t *data;
    size_t size;
};

/* Starts zeroed. */
struct buffer {
    uint8_t *data;
    size_t size, capacity;
};

void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_append_text(struct buffer *buffer, const char *text);
void buffer_append_byte(struct buffer *buffer, uint8_t byte);
/* Two lower-case digits a byte. */
void buffer_append_hex(struct buffer *buffer, struct bytes bytes);
/* Appends pairs of hexadecimal digits as bytes. False if the text is anything else. */
bool buffer_append_unhex(struct buffer *buffer, const char *text);
/* With a space for each control character. */
void buffer_append_printable(struct buffer *buffer, const char *text);
/* The same in lines of up to `width`, where the words allow, that start with `first` and `later`.
 */
void buffer_append_wrapped(struct buffer *buffer, const char *text, const char *first,
                           const char *later, size_t width);
void buffer_printf(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Never NULL. */
const char *buffer_text(const struct buffer *buffer);
struct bytes buffer_bytes(const struct buffer *buffer);
/* Without its NUL. */
struct bytes bytes_of_text(const char *text);
/* Empties it and keeps the memory. */
void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);
