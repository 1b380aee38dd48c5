/* Strings, and lists of them. */
#pragma once

#include "support/memory.h"

#include <stdbool.h>

/* Owns its strings. Starts zeroed. */
typedef ARRAY(char *) text_list;

/* The caller frees the result. */
char *text_duplicate(const char *text) __attribute__((returns_nonnull));
/* Copies as much as fits, and always ends with a NUL. */
void text_copy(char *target, size_t size, const char *text);
bool text_equal(const char *left, const char *right);
/* `names` ends with NULL. */
bool text_is_one_of(const char *text, const char *const *names);
bool text_starts_with(const char *text, const char *prefix);
/* `*` and `?` are wildcards and everything else is literal, in any letter case. Brackets are
 * literal because form names contain them. */
bool text_matches(const char *text, const char *pattern);
/* The number of single-character edits between the two, ignoring case. */
size_t text_distance(const char *left, const char *right);

void text_list_add(text_list *list, const char *text);
/* Adds the non-empty pieces between any of `separators`, without their surrounding blanks. */
void text_list_split(text_list *list, const char *text, const char *separators);
/* With the numbers in them by their values. */
void text_list_sort(text_list *list);
bool text_list_contains(const text_list *list, const char *text);
/* Whether any pattern of the list matches the text. */
bool text_list_matches(const text_list *patterns, const char *text);
void text_list_free(text_list *list);
