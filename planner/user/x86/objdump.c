#include "planner/user/x86/objdump.h"

#include <ctype.h>
#include <string.h>

static const char digits[] = "0123456789abcdefABCDEF";
static const char blanks[] = " \t";

/* Returns what follows "401000:" or "0x401000 <+4>:", or NULL if the line starts with neither. */
static const char *read_address(const char *line, unsigned long long *address)
{
    line += strspn(line, "=> \t");
    char *end = NULL;
    *address = strtoull(line, &end, 16);
    if (!isxdigit((unsigned char)*line))
        return NULL;
    const char *colon = text_starts_with(end, " <") ? strstr(end, ">:") : end - 1;
    return colon && colon[1] == ':' ? colon + 2 + strspn(colon + 2, blanks) : NULL;
}

static bool starts_with_byte(const char *text)
{
    return strspn(text, digits) == 2 && (!text[2] || isblank((unsigned char)text[2]));
}

/* The number in a branch's "401020 <main+0x20>", or NULL. */
static const char *find_target(const char *text)
{
    const char *end = strstr(text, " <");
    if (!end || text[strlen(text) - 1] != '>')
        return NULL;
    const char *start = end;
    while (start > text && !isblank((unsigned char)start[-1]))
        start--;
    return isxdigit((unsigned char)*start) ? start : NULL;
}

bool objdump_is_listing(const struct source *source)
{
    ARRAY_EACH(line, &source->lines) {
        unsigned long long address = 0;
        const char *rest = read_address(*line, &address);
        bool is_no_label =
            isdigit((unsigned char)**line) && (*line)[strspn(*line, "0123456789")] != ':';
        if (find_target(*line) || (rest && (is_no_label || starts_with_byte(rest))))
            return true;
    }
    return false;
}

static bool is_heading(const char *line)
{
    static const char *const headings[] = {"*:*file format *",
                                           "Disassembly of section *",
                                           "...",
                                           "Dump of assembler code *",
                                           "End of assembler dump.",
                                           "*R_X86_64_*",
                                           "*<*>:"};
    TABLE_EACH(heading, headings)
        if (text_matches(line, *heading))
            return true;
    return false;
}

void objdump_translate(const char *line, struct buffer *assembly)
{
    if (is_heading(line))
        return;
    unsigned long long address = 0;
    const char *rest = read_address(line, &address);
    if (rest && starts_with_byte(rest)) {
        for (const char *start = rest; starts_with_byte(rest); rest += rest[2] == ' ' ? 3 : 2)
            buffer_printf(assembly, "%s0x%.2s", rest == start ? ".byte " : ",", rest);
        return;
    }
    if (rest)
        buffer_printf(assembly, ".Laddress_%llx: ", address);
    rest = rest ? rest : line;
    const char *target = find_target(rest);
    if (target)
        buffer_printf(assembly, "%.*s.Laddress_%llx", (int)(target - rest), rest,
                      strtoull(target, NULL, 16));
    else
        buffer_append_text(assembly, rest);
}
