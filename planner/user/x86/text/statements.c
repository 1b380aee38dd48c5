#include "planner/user/x86/text/statements.h"

#include "isa/x86/aliases.h"
#include "isa/x86/catalogue.h"
#include "isa/x86/register_name.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char blanks[] = " \t";
static const char prefixes[] = "lock rep repe repz repne repnz notrack bnd data16 cs ds";
static const char only_in_att[] = "cbtw cwtl cltq cwtd cltd cqto leaveq";

void statements_add(statements *list, size_t line, const char *format, ...)
{
    struct statement *statement = ARRAY_PUSH(list);
    statement->line = line;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&statement->text, format, arguments) < 0)
        abort();
    va_end(arguments);
}

void statements_copy(statements *list, const struct source *source)
{
    for (size_t i = 0; i < source->lines.count; i++)
        if (*source->lines.items[i])
            statements_add(list, i + 1, "%s", source->lines.items[i]);
}

void statements_free(statements *list)
{
    ARRAY_EACH(statement, list)
        free(statement->text);
    free(list->items);
    *list = (statements){0};
}

size_t statement_word_length(const char *text)
{
    size_t length = 0;
    while (source_is_word_character(text[length]))
        length++;
    return length;
}

const char *statement_rest(const char *text)
{
    text += strcspn(text, blanks);
    return text + strspn(text, blanks);
}

bool statement_starts_with(const char *text, const char *words)
{
    size_t length = strcspn(text, " \t;");
    for (; *words; words = statement_rest(words))
        if (strcspn(words, blanks) == length && strncasecmp(words, text, length) == 0)
            return true;
    return false;
}

const char *statement_after_labels(const char *text)
{
    for (size_t length = 0; (length = statement_word_length(text)) > 0 && text[length] == ':' &&
                            text[length + 1] != ':';)
        text += length + 1 + strspn(text + length + 1, blanks);
    return text;
}

bool statement_is_att(const char *text)
{
    for (const char *at = text; *at && *at != '"'; at++) {
        bool starts_operand = at > text && strchr(" \t,(*{", at[-1]);
        unsigned char next = (unsigned char)at[1];
        if (starts_operand && ((*at == '%' && isalpha(next)) || (*at == '$' && isalnum(next))))
            return text[0] != '.' || strchr(text, ':');
    }
    return false;
}

static const char *after_prefixes(const char *text)
{
    while (statement_starts_with(text, prefixes) && *statement_rest(text))
        text = statement_rest(text);
    return text;
}

bool statement_is_branch(const char *text)
{
    const size_t longest_jump = 6;
    text = after_prefixes(text);
    return (tolower((unsigned char)*text) == 'j' && strcspn(text, blanks) <= longest_jump &&
            isblank((unsigned char)text[statement_word_length(text)])) ||
           statement_starts_with(text, "call callq loop loope loopne");
}

static bool is_mnemonic(const char *text, size_t length, bool stands_alone)
{
    char word[sizeof catalogue_entries[0].mnemonic];
    snprintf(word, sizeof word, "%.*s", (int)length, text);
    struct buffer name = {0};
    aliases_normalise(&name, word);
    bool is_known = catalogue_find(buffer_text(&name));
    for (size_t i = 0; !is_known && !stands_alone && i < catalogue_size; i++)
        is_known = text_equal(catalogue_entries[i].mnemonic, buffer_text(&name));
    buffer_free(&name);
    return is_known;
}

bool statement_has_mnemonic(const char *text)
{
    text = after_prefixes(text);
    size_t length = strcspn(text, blanks);
    if (!isalpha((unsigned char)*text) || statement_word_length(text) != length)
        return false;
    bool stands_alone = !*statement_rest(text);
    return statement_starts_with(text, only_in_att) || is_mnemonic(text, length, stands_alone) ||
           (!stands_alone && strchr("bwlq", text[length - 1]) &&
            is_mnemonic(text, length - 1, false));
}

/* Prose has words side by side. */
static bool has_only_operands(const char *text)
{
    for (const char *next = NULL; *(next = statement_rest(text)); text = next) {
        size_t length = strcspn(text, blanks);
        const char *word = text + length;
        while (word > text && source_is_word_character(word[-1]))
            word--;
        if (word < text + length && source_is_word_character(*next) &&
            !statement_starts_with(word, "byte word dword qword xmmword ymmword zmmword ptr short"))
            return false;
    }
    return !strpbrk(text, "=;");
}

bool statement_is_instruction(const char *text)
{
    text = after_prefixes(statement_after_labels(text));
    const char *operands = statement_rest(text);
    size_t length = statement_word_length(text);
    if (!isalpha((unsigned char)*text) || length != strcspn(text, blanks) ||
        !has_only_operands(operands) || strchr(operands, '='))
        return false;
    if (statement_is_att(text))
        return true;
    char first[16];
    snprintf(first, sizeof first, "%.*s", (int)statement_word_length(operands), operands);
    struct named_register target;
    bool is_jump = statement_is_branch(text) && !statement_starts_with(text, "call loop");
    return (!*operands || is_jump || strchr(operands, '[') || isdigit((unsigned char)*first) ||
            register_find(first, &target)) &&
           statement_has_mnemonic(text);
}
