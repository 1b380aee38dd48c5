#include "support/text.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

static char *duplicate_part(const char *text, size_t size)
{
    return memcpy(memory_allocate(size + 1, 1), text, size);
}

char *text_duplicate(const char *text)
{
    return duplicate_part(text, strlen(text));
}

void text_copy(char *target, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);
    memcpy(target, text, length);
    target[length] = 0;
}

bool text_equal(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

bool text_is_one_of(const char *text, const char *const *names)
{
    while (*names && !text_equal(text, *names))
        names++;
    return *names;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool same_letter(char left, char right)
{
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

bool text_matches(const char *text, const char *pattern)
{
    const char *after_star = NULL;
    const char *star_covers_to = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_covers_to = text;
        } else if (*pattern == '?' || same_letter(*pattern, *text)) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++star_covers_to;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == 0;
}

size_t text_distance(const char *left, const char *right)
{
    size_t length = strlen(right);
    size_t *row = memory_allocate(length + 1, sizeof *row);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *left; left++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + !same_letter(*left, right[j - 1]);
            size_t inserted = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replaced, inserted);
        }
    }
    size_t distance = row[length];
    free(row);
    return distance;
}

void text_list_add(text_list *list, const char *text)
{
    *ARRAY_PUSH(list) = text_duplicate(text);
}

void text_list_split(text_list *list, const char *text, const char *separators)
{
    while (*text) {
        const char *next = text + strcspn(text, separators);
        const char *end = next;
        while (text < end && isspace((unsigned char)*text))
            text++;
        while (end > text && isspace((unsigned char)end[-1]))
            end--;
        if (end > text)
            *ARRAY_PUSH(list) = duplicate_part(text, (size_t)(end - text));
        text = *next ? next + 1 : next;
    }
}

static int compare_texts(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

void text_list_sort(text_list *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, compare_texts);
}

bool text_list_contains(const text_list *list, const char *text)
{
    ARRAY_EACH(item, list)
        if (text_equal(*item, text))
            return true;
    return false;
}

bool text_list_matches(const text_list *patterns, const char *text)
{
    ARRAY_EACH(pattern, patterns)
        if (text_matches(text, *pattern))
            return true;
    return false;
}

void text_list_free(text_list *list)
{
    ARRAY_EACH(item, list)
        free(*item);
    free(list->items);
    *list = (text_list){0};
}
