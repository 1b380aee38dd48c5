#include "planner/user/x86/text/foreign.h"

#include "planner/user/x86/text/names.h"

#include <string.h>

/* These mean the same in ELF. The others only tell a linker or a debugger something. */
static const char kept_directives[] =
    ".byte .short .long .quad .octa .ascii .asciz .zero .space .fill .nops .org .p2align .p2alignw "
    ".p2alignl .balign .set .globl";

struct translating {
    statements *code;
    bool is_mach_o, is_in_code, is_dropped;
    char *defined; /* the subject of COFF's last .def */
};

static void open_section(struct translating *translating, const char *line)
{
    static const char *const dropped[] = {"*__DWARF,*", "*__LD,*",  "*__eh_frame*", "*.debug*",
                                          "*.xdata*",   "*.pdata*", "*.drectve*"};
    const char *flags = strstr(line, ",\"");
    translating->is_in_code = text_equal(line, ".text") || strstr(line, "__text") ||
                              strstr(line, "pure_instructions") ||
                              (flags && memchr(flags + 2, 'x', strcspn(flags + 2, "\"")));
    translating->is_dropped = false;
    TABLE_EACH(pattern, dropped)
        translating->is_dropped |= text_matches(line, *pattern);
    bool is_constant = strstr(line, "__TEXT") || strstr(line, ".rdata");
    statements_add(translating->code, 0, ".section %s",
                   translating->is_in_code ? ".text"
                   : is_constant           ? ".rodata"
                                           : ".data");
}

/* .zerofill SEGMENT,SECTION,NAME,SIZE,ALIGNMENT, or .comm NAME,SIZE,ALIGNMENT */
static void add_zeros(struct translating *translating, const char *line)
{
    text_list fields = {0};
    text_list_split(&fields, statement_rest(line), ",");
    size_t name = statement_starts_with(line, ".zerofill") ? 2 : 0;
    if (name + 1 < fields.count)
        statements_add(translating->code, 0, ".comm %s, %s", fields.items[name],
                       fields.items[name + 1]);
    text_list_free(&fields);
}

/* In Mach-O a label with an underscore starts a function. Jump tables follow theirs. */
static void add_label(struct translating *translating, const char *line)
{
    int length = (int)strlen(line) - 1;
    bool is_table = strstr(line, "LJTI");
    bool is_function = translating->is_mach_o && *line == '_' &&
                       !text_starts_with(line, OWN_PREFIX "begin") &&
                       !text_starts_with(line, OWN_PREFIX "end");
    if (translating->is_in_code && (is_table || is_function))
        statements_add(translating->code, 0, ".type %.*s, @%s", length, line,
                       is_table ? "object" : "function");
    statements_add(translating->code, 0, "%s", line);
}

static void translate(struct translating *translating, const char *line)
{
    bool is_label = line[strlen(line) - 1] == ':';
    if (statement_starts_with(line, ".section .text .data .bss")) {
        open_section(translating, line);
    } else if (statement_starts_with(line, ".zerofill .comm .lcomm")) {
        add_zeros(translating, line);
    } else if (statement_starts_with(line, ".def")) {
        free(translating->defined);
        translating->defined = strndup(statement_rest(line), strcspn(statement_rest(line), ";"));
    } else if (text_matches(line, ".type?32;") && translating->defined) {
        statements_add(translating->code, 0, ".type %s, @function", translating->defined);
    } else if (translating->is_dropped) {
        return;
    } else if (is_label) {
        add_label(translating, line);
    } else if (*line != '.' || statement_starts_with(line, kept_directives) ||
               *statement_rest(line) == '=') {
        statements_add(translating->code, 0, "%s", line);
    }
}

void foreign_translate(const char *printed, enum dialect dialect, statements *code)
{
    struct translating translating = {
        .code = code, .is_mach_o = dialect == DIALECT_MACH_O, .is_in_code = true};
    struct source source = {0};
    struct error error;
    struct buffer quoted = {0};
    struct buffer text = {0};
    source_read(&source, (struct bytes){(const uint8_t *)printed, strlen(printed)}, "",
                COMMENTS_GNU, &error);
    ARRAY_EACH(line, &source.lines) {
        if (!**line)
            continue;
        buffer_clear(&quoted);
        buffer_clear(&text);
        bool is_definition = statement_starts_with(*line, ".def .zerofill");
        if (is_definition)
            names_disguise_quoted(&quoted, *line);
        else
            names_disguise_line(&quoted, *line);
        if (!translating.is_mach_o)
            names_disguise_decorated(&text, buffer_text(&quoted), "");
        translate(&translating, buffer_text(translating.is_mach_o ? &quoted : &text));
    }
    free(translating.defined);
    buffer_free(&quoted);
    buffer_free(&text);
    source_free(&source);
}
