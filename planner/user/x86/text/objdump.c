#include "planner/user/x86/text/objdump.h"

#include "isa/x86/operation.h"
#include "planner/user/x86/text/names.h"

#include <ctype.h>
#include <string.h>

#define ADDRESS_LABEL ".L" OWN_PREFIX "%zu_%llx"
#define NUMBERED_LABEL ".L" OWN_PREFIX "%zu_L%lu"

enum {
    LONGEST_NOP = 11,
};

static const char digits[] = "0123456789abcdefABCDEF";
static const char blanks[] = " \t";

/* A line, taken apart. */
struct row {
    size_t part; /* addresses start again in each section, and in each of perf's functions */
    unsigned long long address;
    bool has_address;
    bool is_annotated;    /* perf has put a percentage or an arrow before it */
    bool is_perfs_source; /* perf has put only a colon before it */
    uint8_t bytes[INSTRUCTION_MAX_SIZE];
    size_t size;
    const char *text;
    const char *function; /* that begins here, with --prefix-addresses; up to a "> " */
};

struct listing {
    ARRAY(struct row) rows;
    ARRAY(struct row) addressed; /* sorted */
    text_list functions;
    bool has_heading, has_bytes;
    bool is_compact;     /* as perf's browser shows it, with addresses only where jumps go */
    bool shows_assembly; /* as its source text */
    statements *code;
};

/* Arrows and box lines are three bytes of UTF-8. */
static size_t symbol_length(const char *text)
{
    return (uint8_t)text[0] == 0xe2 && text[1] && text[2] ? 3 : 0;
}

static const char *skip_art(const char *text, struct row *row)
{
    for (;; text += symbol_length(text)) {
        size_t length = strspn(text, "|/\\-+>X,'` \t");
        text += length > 0 && (!text[length] || isblank((unsigned char)text[length - 1]))
                    ? length
                    : strspn(text, blanks);
        if (symbol_length(text) == 0)
            return text;
        row->is_annotated |= (uint8_t)text[1] == 0x86;
    }
}

static const char *skip_percentages(const char *text, struct row *row)
{
    const char *colon = text + strspn(text, "0123456789. \t");
    if (*colon == ':' && (colon == text || colon[-1] == ' ')) {
        row->is_annotated = colon > text;
        row->is_perfs_source = colon == text;
        return colon + 1 + strspn(colon + 1, blanks);
    }
    while (isdigit((unsigned char)*text) && text[strspn(text, "0123456789")] == '.' &&
           isblank((unsigned char)text[strspn(text, "0123456789.")])) {
        row->is_annotated = true;
        text = statement_rest(text);
    }
    return text;
}

static bool starts_with_byte(const char *text)
{
    return strspn(text, digits) == 2 && (!text[2] || isblank((unsigned char)text[2]));
}

static struct row read_bytes(struct row row, const char *text)
{
    text = skip_art(text, &row);
    for (; starts_with_byte(text) && row.size < sizeof row.bytes; text += text[2] == ' ' ? 3 : 2)
        row.bytes[row.size++] = (uint8_t)strtoul((char[]){text[0], text[1], 0}, NULL, 16);
    row.text = skip_art(text, &row);
    return row;
}

/* Takes "401000:", "0x401000 <+4>:" or "0000000000401000 <f+0x4>", and the bytes after it. */
static struct row read_row(const char *line)
{
    struct row row = {0};
    row.text = skip_percentages(line, &row);
    row.text = skip_art(row.text + (text_starts_with(row.text, "=>") ? 2 : 0), &row);
    char *end = NULL;
    row.address = strtoull(row.text, &end, 16);
    const char *colon = text_starts_with(end, " <") ? strstr(end, ">:") : end - 1;
    const size_t address_digits = 16;
    if (!colon && end == row.text + address_digits && (colon = strstr(end, "> "))) {
        row.function = memmem(end, (size_t)(colon - end), "+0x", 3) ? NULL : end + strlen(" <");
        row.has_address = true;
        return read_bytes(row, colon + 2);
    }
    row.has_address = isxdigit((unsigned char)*row.text) && !row.is_perfs_source && colon &&
                      colon[1] == ':' && isblank((unsigned char)colon[2]);
    return row.has_address ? read_bytes(row, colon + 2) : row;
}

/* The name in "0000000000401000 <main>:" or in gdb's heading, or NULL. */
static const char *find_function(const char *text, size_t *length)
{
    static const char gdb[] = "Dump of assembler code for function ";
    const char *open = text + strspn(text, "0123456789abcdef \t");
    const char *name = text_starts_with(text, gdb)                   ? text + strlen(gdb)
                       : *open == '<' && text_matches(open, "<?*>:") ? open + 1
                                                                     : NULL;
    *length = name ? strlen(name) - (*open == '<' ? 2 : 1) : 0;
    return name;
}

/* The number in a branch's "401020 <main+0x20>", or NULL. */
static const char *find_target(const char *text)
{
    if (!statement_is_branch(text))
        return NULL;
    for (const char *word = statement_rest(text); *word; word = statement_rest(word)) {
        const char *number = word + (text_starts_with(word, "0x") ? 2 : 0);
        size_t length = strspn(number, digits);
        if (length > 0 && (!number[length] || isblank((unsigned char)number[length])))
            return word;
    }
    return NULL;
}

/* The name that objdump's first line gives it, or NULL. */
static const char *find_format(const char *line)
{
    const char *words = strpbrk(line, "\";") ? NULL : strstr(line, "file format ");
    return words && memchr(line, ':', (size_t)(words - line)) ? words + strlen("file format ")
                                                              : NULL;
}

static bool is_heading(const char *line)
{
    return find_format(line) || text_starts_with(line, "Dump of assembler code ") ||
           text_matches(line, "*Disassembly of section *:") ||
           (statement_starts_with(line, "Percent Percent│") && !strchr(line, ';'));
}

bool objdump_is_listing(const struct source *source)
{
    ARRAY_EACH(line, &source->lines) {
        if (!**line || **line == '.')
            continue;
        struct row row = read_row(*line);
        const char *target = find_target(row.text);
        bool is_nasms_data =
            isalpha((unsigned char)**line) && statement_starts_with(statement_rest(*line), "db dd");
        bool is_no_label =
            isdigit((unsigned char)**line) && (*line)[strspn(*line, "0123456789")] != ':';
        if (is_heading(*line) || row.is_annotated || (target && text_matches(target, "* <*>")) ||
            (isxdigit((unsigned char)**line) &&
             text_matches(*line + strspn(*line, digits), " <*>:") && !strchr(*line, '(')) ||
            (row.has_address && (is_no_label || (row.size > 0 && !is_nasms_data))))
            return true;
    }
    return false;
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *one = left;
    const struct row *other = right;
    return one->part != other->part
               ? (one->part > other->part ? 1 : -1)
               : (one->address > other->address) - (one->address < other->address);
}

static bool has_row(const struct listing *listing, size_t part, uint64_t address)
{
    return listing->addressed.count > 0 &&
           bsearch(&(struct row){part, address}, listing->addressed.items, listing->addressed.count,
                   sizeof(struct row), compare_rows);
}

/* A relocation's line has an address too, and a label in C may look like one. */
static bool is_addressed_code(const struct listing *listing, const struct row *row)
{
    if (!row->has_address || strstr(row->text, "R_X86_64_"))
        return false;
    if (row->size > 0)
        return true;
    if (!*row->text || text_matches(row->text, "*;") || text_matches(row->text, "*{"))
        return false;
    /* Listings with and without bytes may have been joined. One digit is a label in the source. */
    return !listing->has_bytes ||
           (!listing->shows_assembly && row->address > 9 &&
            (statement_is_instruction(row->text) || statement_has_mnemonic(row->text)));
}

static void read_listing(struct listing *listing, const struct source *source)
{
    size_t part = 0;
    bool has_colons = false;
    ARRAY_EACH(line, &source->lines) {
        struct row row = read_row(*line);
        listing->has_heading |= is_heading(*line);
        listing->has_bytes |= row.size > 0;
        listing->is_compact |= row.is_annotated && !row.has_address;
        has_colons |= row.is_perfs_source;
        row.part = part += is_heading(*line);
        *ARRAY_PUSH(&listing->rows) = row;
    }
    listing->is_compact &= !has_colons;
    size_t bare = 0;
    size_t addressed = 0;
    ARRAY_EACH(row, &listing->rows) {
        addressed += row->has_address;
        bare += !row->has_address && statement_is_instruction(row->text);
    }
    listing->shows_assembly =
        listing->has_heading && !listing->is_compact && addressed > 0 && 2 * bare >= addressed;
    ARRAY_EACH(row, &listing->rows)
        if (is_addressed_code(listing, row))
            *ARRAY_PUSH(&listing->addressed) = *row;
    if (listing->addressed.count > 0)
        qsort(listing->addressed.items, listing->addressed.count, sizeof(struct row), compare_rows);
}

/* Appends the function that a branch goes to the start of. False if it goes elsewhere. */
static bool append_callee(struct buffer *text, const char *instruction)
{
    const char *open = strchr(instruction, '<');
    const char *close = strrchr(instruction, '>');
    if (!open || !close || close < open || strstr(open, "+0x"))
        return false;
    const char *version = memchr(open, '@', (size_t)(close - open));
    names_append_disguised(text, open + 1, (size_t)((version ? version : close) - open - 1));
    return true;
}

/* An object's listing has zeros for the distance to another function, whose name only -r shows. */
static void append_unlinked(struct buffer *text, const struct listing *listing,
                            const struct row *row)
{
    const struct row *next = row + 1 < listing->rows.items + listing->rows.count ? row + 1 : row;
    const char *type = strstr(next == row ? "" : next->text, "R_X86_64_");
    const char *name = type ? statement_rest(type) : "a function that only objdump -r names";
    const char *addend = strstr(name, "-0x");
    names_append_disguised(text, name, addend ? (size_t)(addend - name) : strlen(name));
}

/* A branch's distance is worked out again, since lines may have been left out. */
static void append_bytes(struct buffer *text, const struct listing *listing, const struct row *row)
{
    const uint64_t bias = 1ULL << 32; /* so that no target is 0 */
    struct operation operation;
    operation_decode(&operation, (struct bytes){row->bytes, row->size}, row->address + bias);
    bool is_branch = operation.target && operation.size == row->size && *row->text;
    size_t field = row->size > sizeof(int32_t) ? sizeof(int32_t) : 1;
    bool may_leave = is_branch && field > 1 && operation.action != ACTION_BRANCH;
    uint64_t address = operation.target - bias;
    struct buffer target = {0};
    if (may_leave && address == row->address + row->size)
        append_unlinked(&target, listing, row);
    else if (is_branch && has_row(listing, row->part, address) && !strstr(row->text, "@plt>"))
        buffer_printf(&target, ADDRESS_LABEL, row->part, (unsigned long long)address);
    else if (may_leave)
        append_callee(&target, row->text);
    for (size_t i = 0; i < row->size - (target.size > 0 ? field : 0); i++)
        buffer_printf(text, "%s%u", i == 0 ? ".byte " : ",", row->bytes[i]);
    if (target.size > 0)
        buffer_printf(text, "; %s %s-.-%zu", field > 1 ? ".long" : ".byte", buffer_text(&target),
                      field);
    buffer_free(&target);
}

/* As llvm-objdump --symbolize-operands writes them, from "L1>" on. */
static bool is_numbered_label(const char *text)
{
    size_t length = *text == 'L' ? strspn(text + 1, "0123456789") : 0;
    return length > 0 && text[1 + length] == '>';
}

/* 0 unless it is a no-op whose size the next address shows. */
static unsigned nop_size(const struct listing *listing, const struct row *row)
{
    if (!row->has_address || listing->is_compact ||
        !(source_word_in(row->text, "nop") || strstr(row->text, "nopl") ||
          strstr(row->text, "nopw")))
        return 0;
    for (unsigned size = 1; size <= LONGEST_NOP && !statement_is_branch(row->text); size++)
        if (has_row(listing, row->part, row->address + size))
            return size;
    return 0;
}

static void append_instruction(struct buffer *text, const struct listing *listing,
                               const struct row *row)
{
    const char *instruction = row->text;
    const char *label = strstr(instruction, "<L");
    if (label && statement_is_branch(instruction) && is_numbered_label(label + 1)) {
        buffer_printf(text, "%.*s" NUMBERED_LABEL, (int)(label - instruction), instruction,
                      listing->functions.count, strtoul(label + 2, NULL, 10));
        return;
    }
    /* Its text does not say how long it is, and what follows should keep its alignment. */
    if (nop_size(listing, row) > 0) {
        buffer_printf(text, ".nops %u, %u", nop_size(listing, row), LONGEST_NOP);
        return;
    }
    /* GNU as takes no prefix twice. */
    for (; statement_starts_with(instruction, "data16"); instruction = statement_rest(instruction))
        buffer_append_text(text, ".byte 0x66; ");
    const char *target = find_target(instruction);
    if (!target) {
        const char *comment = strstr(instruction, "//");
        size_t length = comment ? (size_t)(comment - instruction) : strcspn(instruction, ";");
        const char *version = statement_is_branch(instruction) ? strchr(instruction, '@') : NULL;
        buffer_append(text, instruction, version ? (size_t)(version - instruction) : length);
        return;
    }
    unsigned long long address = strtoull(target, NULL, 16);
    bool is_call = statement_starts_with(instruction, "call callq");
    bool is_listed = has_row(listing, row->part, address) && !strstr(target, "@plt>");
    buffer_append(text, instruction, (size_t)(target - instruction));
    if (is_call && is_listed && strstr(target, "+0x"))
        append_unlinked(text, listing, row);
    else if (is_listed || !append_callee(text, target))
        buffer_printf(text, ADDRESS_LABEL, row->part, address);
}

/* A line without an address is source text, or an instruction that someone has put in. */
static bool is_bare_code(const struct listing *listing, const struct row *row)
{
    const char *text = row->text;
    bool is_like_c = strpbrk(text, ";=") || text_matches(text, "*{") || strchr("{}*/", *text) ||
                     (strchr(text, '(') && !statement_is_att(text)) ||
                     statement_starts_with(text, "else do ... End");
    if (row->has_address || row->is_perfs_source || listing->shows_assembly || !*text)
        return false;
    if ((row->is_annotated && listing->is_compact) || statement_is_instruction(text))
        return true;
    if (listing->is_compact || listing->addressed.count == 0)
        return !is_like_c && statement_has_mnemonic(text);
    return !listing->has_heading && !is_like_c && !text_matches(text, "*.*:*");
}

static void add_function(struct listing *listing, size_t line, const char *name, size_t length)
{
    struct buffer symbol = {0};
    const char *version = memmem(name, length, "@@", 2);
    names_append_disguised(&symbol, name, version ? (size_t)(version - name) : length);
    if (text_list_contains(&listing->functions, buffer_text(&symbol)))
        buffer_printf(&symbol, "_%zu", line);
    text_list_add(&listing->functions, buffer_text(&symbol));
    statements_add(listing->code, line, ".type %s, @function", buffer_text(&symbol));
    statements_add(listing->code, line, "%s:", buffer_text(&symbol));
    buffer_free(&symbol);
}

static bool is_lossy(const struct listing *listing, const struct row *row)
{
    const char *operands = statement_rest(row->text);
    if (row->size > 0 || !text_matches(row->text, "*<*>") ||
        !(row->has_address || listing->addressed.count == 0))
        return false;
    if (statement_is_branch(row->text))
        return *operands == '<' && !is_numbered_label(operands + 1) && strstr(operands, "+0x");
    return *operands == ',' || strstr(operands, ",  <") || strstr(operands, "ptr  <");
}

/* Lines that someone has moved follow each other, but those that gdb has moved follow source text.
 */
static bool check_listing(const struct listing *listing, const struct source *source,
                          struct error *error)
{
    const struct row *last = NULL;
    bool is_gdbs = false;
    ARRAY_EACH(row, &listing->rows) {
        const char *format = find_format(row->text);
        if (format && !strstr(format, "x86-64") && !text_equal(format, "binary"))
            return error_set(
                error, "%s:%td: this is not a listing of x86-64 code, and no other can be measured",
                source->origin, row - listing->rows.items + 1);
        if (is_lossy(listing, row))
            return error_set(
                error,
                "%s:%td: this line does not say what its operand is; make the listing without "
                "--no-addresses and --symbolize-operands, or give the file itself",
                source->origin, row - listing->rows.items + 1);
        is_gdbs |= text_starts_with(row->text, "Dump of assembler code");
        if (!is_gdbs || !row->has_address)
            continue;
        if (last && last->part == row->part && last->address > row->address && last + 1 < row &&
            isdigit((unsigned char)*row[-1].text))
            return error_set(error,
                             "%s:%td: this listing is in the order of the source, not of the code; "
                             "use gdb's `disassemble /s` in place of /m",
                             source->origin, row - listing->rows.items + 1);
        last = row;
    }
    return true;
}

bool objdump_translate(const struct source *source, statements *code, struct error *error)
{
    struct listing listing = {.code = code};
    read_listing(&listing, source);
    /* Said outright, so that no bytes are taken for data. */
    statements_add(code, 0, ".section .text");
    struct buffer text = {0};
    ARRAY_EACH(row, &listing.rows) {
        size_t line = (size_t)(row - listing.rows.items) + 1;
        size_t length = 0;
        const char *function = row->has_address ? NULL : find_function(row->text, &length);
        bool is_addressed = is_addressed_code(&listing, row);
        if (row->function)
            add_function(&listing, line, row->function,
                         (size_t)(strstr(row->function, "> ") - row->function));
        if (function && is_numbered_label(function))
            statements_add(code, line, NUMBERED_LABEL ":", listing.functions.count,
                           strtoul(function + 1, NULL, 10));
        else if (function)
            add_function(&listing, line, function, length);
        if (function || (!is_addressed && !is_bare_code(&listing, row)))
            continue;
        if (is_addressed)
            statements_add(code, line, ADDRESS_LABEL ":", row->part, row->address);
        buffer_clear(&text);
        if (row->size > 0)
            append_bytes(&text, &listing, row);
        else
            append_instruction(&text, &listing, row);
        statements_add(code, line, "%s", buffer_text(&text));
    }
    bool ok = check_listing(&listing, source, error);
    buffer_free(&text);
    free(listing.rows.items);
    free(listing.addressed.items);
    text_list_free(&listing.functions);
    return ok;
}
