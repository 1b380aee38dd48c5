#include "planner/user/snippet.h"

#include "planner/user/limits.h"
#include "planner/user/x86/annotations.h"
#include "planner/user/x86/assembler.h"
#include "planner/user/x86/loop.h"
#include "planner/user/x86/objdump.h"

#include <stdio.h>
#include <string.h>

enum {
    LONGEST_NAME = 200,
};

/* One input with the set-up code, assembled. */
struct unit {
    const struct user_options *options;
    struct source body, setup;
    struct buffer object;
    struct image image;
    const char *note;
};

static void user_snippet_free(struct user_snippet *snippet)
{
    free(snippet->name);
    buffer_free(&snippet->original);
    buffer_free(&snippet->state);
    buffer_free(&snippet->setup);
    buffer_free(&snippet->body);
    *snippet = (struct user_snippet){0};
}

void user_snippets_free(user_snippets *snippets)
{
    ARRAY_EACH(snippet, snippets)
        user_snippet_free(snippet);
    free(snippets->items);
    *snippets = (user_snippets){0};
}

static void unit_free(struct unit *unit)
{
    source_free(&unit->body);
    source_free(&unit->setup);
    buffer_free(&unit->object);
    image_free(&unit->image);
}

/* In a file in Intel syntax, `add rax, 1 ; next` has a comment, as NASM and MASM write them. */
static bool may_have_semicolon_comments(const struct unit *unit)
{
    bool has_semicolon = false;
    ARRAY_EACH(line, &unit->body.lines) {
        const char *semicolon = strchr(*line, ';');
        if (semicolon && semicolon > *line && !strchr(" \t", semicolon[-1]))
            return false;
        has_semicolon |= semicolon != NULL;
    }
    return has_semicolon && dialect_detect(&unit->body, unit->options->syntax) == SYNTAX_INTEL;
}

static bool assemble(struct unit *unit, struct bytes text, const char *origin, struct error *error)
{
    const struct user_options *options = unit->options;
    if (!source_read(&unit->body, text, origin, error) ||
        !source_read(&unit->setup, buffer_bytes(&options->setup), "--setup", error))
        return false;
    if (unit->setup.regions.count > 0)
        return error_set(error, "--setup: set-up code cannot have LLVM-MCA regions");
    return text.size + options->setup.size == 0 ||
           (assembler_run(&unit->body, &unit->setup, options->syntax, &unit->object, error) &&
            (image_load(&unit->image, buffer_bytes(&unit->object), error) ||
             error_set(error, "%s: %s", origin, error->message)));
}

/* The set-up code, or the first other section of code. */
static struct piece find_section(const struct image *image, bool is_setup)
{
    ARRAY_EACH(section, &image->sections)
        if (section->is_code && section->size > 0 &&
            text_equal(section->name, SETUP_SECTION) == is_setup)
            return (struct piece){CODE_ASSEMBLY, section->address, section->size};
    return (struct piece){CODE_ASSEMBLY};
}

/* In Intel syntax a misspelt register is such a symbol. A function's calls may never be reached. */
static bool check_symbols(const struct unit *unit, const struct loop_request *request,
                          struct error *error)
{
    ARRAY_EACH(use, &unit->image.undefined_uses) {
        bool is_in_setup = use->address - request->setup.address < request->setup.size;
        bool is_in_body = use->address - request->body.address < request->body.size;
        bool is_harmless =
            use->kind == USE_RELATIVE ||
            (is_in_body && use->kind != USE_ABSOLUTE && request->is_function) ||
            (is_in_body && use->kind == USE_JUMP && request->body.kind == CODE_REGION);
        if (is_harmless || !(is_in_setup || is_in_body))
            continue;
        const struct source *source = is_in_setup ? &unit->setup : &unit->body;
        return error_set(error, "%s:%zu: `%s` is %s", source->origin,
                         source_find_word(source, use->name), use->name,
                         use->kind == USE_ABSOLUTE
                             ? "neither a register nor a label; correct it, or define it"
                             : "not defined; add its code, or take out the branch to it");
    }
    return true;
}

static bool build(struct unit *unit, struct piece body, const struct source_region *region,
                  struct user_snippet *snippet, struct error *error)
{
    const struct user_options *options = unit->options;
    struct start start = {.maps_any_address = options->maps_any_address,
                          .flushes_subnormals = options->is_basic_block};
    struct loop_request request = {
        .image = &unit->image,
        .body = body,
        .setup = find_section(&unit->image, true),
        .start = &start,
        .is_function =
            !options->is_basic_block && body.size <= USER_MAX_CODE &&
            loop_is_function(&unit->image, &body, dialect_declares_function(&unit->body)),
        .loop_instructions = options->loop_instructions};
    bool ok = annotations_apply(&unit->body, region, &start, error) &&
              annotations_apply(&unit->setup, NULL, &start, error);
    ARRAY_EACH(assignment, &options->registers)
        ok = ok && start_assign(&start, *assignment, error);
    ARRAY_EACH(buffer, &options->buffers)
        ok = ok && start_add_buffer(&start, *buffer, error);
    ok = ok && check_symbols(unit, &request, error);
    if (ok && !loop_build(&request, snippet, error)) {
        if (region)
            error_set(error, "%s:%zu: %s", unit->body.origin, region->first_line, error->message);
        else if (unit->body.origin)
            error_set(error, "%s: %s", unit->body.origin, error->message);
        ok = false;
    }
    snippet->note = snippet->note ? snippet->note : unit->note;
    start_free(&start);
    return ok;
}

static bool is_name_taken(const user_snippets *snippets, const char *name)
{
    ARRAY_EACH(snippet, snippets)
        if (text_equal(snippet->name, name))
            return true;
    return false;
}

static bool add(user_snippets *snippets, struct unit *unit, struct piece body,
                const struct source_region *region, const char *name, struct error *error)
{
    if (snippets->count == USER_MAX_SNIPPETS)
        return error_set(error, "more snippets than the limit of %d; --blocks takes any number",
                         USER_MAX_SNIPPETS);
    struct buffer unique = {0};
    buffer_append_text(&unique, name);
    for (size_t n = 2; is_name_taken(snippets, buffer_text(&unique)); n++) {
        buffer_clear(&unique);
        buffer_printf(&unique, "%s #%zu", name, n);
    }
    struct user_snippet *snippet = ARRAY_PUSH(snippets);
    *snippet = (struct user_snippet){.name = text_duplicate(buffer_text(&unique))};
    buffer_free(&unique);
    return build(unit, body, region, snippet, error);
}

static bool add_region(user_snippets *snippets, struct unit *unit, size_t position,
                       struct error *error)
{
    const struct source_region *region = &unit->body.regions.items[position];
    char text[64];
    snprintf(text, sizeof text, REGION_BEGIN_LABEL, position);
    const struct image_symbol *begin = image_find_symbol(&unit->image, text);
    snprintf(text, sizeof text, REGION_END_LABEL, position);
    const struct image_symbol *end = image_find_symbol(&unit->image, text);
    if (!begin || !end || begin->section != end->section || end->address < begin->address)
        return error_set(error, "%s:%zu: this region does not end in the section that it begins in",
                         unit->body.origin, region->first_line);
    snprintf(text, sizeof text, "region %zu", position + 1);
    struct piece body = {CODE_REGION, begin->address, end->address - begin->address};
    if (image_bytes(&unit->image, body.address, body.size).size == 0)
        body.size = 0;
    return add(snippets, unit, body, region, *region->name ? region->name : text, error);
}

static bool add_all(user_snippets *snippets, struct unit *unit, bool is_file, struct error *error)
{
    for (size_t i = 0; i < unit->body.regions.count; i++)
        if (!add_region(snippets, unit, i, error))
            return false;
    if (unit->body.regions.count > 0)
        return true;
    struct buffer name = {0};
    ARRAY_EACH(line, &unit->body.lines)
        if (!is_file && **line && name.size < LONGEST_NAME)
            buffer_printf(&name, "%s%s", name.size > 0 ? "; " : "", *line);
    struct piece body = find_section(&unit->image, false);
    body.kind = objdump_is_listing(&unit->body) ? CODE_BYTES : body.kind;
    bool ok =
        add(snippets, unit, body, NULL, is_file ? unit->body.origin : buffer_text(&name), error);
    buffer_free(&name);
    return ok;
}

bool user_snippets_add_assembly(user_snippets *snippets, struct bytes text, const char *origin,
                                bool is_file, const struct user_options *options,
                                struct error *error)
{
    struct unit unit = {.options = options};
    bool ok = assemble(&unit, text, origin, error);
    if (!ok && is_file && may_have_semicolon_comments(&unit)) {
        unit_free(&unit);
        unit.body.has_semicolon_comments = true;
        unit.note = "text after a semicolon was read as a comment";
        ok = assemble(&unit, text, origin, error);
    }
    ok = ok && add_all(snippets, &unit, is_file, error);
    unit_free(&unit);
    return ok;
}

bool user_snippets_add_bytes(user_snippets *snippets, struct bytes code,
                             const struct user_options *options, struct error *error)
{
    if (code.size > USER_MAX_CODE)
        return error_set(error, "the code is larger than the limit of %d MiB", USER_MAX_CODE >> 20);
    struct unit unit = {.options = options};
    struct buffer name = {0};
    buffer_append_hex(&name, code);
    bool ok = assemble(&unit, (struct bytes){0}, "--setup", error);
    unit.body.origin = NULL; /* the caller knows where the bytes are from */
    if (ok) {
        image_add_code(&unit.image, code);
        uint64_t address = unit.image.sections.items[unit.image.sections.count - 1].address;
        ok = add(snippets, &unit, (struct piece){CODE_BYTES, address, code.size}, NULL,
                 buffer_text(&name), error);
    }
    buffer_free(&name);
    unit_free(&unit);
    return ok;
}

bool user_options_add_register(struct user_options *options, const char *assignment,
                               struct error *error)
{
    struct start start = {0};
    bool ok = start_assign(&start, assignment, error);
    start_free(&start);
    text_list_add(&options->registers, assignment);
    return ok;
}

bool user_options_add_buffer(struct user_options *options, const char *request, struct error *error)
{
    struct start start = {0};
    bool ok = start_add_buffer(&start, request, error);
    start_free(&start);
    text_list_add(&options->buffers, request);
    return ok;
}

bool user_options_check(const struct user_options *options, struct error *error)
{
    const uint8_t nop = 0x90;
    user_snippets snippets = {0};
    bool ok = user_snippets_add_bytes(&snippets, (struct bytes){&nop, 1}, options, error);
    user_snippets_free(&snippets);
    return ok;
}

void user_options_free(struct user_options *options)
{
    buffer_free(&options->setup);
    text_list_free(&options->registers);
    text_list_free(&options->buffers);
    text_list_free(&options->functions);
}
