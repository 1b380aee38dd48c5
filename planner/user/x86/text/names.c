#include "planner/user/x86/text/names.h"

#include "planner/user/x86/text/statements.h"

#include <ctype.h>
#include <string.h>

/* Those whose operands are symbols, not strings. */
static const char symbol_directives[] =
    ".quad .long .globl .global .weak .local .hidden .type .comm .lcomm .set";

void names_append_disguised(struct buffer *text, const char *name, size_t length)
{
    buffer_append_text(text, DISGUISE);
    buffer_append_hex(text, (struct bytes){(const uint8_t *)name, length});
}

/* Anything after the digits only tells apart two symbols of one name. */
bool names_reveal(struct buffer *name, const char *symbol)
{
    if (!text_starts_with(symbol, DISGUISE))
        return false;
    struct buffer digits = {0};
    symbol += strlen(DISGUISE);
    buffer_append(&digits, symbol, strcspn(symbol, "_"));
    bool ok = buffer_append_unhex(name, buffer_text(&digits));
    buffer_free(&digits);
    return ok;
}

bool names_is_demangled(const char *text)
{
    static const char *const signs[] = {"::", " for ", "[abi:", "[clone ", "operator"};
    TABLE_EACH(sign, signs)
        if (strstr(text, *sign) && (**sign != 'o' || strchr(text, '(')))
            return true;
    for (const char *at = strpbrk(text, "(<"); at; at = strpbrk(at + 1, "(<")) {
        unsigned char next = (unsigned char)at[1];
        bool follows_name = at > text && (isalnum((unsigned char)at[-1]) || strchr("_>", at[-1]));
        bool has_template = *at == '<' && next != '<' && strchr(at, '>');
        if (follows_name && (has_template || (*at == '(' && (isalpha(next) || strchr("_)", next)))))
            return true;
    }
    return false;
}

/* The length of what may stand before a symbol in an operand, or 0. */
static size_t leading_length(const char *operand)
{
    static const char *const leads[] = {
        "$", "*", "[", "offset flat:", "offset ", "fs:", "%fs:", " "};
    TABLE_EACH(lead, leads)
        if (strncasecmp(operand, *lead, strlen(*lead)) == 0)
            return strlen(*lead);
    size_t length = strspn(operand, "abcdefghijklmnopqrstuvwxyzBDEMOQRTWXYZ0123456789*");
    return text_starts_with(operand + length, " + ")  ? length + strlen(" + ")
           : text_matches(operand + length, " ptr *") ? length + strlen(" ptr ")
                                                      : 0;
}

/* The same after it. `end` is that of the operand. */
static size_t trailing_length(const char *start, const char *end, bool is_in_brackets)
{
    if (end == start)
        return 0;
    if (end[-1] == ' ' || (end[-1] == ']' && is_in_brackets))
        return 1;
    const char *pair = strchr("[](){}", end[-1]);
    const char *at = end;
    if (pair && strchr("])}", *pair)) {
        at = memrchr(start, pair[-1], (size_t)(end - start));
        bool is_address =
            at && (*at == '[' ? !text_starts_with(at, "[abi:") && !text_starts_with(at, "[clone ")
                              : strchr("%,1k", at[1]) != NULL);
        return is_address ? (size_t)(end - at) : 0;
    }
    while (at > start && isalnum((unsigned char)at[-1]))
        at--;
    bool is_offset = at > start && strchr("+-", at[-1]) && isdigit((unsigned char)*at);
    return is_offset || (at > start && at[-1] == '@') ? (size_t)(end - at) + 1 : 0;
}

static void disguise_operand(struct buffer *text, const char *operand, size_t length)
{
    char *copy = strndup(operand, length);
    char *start = copy;
    char *end = copy + length;
    for (size_t lead = 0; (lead = leading_length(start)) > 0;)
        start += lead;
    bool is_in_brackets = memchr(copy, '[', (size_t)(start - copy));
    for (size_t trail = 0; (trail = trailing_length(start, end, is_in_brackets)) > 0; end -= trail)
        is_in_brackets &= end[-1] != ']';
    *end = 0;
    if (names_is_demangled(start)) {
        buffer_append(text, operand, (size_t)(start - copy));
        names_append_disguised(text, start, (size_t)(end - start));
        buffer_append(text, operand + (end - copy), length - (size_t)(end - copy));
    } else {
        buffer_append(text, operand, length);
    }
    free(copy);
}

static void disguise_operands(struct buffer *text, const char *line)
{
    const char *start = statement_rest(line);
    buffer_append(text, line, (size_t)(start - line));
    bool has_several = !statement_is_branch(line) && !statement_starts_with(line, ".quad");
    int depth = 0;
    for (const char *at = start; has_several && *at; at++) {
        depth += (strchr("(<[", *at) != NULL) - (strchr(")>]", *at) != NULL);
        if (*at == ',' && depth == 0) {
            disguise_operand(text, start, (size_t)(at - start));
            buffer_append_byte(text, ',');
            start = at + 1;
        }
    }
    disguise_operand(text, start, strlen(start));
}

void names_disguise_quoted(struct buffer *text, const char *line)
{
    for (const char *open = NULL, *close = NULL;
         (open = strchr(line, '"')) && (close = strchr(open + 1, '"')); line = close + 1) {
        buffer_append(text, line, (size_t)(open - line));
        size_t length = (size_t)(close - open - 1);
        if (statement_word_length(open + 1) == length && open[1] == '.')
            buffer_append(text, open + 1, length);
        else
            names_append_disguised(text, open + 1, length);
    }
    buffer_append_text(text, line);
}

void names_disguise_line(struct buffer *text, const char *line)
{
    size_t length = strlen(line);
    const char *statement = statement_after_labels(line);
    bool has_symbols = *statement != '.' || statement_starts_with(statement, symbol_directives) ||
                       line[length - 1] == ':';
    bool has_one_statement = !strchr(line, ';');
    if (has_symbols && strchr(line, '"') && (has_one_statement || *line == '"') &&
        !strstr(line, "'\"'")) {
        names_disguise_quoted(text, line);
    } else if (!has_symbols || !has_one_statement || !names_is_demangled(statement)) {
        buffer_append_text(text, line);
    } else if (line[length - 1] == ':') {
        names_append_disguised(text, line, length - 1);
        buffer_append_byte(text, ':');
    } else {
        buffer_append(text, line, (size_t)(statement - line));
        disguise_operands(text, statement);
    }
}

void names_disguise_decorated(struct buffer *text, const char *line, const char *starts)
{
    while (*line && *line != '"') {
        size_t length = 0;
        bool is_decorated = strchr(starts, *line);
        bool is_immediate = *line == '$' && !is_decorated;
        for (; !is_immediate && line[length] &&
               (source_is_word_character(line[length]) || strchr("@?", line[length]));
             length++)
            is_decorated |= strchr("@?", line[length]) != NULL;
        if (is_decorated && length > 1)
            names_append_disguised(text, line, length);
        else
            buffer_append(text, line, length += length == 0);
        line += length;
    }
    buffer_append_text(text, line);
}
