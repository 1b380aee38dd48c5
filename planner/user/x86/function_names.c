#include "isa/x86/operation.h"
#include "planner/user/limits.h"
#include "planner/user/source.h"
#include "planner/user/x86/functions.h"
#include "support/program.h"

#include <ctype.h>
#include <string.h>

/* The best that any symbol reaches decides. */
enum likeness {
    UNLIKE,
    LIKE_CLONE, /* such as f.constprop.0 */
    LIKE_UNQUALIFIED,
    LIKE_WITHOUT_PARAMETERS,
    LIKE_SPELT_OTHERWISE,
    LIKE_EXACTLY,
};

static bool is_mangled(const char *name)
{
    return text_starts_with(name, "_Z") || text_starts_with(name, "__Z") ||
           text_starts_with(name, "_R");
}

/* Leaves them as they are if c++filt cannot run. Mach-O puts another underscore first. */
static void demangle(text_list *names)
{
    static const struct program_limits limits = {2, 256 << 20, 4 * USER_MAX_SOURCE, 4};
    struct buffer input = {0};
    size_t count = 0;
    ARRAY_EACH(name, names) {
        bool is_word = is_mangled(*name) && !strpbrk(*name, " \t\r\n");
        buffer_printf(&input, "%s\n", is_word ? *name + text_starts_with(*name, "__") : "-");
        count += is_word;
    }
    struct program program = {0};
    struct error error;
    text_list plain = {0};
    if (count > 0 && program_run_limited(&program, (const char *[]){"c++filt", NULL},
                                         buffer_bytes(&input), &limits, &error))
        text_list_split(&plain, buffer_text(&program.output), "\n");
    for (size_t i = 0; plain.count == names->count && i < plain.count; i++) {
        if (text_equal(plain.items[i], "-"))
            continue;
        free(names->items[i]);
        names->items[i] = text_duplicate(plain.items[i]);
    }
    text_list_free(&plain);
    program_free(&program);
    buffer_free(&input);
}

void functions_name(const functions *list, text_list *names)
{
    ARRAY_EACH(function, list)
        text_list_add(names, function->symbol ? function->symbol->name : "");
    demangle(names);
}

static bool is_equal_but_for_blanks(const char *left, const char *right)
{
    for (;; left++, right++) {
        left += strspn(left, " ");
        right += strspn(right, " ");
        if (*left != *right || !*left)
            return *left == *right;
    }
}

/* Appends a demangled name without its return type, its parameters and its ABI tags. */
static void append_bare(struct buffer *bare, const char *name, bool keeps_templates)
{
    static const char anonymous[] = "(anonymous namespace)::";
    int depth = 0;
    for (const char *at = name; *at; at++) {
        if (text_starts_with(at, anonymous)) {
            at += strlen(anonymous) - 1;
        } else if (text_starts_with(at, "[abi:") && strchr(at, ']')) {
            at = strchr(at, ']');
        } else if (depth == 0 && text_starts_with(at, "operator") && strchr(at, '(')) {
            const char *end =
                strchr(at + (text_starts_with(at, "operator()") ? strlen("operator()") : 0), '(');
            buffer_append(bare, at, end ? (size_t)(end - at) : strlen(at));
            return;
        } else if (depth == 0 && *at == '(') {
            return;
        } else if (depth == 0 && *at == ' ') {
            buffer_clear(bare);
        } else {
            depth += *at == '<';
            if (keeps_templates || depth == 0)
                buffer_append(bare, at, 1);
            depth -= *at == '>' && depth > 0;
        }
    }
}

static enum likeness compare_demangled(const char *plain, const char *name)
{
    if (is_equal_but_for_blanks(plain, name))
        return LIKE_SPELT_OTHERWISE;
    enum likeness likeness = UNLIKE;
    for (int keeps_templates = 0; keeps_templates < 2 && strchr(plain, '('); keeps_templates++) {
        struct buffer bare = {0};
        append_bare(&bare, plain, keeps_templates);
        const char *text = buffer_text(&bare);
        if (is_equal_but_for_blanks(text, name))
            likeness = LIKE_WITHOUT_PARAMETERS;
        for (text = strstr(text, "::"); text && !likeness; text = strstr(text + 2, "::"))
            likeness = is_equal_but_for_blanks(text + 2, name) ? LIKE_UNQUALIFIED : UNLIKE;
        buffer_free(&bare);
    }
    if (likeness && strstr(plain, "[clone "))
        return strstr(plain, ".cold") ? UNLIKE : LIKE_CLONE;
    return likeness;
}

static enum likeness compare(const struct binary_symbol *symbol, const char *name)
{
    const char *own = symbol->name;
    size_t length = strlen(name);
    const char *version = strrchr(name, '@');
    if (text_equal(own, name))
        return symbol->is_old_version ? LIKE_SPELT_OTHERWISE : LIKE_EXACTLY;
    if (version && symbol->version && text_equal(version + 1, symbol->version) &&
        strlen(own) == strcspn(name, "@") && text_starts_with(name, own))
        return LIKE_EXACTLY;
    /* As Mach-O and MSVC write it. */
    if ((*own == '_' && text_equal(own + 1, name)) ||
        (*own == '?' && strncmp(own + 1, name, length) == 0 && own[1 + length] == '@'))
        return LIKE_WITHOUT_PARAMETERS;
    return strncmp(own, name, length) == 0 && own[length] == '.' && !strstr(own, ".cold") &&
                   !strstr(own, ".resolver") && symbol->kind != SYMBOL_LABEL
               ? LIKE_CLONE
               : UNLIKE;
}

static bool is_code_symbol(const struct binary *binary, const struct binary_symbol *symbol)
{
    const struct binary_section *section = binary_section_at(binary, symbol->address);
    return symbol->kind <= SYMBOL_INDIRECT && *symbol->name && section && section->is_code;
}

/* Only those that have the name's last identifier in them can be it, and need demangling. */
static void find_candidates(const struct binary *binary, const char *name, functions *candidates)
{
    struct buffer bare = {0};
    append_bare(&bare, name, false);
    const char *scope = strrchr(buffer_text(&bare), ':');
    const char *word = scope ? scope + 1 : buffer_text(&bare);
    word += *word == '~';
    word = text_starts_with(word, "operator") ? "" : word;
    ARRAY_EACH(symbol, &binary->symbols)
        if ((compare(symbol, name) || strstr(symbol->name, word)) && is_code_symbol(binary, symbol))
            *ARRAY_PUSH(candidates) = (struct function){{symbol->address}, symbol};
    buffer_free(&bare);
}

static bool has_address(const functions *list, uint64_t address)
{
    ARRAY_EACH(function, list)
        if (function->code.address == address)
            return true;
    return false;
}

/* Adds those that are most like the name, and their own names. */
static void find_best(const struct binary *binary, const char *name, functions *best,
                      text_list *best_names)
{
    functions candidates = {0};
    text_list names = {0};
    find_candidates(binary, name, &candidates);
    functions_name(&candidates, &names);
    enum likeness highest = LIKE_CLONE;
    for (size_t i = 0; i < candidates.count && i < names.count; i++) {
        const struct function *candidate = &candidates.items[i];
        enum likeness likeness = compare(candidate->symbol, name);
        likeness = likeness ? likeness : compare_demangled(names.items[i], name);
        if (likeness > highest) {
            highest = likeness;
            best->count = 0;
            text_list_free(best_names);
        }
        if (likeness == highest && !has_address(best, candidate->code.address)) {
            *ARRAY_PUSH(best) = *candidate;
            text_list_add(best_names, names.items[i]);
        }
    }
    text_list_free(&names);
    free(candidates.items);
}

static bool is_missing(const struct binary *binary, const char *name, struct error *error)
{
    const size_t most_edits = 2;
    const char *nearest = NULL;
    bool is_only_called = false;
    ARRAY_EACH(symbol, &binary->symbols) {
        is_only_called |= symbol->kind == SYMBOL_UNDEFINED && text_equal(symbol->name, name);
        if (is_code_symbol(binary, symbol) && !functions_is_local_label(symbol->name) &&
            strlen(symbol->name) <= strlen(name) + most_edits &&
            text_distance(symbol->name, name) <=
                (nearest ? text_distance(nearest, name) - 1 : most_edits))
            nearest = symbol->name;
        if (nearest && text_distance(nearest, name) == 0)
            break;
    }
    if (is_only_called)
        return error_set(error, "it uses `%s` but does not define it; give the file that does",
                         name);
    if (nearest)
        return error_set(error, "it has no function `%s`; did you mean `%s`?", name, nearest);
    return error_set(error,
                     "it has no function `%s`, which may have been inlined or stripped; `nm -C` "
                     "lists an ELF file's, and --function takes an address too",
                     name);
}

static uint64_t file_address_of(const struct binary *binary, uint64_t address)
{
    const struct binary_section *section = binary_section_at(binary, address);
    return address - section->address + section->file_address;
}

static bool is_ambiguous(const struct binary *binary, const char *name, const functions *found,
                         const text_list *names, struct error *error)
{
    const size_t most_shown = 12;
    error_set(error,
              "`%s` may mean %zu functions; give the whole name, the symbol or the address of one:",
              name, found->count);
    for (size_t i = 0; i < found->count && i < most_shown; i++) {
        const struct binary_symbol *symbol = found->items[i].symbol;
        error_set(error, "%s\n    0x%llx  %.100s%s%s", error->message,
                  (unsigned long long)file_address_of(binary, symbol->address), names->items[i],
                  symbol->version ? "@" : "", symbol->version ? symbol->version : "");
    }
    return false;
}

/* From there to the end of the function that holds it. */
static struct function function_at(const struct binary *binary, uint64_t address,
                                   const struct binary_symbol *symbol)
{
    struct stretch extent;
    binary_extent_at(binary, address, &extent);
    functions all = {0};
    if (!binary->is_linked)
        functions_list(binary, &all);
    ARRAY_EACH(function, &all)
        extent = stretch_holds(function->code, address) ? function->code : extent;
    free(all.items);
    ARRAY_EACH(other, &binary->symbols)
        if (!symbol && other->address == address && other->kind == SYMBOL_FUNCTION)
            symbol = other;
    return (struct function){{address, stretch_end(extent) - address}, symbol};
}

/* The code that chooses for an IFUNC takes the address of each function that it may return. */
static void add_variants(const struct binary *binary, const struct binary_symbol *symbol,
                         functions *list)
{
    struct stretch chooser = function_at(binary, symbol->address, symbol).code;
    struct bytes code = binary_bytes(binary, chooser);
    ARRAY(uint64_t) addresses = {0};
    struct operation operation;
    for (size_t at = 0; at < code.size; at += operation.size) {
        operation_decode(&operation, (struct bytes){code.data + at, code.size - at},
                         chooser.address + at);
        if (operation.action == ACTION_ADDRESS || operation.action == ACTION_MOVE)
            *ARRAY_PUSH(&addresses) = (uint64_t)operation.places[1].value;
    }
    for (size_t i = binary_first_relocation(binary, chooser.address);
         i < binary_first_relocation(binary, stretch_end(chooser)); i++) {
        const struct binary_relocation *relocation = &binary->relocations.items[i];
        uint64_t address =
            binary->symbols.items[relocation->symbol].address + (uint64_t)relocation->addend;
        *ARRAY_PUSH(&addresses) = address;
        *ARRAY_PUSH(&addresses) = address + sizeof(int32_t);
    }
    ARRAY_EACH(address, &addresses) {
        const struct binary_section *section = binary_section_at(binary, *address);
        struct stretch extent;
        if (section && section->is_code && binary_extent_at(binary, *address, &extent) &&
            extent.address == *address && *address != chooser.address &&
            !has_address(list, *address))
            *ARRAY_PUSH(list) = function_at(binary, *address, NULL);
    }
    free(addresses.items);
}

static bool find_by_address(const struct binary *binary, const char *name, functions *list,
                            struct error *error)
{
    char *end = NULL;
    uint64_t wanted = strtoull(name, &end, 16);
    ARRAY_EACH(section, &binary->sections)
        if (!*end && section->is_code && wanted - section->file_address < section->size)
            *ARRAY_PUSH(list) =
                function_at(binary, section->address + wanted - section->file_address, NULL);
    return list->count == 1 ||
           error_set(error,
                     list->count ? "several of its sections have the address %s; give a name"
                                 : "it has no code at the address %s",
                     name);
}

bool functions_find(const struct module *module, const char *name, functions *list,
                    struct error *error)
{
    const struct binary *binary = &module->binary;
    if (text_matches(name, "0x*"))
        return find_by_address(binary, name, list, error);
    functions found = {0};
    text_list names = {0};
    find_best(binary, name, &found, &names);
    bool ok =
        found.count == 1 || (found.count == 0 ? is_missing(binary, name, error)
                                              : is_ambiguous(binary, name, &found, &names, error));
    const struct binary_symbol *symbol = found.count == 1 ? found.items[0].symbol : NULL;
    uint64_t address = !symbol ? 0
                       : symbol->kind == SYMBOL_INDIRECT
                           ? host_twin_choose(&module->twin, binary, symbol)
                           : symbol->address;
    if (binary_section_at(binary, address))
        *ARRAY_PUSH(list) = function_at(binary, address, symbol);
    else if (symbol)
        add_variants(binary, symbol, list);
    text_list_free(&names);
    free(found.items);
    return ok &&
           (list->count > 0 ||
            error_set(error, "`%s` is an IFUNC whose variants cannot be found; name one of them",
                      name));
}
