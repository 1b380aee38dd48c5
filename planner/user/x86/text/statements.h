/* Lines of assembly on their way to an assembler, and what can be told from one line's text. */
#pragma once

#include "planner/user/source.h"

struct statement {
    char *text;
    size_t line; /* of the source that it comes from, or 0 */
};

/* Starts zeroed. */
typedef ARRAY(struct statement) statements;

void statements_add(statements *list, size_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* One for each line that has code. */
void statements_copy(statements *list, const struct source *source);
void statements_free(statements *list);

size_t statement_word_length(const char *text);
/* What follows the first word and the blanks after it. Here only blanks end a word. */
const char *statement_rest(const char *text);
/* Whether the first word is one of these, which have a space between them, in any letter case. */
bool statement_starts_with(const char *text, const char *words);
/* What follows any plain labels. */
const char *statement_after_labels(const char *text);
/* Whether it has a %register or a $number. */
bool statement_is_att(const char *text);
bool statement_is_branch(const char *text);
bool statement_has_mnemonic(const char *text);
/* Whether it reads as an instruction rather than as prose or as a line of C. */
bool statement_is_instruction(const char *text);
