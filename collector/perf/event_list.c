#include "collector/perf/event_list.h"

#include <string.h>

/* The slash in a breakpoint, `mem:ADDRESS/LENGTH`, opens nothing. */
static size_t name_length(const char *text)
{
    size_t length = strcspn(text, ",/:");
    const char *closing = text[length] == '/' ? strchr(text + length + 1, '/') : NULL;
    if (closing)
        length = (size_t)(closing - text);
    return length + strcspn(text + length, ",");
}

void event_list_split(text_list *names, const char *text)
{
    char *copy = text_duplicate(text);
    for (char *name = copy; *name;) {
        char *end = name + name_length(name);
        char *next = *end ? end + 1 : end;
        *end = 0;
        text_list_split(names, name, "\n");
        name = next;
    }
    free(copy);
}
