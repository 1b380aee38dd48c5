#include "schema/json.h"

#include "support/utf8.h"

#include <sqlite3.h>

/* SQLite passes on bytes that are not UTF-8, and readers then refuse the whole output. */
static const char *as_utf8(const char *text, struct buffer *copy)
{
    const char *copied = text;
    for (const char *at = text; *at;) {
        wchar_t character = 0;
        size_t size = *at > 0 ? 1 : utf8_read(at, &character);
        if (character == UTF8_REPLACEMENT) {
            buffer_append(copy, copied, (size_t)(at - copied));
            buffer_append_text(copy, "\xef\xbf\xbd");
            copied = at + size;
        }
        at += size;
    }
    if (copied == text)
        return text;
    buffer_append_text(copy, copied);
    return buffer_text(copy);
}

static void append_quoted(struct buffer *json, const char *text)
{
    static sqlite3 *connection;
    static sqlite3_stmt *quote;
    if (!connection) {
        sqlite3_open(":memory:", &connection);
        sqlite3_prepare_v2(connection, "SELECT json_quote(?1)", -1, &quote, NULL);
    }
    struct buffer valid = {0};
    sqlite3_bind_text(quote, 1, as_utf8(text, &valid), -1, SQLITE_STATIC);
    if (sqlite3_step(quote) != SQLITE_ROW)
        abort(); /* only a lack of memory can do this */
    buffer_append_text(json, (const char *)sqlite3_column_text(quote, 0));
    sqlite3_reset(quote);
    buffer_free(&valid);
}

void json_append_value(struct buffer *json, struct value value)
{
    if (value.type == VALUE_INTEGER) {
        buffer_printf(json, "%lld", (long long)value.integer);
    } else if (value.type == VALUE_REAL && isfinite(value.real)) {
        buffer_printf(json, "%.15g", value.real);
    } else if (value.type == VALUE_TEXT) {
        append_quoted(json, value.text);
    } else if (value.type == VALUE_BLOB) {
        buffer_append_byte(json, '"');
        buffer_append_hex(json, value.blob);
        buffer_append_byte(json, '"');
    } else {
        buffer_append_text(json, "null");
    }
}

void json_append_list(struct buffer *json, const text_list *list)
{
    buffer_append_byte(json, '[');
    ARRAY_EACH(item, list) {
        buffer_append_text(json, item == list->items ? "" : ",");
        append_quoted(json, *item);
    }
    buffer_append_byte(json, ']');
}
