#include "planner/user/x86/choice.h"

#include "planner/user/limits.h"
#include "planner/user/x86/flow.h"
#include "planner/user/x86/functions.h"
#include "planner/user/x86/markers.h"

#include <stdio.h>
#include <string.h>

enum {
    LONGEST_NAME = 200,
};

static struct choice *add_choice(choices *list, const char *name, struct stretch code)
{
    struct choice *choice = ARRAY_PUSH(list);
    *choice = (struct choice){text_duplicate(name), code};
    return choice;
}

void choices_free(choices *list)
{
    ARRAY_EACH(choice, list)
        free(choice->name);
    free(list->items);
    *list = (choices){0};
}

static bool add_named(choices *list, const struct unit *unit, const char *name, struct error *error)
{
    functions found = {0};
    text_list names = {0};
    bool ok = functions_find(&unit->linker.modules[MODULE_BODY], name, &found, error) ||
              unit_blame(unit, 0, error);
    if (ok && found.count > 1)
        functions_name(&found, &names);
    for (size_t i = 0; ok && i < found.count; i++) {
        struct stretch code = found.items[i].code;
        struct buffer row = {0};
        buffer_append_text(&row, found.count > 1 && *names.items[i] ? names.items[i] : name);
        if (found.count > 1 && !*names.items[i])
            buffer_printf(&row, " at 0x%llx",
                          (unsigned long long)(code.address - unit_binary(unit)->bias));
        add_choice(list, buffer_text(&row), code)->is_declared = true;
        buffer_free(&row);
    }
    text_list_free(&names);
    free(found.items);
    return ok;
}

static const struct binary_symbol *find_label(const struct unit *unit, const char *format,
                                              size_t position)
{
    char label[64] = "..@";
    snprintf(label + strlen("..@"), sizeof label - strlen("..@"), format, position);
    return binary_find_symbol(unit_binary(unit),
                              label + (unit->body.dialect == DIALECT_NASM ? 0 : strlen("..@")));
}

static bool add_commented_region(choices *list, const struct unit *unit, size_t position,
                                 struct error *error)
{
    const struct binary *binary = unit_binary(unit);
    const struct source_region *region = &unit->body.source.regions.items[position];
    const struct binary_symbol *begin = find_label(unit, REGION_BEGIN_LABEL, position);
    const struct binary_symbol *end = find_label(unit, REGION_END_LABEL, position);
    struct stretch code = {begin ? begin->address : 0,
                           begin && end ? end->address - begin->address : 1};
    const struct binary_section *section = binary_section_at(binary, code.address);
    if (code.size > 0 && (binary_bytes(binary, code).size == 0 || !section->is_code)) {
        error_set(error, "this region does not begin and end in one section of code");
        return unit_blame(unit, region->first_line, error);
    }
    struct choice *choice = add_choice(list, region->name, code);
    choice->is_region = true;
    choice->region = region;
    return true;
}

/* Files that serve several tools have each one's markers around the same code. */
static bool is_marked_already(choices *list, const struct marked_region *marked)
{
    bool is_marked = false;
    ARRAY_EACH(choice, list) {
        uint64_t before = marked->code.address - choice->code.address;
        uint64_t after = stretch_end(choice->code) - stretch_end(marked->code);
        if (before <= marked->marker_size && after <= marked->marker_size) {
            choice->code = marked->code;
            is_marked = true;
        }
    }
    return is_marked;
}

static bool is_repeated(const choices *list, const struct choice *choice)
{
    ARRAY_EACH(other, list)
        if (other != choice && (other < choice || *other->name) && !*choice->name &&
            other->code.address == choice->code.address && other->code.size == choice->code.size)
            return true;
    return false;
}

/* Markers around a whole function ask for a call of it. */
static bool is_whole_function(const struct binary *binary, struct stretch code)
{
    const uint8_t ret = 0xc3;
    struct bytes bytes = binary_bytes(binary, code);
    struct stretch extent;
    if (bytes.size == 0 || bytes.data[bytes.size - 1] != ret || !functions_is_closed(bytes))
        return false;
    binary_extent_at(binary, code.address, &extent);
    return extent.address == code.address;
}

static bool add_regions(choices *list, const struct unit *unit, struct error *error)
{
    choices all = {0};
    marked_regions marked = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < unit->body.source.regions.count; i++)
        ok = add_commented_region(&all, unit, i, error);
    ok = ok && (markers_find(unit_binary(unit), &marked, error) || unit_blame(unit, 0, error));
    for (size_t i = 0; i < marked.count && i <= USER_MAX_SNIPPETS; i++)
        if (!is_marked_already(&all, &marked.items[i]))
            add_choice(&all, "", marked.items[i].code)->is_region = true;
    ARRAY_EACH(choice, &all) {
        char name[32];
        snprintf(name, sizeof name, "region %zu", list->count + 1);
        if (is_repeated(&all, choice))
            continue;
        struct choice *added = ARRAY_PUSH(list);
        *added = *choice;
        added->is_region = !is_whole_function(unit_binary(unit), choice->code);
        added->is_declared = !added->is_region;
        added->name = text_duplicate(*choice->name ? choice->name : name);
    }
    choices_free(&all);
    free(marked.items);
    return ok;
}

/* A file goes by its path, and other text and bytes are their own names. */
static void append_own_name(struct buffer *name, const struct unit *unit, struct stretch code)
{
    if (unit->kind == UNIT_BYTES)
        buffer_append_hex(name, binary_bytes(unit_binary(unit), code));
    else if (unit->is_file)
        buffer_append_text(name, unit->origin);
    ARRAY_EACH(line, &unit->body.source.lines)
        if (!unit->is_file && **line && name->size < LONGEST_NAME)
            buffer_printf(name, "%s%s", name->size > 0 ? "; " : "", *line);
}

static bool add_whole(choices *list, const struct unit *unit, struct stretch code)
{
    struct buffer name = {0};
    append_own_name(&name, unit, code);
    add_choice(list, buffer_text(&name), code);
    buffer_free(&name);
    return true;
}

static bool add_function(choices *list, const struct unit *unit, const struct function *function,
                         const char *name, bool is_alone, struct error *error)
{
    const struct binary *binary = unit_binary(unit);
    const struct binary_section *section = binary_section_at(binary, function->code.address);
    if (!function->symbol && list->count > 0)
        return !functions_is_orphan(binary, section) ||
               error_set(error,
                         "%s: it has code in several sections, and nothing leads to that in %s. "
                         "Put all of it in one, or give each part a label for a row of its own",
                         unit->origin, section->name);
    bool is_typed = function->symbol && function->symbol->kind != SYMBOL_LABEL;
    bool is_named =
        function->symbol && (is_typed || function->symbol->is_global || strchr(name, '('));
    if (!function->symbol || (is_alone && !(is_named && unit->is_file)))
        add_whole(list, unit, function->code);
    else
        add_choice(list, name, function->code);
    bool has_more_after = stretch_end(function->code) < section->address + section->size;
    list->items[list->count - 1].is_declared =
        is_typed || (function->symbol && (!is_alone || has_more_after || strchr(name, '(')));
    return true;
}

static bool add_functions(choices *list, const struct unit *unit, struct error *error)
{
    functions all = {0};
    text_list names = {0};
    functions_list(unit_binary(unit), &all);
    bool ok = true;
    if (all.count > USER_MAX_SNIPPETS)
        ok = error_set(error,
                       "%s has %zu functions, more than the limit of %d; choose with --function",
                       unit->origin, all.count, USER_MAX_SNIPPETS);
    else if (all.count == 0 && unit->kind == UNIT_ELF)
        ok =
            error_set(error,
                      "%s names no function; if it is stripped, give --function an address, and if "
                      "it is built with -flto, build it without",
                      unit->origin);
    else
        functions_name(&all, &names);
    for (size_t i = 0; ok && i < all.count && i < names.count; i++)
        ok = add_function(list, unit, &all.items[i], names.items[i], all.count == 1, error);
    if (ok && all.count == 0)
        add_whole(list, unit, (struct stretch){0});
    text_list_free(&names);
    free(all.items);
    return ok;
}

/* As a disassembler names the place, and with its label if it has one. */
static void append_loop_name(struct buffer *name, const struct unit *unit,
                             const struct choice *outer, uint64_t address)
{
    const size_t longest = 40;
    bool is_text = !unit->is_file && !outer->is_declared && !outer->is_region;
    buffer_printf(name, "%s+0x%llx",
                  is_text && strlen(outer->name) > longest ? "code" : outer->name,
                  (unsigned long long)(address - outer->code.address));
    const char *label = NULL;
    ARRAY_EACH(symbol, &unit_binary(unit)->symbols)
        if (symbol->address == address && symbol->kind == SYMBOL_LABEL && *symbol->name &&
            !strstr(symbol->name, OWN_PREFIX) && !strpbrk(symbol->name, "\001\002") &&
            !text_matches(symbol->name, ".LVL*") && !text_matches(symbol->name, ".Ltmp*") &&
            !text_matches(symbol->name, ".LFB*") && !label)
            label = symbol->name;
    if (label)
        buffer_printf(name, " (%s)", label);
}

static void add_loops(choices *loops, struct unit *unit, const struct choice *outer)
{
    struct image image = {0};
    struct flow flow = {0};
    image_gather(&image, &unit->linker,
                 &(struct image_request){.code = outer->code, .is_one_pass = true});
    markers_remove(&image, outer->code);
    flow_read(&flow, image_bytes(&image, outer->code.address, outer->code.size),
              outer->code.address);
    ARRAY_EACH(loop, &flow.loops) {
        if (!loop->is_innermost || loops->count > USER_MAX_SNIPPETS)
            continue;
        uint64_t first = flow.nodes.items[loop->first].address;
        const struct flow_node *last = &flow.nodes.items[loop->last];
        struct buffer name = {0};
        append_loop_name(&name, unit, outer, first);
        struct choice *choice = ARRAY_PUSH(loops);
        *choice = *outer;
        choice->name = (char *)name.data;
        choice->loop_head = flow.nodes.items[loop->head].address;
        choice->loop = (struct stretch){first, last->address + last->size - first};
    }
    flow_free(&flow);
    image_free(&image);
}

static bool take_loops(choices *list, struct unit *unit, struct error *error)
{
    choices loops = {0};
    ARRAY_EACH(choice, list)
        add_loops(&loops, unit, choice);
    if (loops.count == 0 && list->count == 1 && list->items[0].is_declared)
        error_set(error, "`%s` has no loop; without --loops its row is one call",
                  list->items[0].name);
    else if (loops.count == 0)
        error_set(error, "there is no loop in it; leave out --loops");
    choices_free(list);
    *list = loops;
    return loops.count > 0 || unit_blame(unit, 0, error);
}

bool choices_make(choices *list, struct unit *unit, struct error *error)
{
    const struct user_options *options = unit->options;
    const struct binary *binary = unit_binary(unit);
    ARRAY_EACH(name, &options->functions)
        if (!add_named(list, unit, *name, error))
            return false;
    if (list->count == 0 && !options->is_basic_block && !add_regions(list, unit, error))
        return false;
    if (list->count == 0 && unit->body.rejected.count > 0)
        return error_set(error, "%s", unit->body.rejected_error.message);
    if (list->count == 0 && unit->kind == UNIT_BYTES && binary->sections.count > 0)
        add_whole(
            list, unit,
            (struct stretch){binary->sections.items[0].address, binary->sections.items[0].size});
    if (list->count == 0 && !add_functions(list, unit, error))
        return false;
    return !options->finds_loops || take_loops(list, unit, error);
}
