/* A TableGen file as text, and changes to it that leave all else as it was written. */
#pragma once

#include "support/buffer.h"
#include "support/memory.h"

/* Offsets into the unchanged text. An empty span at 0 stands for one that was not found. */
struct span {
    size_t start, end;
};

struct td_edit {
    struct span span;
    char *text;
    size_t order;
};

/* Starts zeroed but for `text`, which it owns. */
struct td {
    struct buffer text;
    ARRAY(struct td_edit) edits;
};

/* The `def` or `defm` that starts on this line, to its semicolon or closing brace. */
struct span td_statement(const struct td *file, int line);
/* The next one after `from`; not found after the last. */
struct span td_next_statement(const struct td *file, size_t from);
/* Its name; not found if it has none. */
struct span td_statement_name(const struct td *file, struct span statement);
/* Without the comments around it. The first is 0. */
struct span td_argument(const struct td *file, struct span statement, size_t index);
/* The value of `let NAME = ...;` in its body. */
struct span td_field(const struct td *file, struct span statement, const char *name);
/* The first use of an identifier, outside comments and strings. */
struct span td_find_word(const struct td *file, struct span within, const char *word);
struct span td_whole(const struct td *file);
bool td_span_is(const struct td *file, struct span span, const char *text);
void td_append_span(struct buffer *text, const struct td *file, struct span span);

/* Of changes that overlap, the one that starts first counts. */
void td_replace(struct td *file, struct span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Adds `change` to a value: to the last number of an `!add`, or else by writing `result`. */
void td_change_number(struct td *file, struct span value, int change, int result);
/* The lines go after that on which the span ends. */
void td_add_lines(struct td *file, struct span after, const char *lines);
/* With the rest of its last line. */
void td_remove_statement(struct td *file, struct span statement);
/* Takes an identifier out of a list, with its comma. */
void td_remove_item(struct td *file, struct span item);
/* Makes the changes part of the text, which ends the life of all spans. */
void td_apply(struct td *file);
void td_free(struct td *file);
