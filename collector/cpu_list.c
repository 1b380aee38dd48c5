#include "collector/cpu_list.h"

#include "support/text.h"

#include <ctype.h>

static bool parse_range(const char *text, cpu_set_t *set)
{
    char *end = NULL;
    unsigned long first = strtoul(text, &end, 10);
    unsigned long last =
        *end == '-' && isdigit((unsigned char)end[1]) ? strtoul(end + 1, &end, 10) : first;
    if (!isdigit((unsigned char)*text) || *end || first > last || last >= CPU_SETSIZE)
        return false;
    for (; first <= last; first++)
        CPU_SET(first, set);
    return true;
}

bool cpu_list_parse(const char *text, cpu_set_t *set, struct error *error)
{
    CPU_ZERO(set);
    text_list ranges = {0};
    text_list_split(&ranges, text, ",");
    bool ok = ranges.count > 0;
    ARRAY_EACH(range, &ranges)
        ok = ok && parse_range(*range, set);
    text_list_free(&ranges);
    return ok || error_set(error, "`%s` is not a list of CPUs such as 0-3,8", text);
}

void cpu_list_append(struct buffer *text, const cpu_set_t *set)
{
    const char *separator = "";
    for (size_t first = 0; first < CPU_SETSIZE; first++) {
        if (!CPU_ISSET(first, set))
            continue;
        size_t last = first;
        while (CPU_ISSET(last + 1, set))
            last++;
        buffer_printf(text, "%s%zu", separator, first);
        if (last > first)
            buffer_printf(text, "-%zu", last);
        separator = ",";
        first = last;
    }
}
