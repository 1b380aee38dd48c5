#include "isa/x86/register_name.h"
#include "planner/user/x86/unit.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static bool is_like_register(const char *name)
{
    static const char *const registers[] = {"rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "rsp",
                                            "eax", "ebx", "ecx", "edx", "esi", "edi", "ebp", "esp"};
    struct named_register found;
    TABLE_EACH(known, registers)
        if (text_distance(name, *known) <= 1 && strchr("re", tolower((unsigned char)*name)) &&
            strlen(name) >= strlen(*known))
            return true;
    return register_find(name, &found) || text_matches(name, "?mm?") ||
           text_matches(name, "?mm??") ||
           (tolower((unsigned char)*name) == 'r' && isdigit((unsigned char)name[1]));
}

/* In Intel syntax a misspelt register is a symbol, but nobody writes one as a compiler writes a
 * variable. */
static bool is_written_as_variable(const struct assembly *assembly, const char *name, size_t line)
{
    if (line == 0)
        return true;
    const char *text = assembly->source.lines.items[line - 1];
    const char *at = source_word_in(text, name);
    const char *open = memrchr(text, '[', (size_t)(at - text));
    if (at[strlen(name)] == '[' || strcasestr(text, "offset ") || name[statement_word_length(name)])
        return true;
    return !is_like_register(name) &&
           (assembly->syntax == SYNTAX_ATT || assembly->dialect != DIALECT_GNU ||
            (open && !memchr(open, ']', (size_t)(at - open))) ||
            (at - text >= 4 && strncasecmp(at - 4, "ptr ", 4) == 0));
}

struct checking {
    const struct unit *unit;
    const struct image_request *request;
    bool is_function;
};

/* Returns what is wrong with the symbol, or NULL. A function's calls may never be reached. */
static const char *fault_of(const struct checking *checking, const struct symbol_use *use,
                            const struct assembly *assembly, size_t line)
{
    const struct image_request *request = checking->request;
    bool is_in_body = stretch_holds(request->code, use->address);
    if (use->fate == FATE_UNFIT)
        return "not defined, or is used in a way that cannot be linked; use a register or a number "
               "in its place";
    if (use->fate == FATE_BORROWED || !(is_in_body || stretch_holds(request->setup, use->address)))
        return NULL;
    if (use->kind == USE_ABSOLUTE)
        return is_written_as_variable(assembly, use->name, line)
                   ? NULL
                   : "neither a register nor a label; correct it, or define it";
    bool is_harmless = use->kind == USE_RELATIVE ||
                       (is_in_body && (checking->is_function || request->is_one_pass)) ||
                       (is_in_body && use->kind == USE_JUMP && !request->keeps_jumps);
    return is_harmless ? NULL : "not defined; add its code, or take out the branch to it";
}

static bool check_use(const struct checking *checking, const struct symbol_use *use,
                      struct error *error)
{
    const struct unit *unit = checking->unit;
    size_t rejection = 0;
    if (sscanf(use->name, REJECTED_SYMBOL, &rejection) == 1 &&
        rejection < unit->body.rejected.count)
        return error_set(error, "%s", unit->body.rejected.items[rejection].message);
    bool is_in_setup = stretch_holds(checking->request->setup, use->address);
    const struct assembly *assembly = is_in_setup ? &unit->setup : &unit->body;
    size_t line = use->kind == USE_ABSOLUTE ? source_find_word(&assembly->source, use->name) : 0;
    const char *fault = fault_of(checking, use, assembly, line);
    if (!fault)
        return true;
    line = source_find_word(&assembly->source, use->name);
    error_set(error, "`%.200s` is %s", *use->name ? use->name : "an address", fault);
    return is_in_setup ? error_set(error, "--setup:%zu: %s", line, error->message)
                       : unit_blame(unit, line, error);
}

enum remark {
    REMARK_BORROWED,
    REMARK_UNCHOSEN,
    REMARK_UNCALLABLE,
    REMARK_SCRATCH,
    REMARK_NONE,
};

static enum remark remark_on(const struct symbol_use *use, const struct image *image,
                             const struct image_request *request)
{
    const struct module *module = linker_module_at(image->linker, use->address);
    const struct binary_section *section =
        module ? binary_section_at(&module->binary, use->address) : NULL;
    if (!section || module >= &image->linker->modules[MODULE_LIBRARIES])
        return REMARK_NONE;
    bool is_called = use->kind == USE_CALL || (use->kind == USE_JUMP && request->keeps_jumps) ||
                     text_equal(section->name, ".got.plt");
    return use->fate == FATE_BORROWED   ? REMARK_BORROWED
           : use->fate == FATE_UNCHOSEN ? REMARK_UNCHOSEN
           : text_starts_with(use->name, ".L") || text_starts_with(use->name, "__stack_chk")
               ? REMARK_NONE
           : is_called                                     ? REMARK_UNCALLABLE
           : use->kind == USE_ABSOLUTE && section->is_code ? REMARK_SCRATCH
                                                           : REMARK_NONE;
}

static void add_notes(const struct image *image, const struct image_request *request,
                      text_list *notes)
{
    static const char *const remarks[] = {
        "taken from this machine's libraries",
        "chosen only when the program starts, so a call crashes",
        "not defined here, so a call crashes",
        "not defined here, so given scratch memory",
    };
    const size_t most_names = 3;
    for (enum remark remark = 0; remark < REMARK_NONE; remark++) {
        text_list names = {0};
        struct buffer note = {0};
        ARRAY_EACH(use, &image->uses)
            if (names.count <= most_names && remark_on(use, image, request) == remark &&
                !text_list_contains(&names, use->name))
                text_list_add(&names, use->name);
        buffer_printf(&note, "%s: ", remarks[remark]);
        for (size_t i = 0; i < names.count; i++)
            buffer_printf(&note, "%s%.80s", i > 0 ? ", " : "",
                          i < most_names ? names.items[i] : "...");
        if (names.count > 0)
            text_list_add(notes, buffer_text(&note));
        text_list_free(&names);
        buffer_free(&note);
    }
    if (image->is_cut_short)
        text_list_add(
            notes, "it refers to more than the limits allow, and crashes if it needs all of that");
}

bool unit_check_uses(const struct unit *unit, const struct image *image,
                     const struct image_request *request, bool is_function, text_list *notes,
                     struct error *error)
{
    struct checking checking = {unit, request, is_function};
    ARRAY_EACH(use, &image->uses)
        if (!check_use(&checking, use, error))
            return false;
    add_notes(image, request, notes);
    return true;
}
