#include "planner/user/snippet.h"

#include "isa/x86/operation.h"
#include "planner/user/limits.h"
#include "planner/user/x86/annotations.h"
#include "planner/user/x86/choice.h"
#include "planner/user/x86/functions.h"
#include "planner/user/x86/listing_data.h"
#include "planner/user/x86/loop.h"
#include "planner/user/x86/markers.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void user_snippet_free(struct user_snippet *snippet)
{
    free(snippet->name);
    free(snippet->note);
    free(snippet->trace.steps.items);
    free(snippet->trace.pass_ends.items);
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

void user_snippet_add_note(struct user_snippet *snippet, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct buffer note = {0};
    buffer_printf(&note, "%s%s%s", snippet->note ? snippet->note : "", snippet->note ? "; " : "",
                  text);
    free(snippet->note);
    snippet->note = (char *)note.data;
}

static bool fill_start(struct start *start, const struct unit *unit, const struct choice *choice,
                       const struct image *image, struct error *error)
{
    const struct user_options *options = unit->options;
    char thread[32];
    snprintf(thread, sizeof thread, "fs=%llu", (unsigned long long)image->thread_pointer);
    start->maps_any_address = options->maps_any_address || unit->kind == UNIT_LISTING;
    start->flushes_subnormals = options->is_basic_block;
    bool ok = (!image->thread_pointer || start_assign(start, thread, error)) &&
              annotations_apply(&unit->body.source, choice->region, start, error) &&
              annotations_apply(&unit->setup.source, NULL, start, error);
    ARRAY_EACH(assignment, &options->registers)
        ok = ok && start_assign(start, *assignment, error);
    ARRAY_EACH(buffer, &options->buffers)
        ok = ok && start_add_buffer(start, *buffer, error);
    return ok;
}

static bool is_function(const struct unit *unit, const struct choice *choice,
                        const struct image *image, const struct piece *body)
{
    if (unit->options->is_basic_block || choice->is_region || body->size > USER_MAX_CODE)
        return false;
    return loop_is_function(image, body, choice->is_declared) ||
           (choice->is_declared &&
            functions_is_closed(image_bytes(image, body->address, body->size)));
}

/* Copies of straight code and the call of a function run outside the image. */
static void find_listed_addresses(struct user_snippet *snippet, const struct image *image,
                                  uint64_t start)
{
    if (snippet->trace.steps.count == 0)
        return;
    const struct trace_step *entry =
        &snippet->trace.steps
             .items[snippet->shape == SNIPPET_CALL && snippet->trace.steps.count > 1];
    uint64_t shift = image_file_address(image, start) - entry->address;
    ARRAY_EACH(step, &snippet->trace.steps) {
        bool is_moved = snippet->shape == SNIPPET_STRAIGHT
                            ? step->address - entry->address < snippet->original.size
                            : snippet->shape == SNIPPET_CALL && !image_holds(image, step->address);
        step->listed_at =
            is_moved ? step->address + shift : image_file_address(image, step->address);
    }
}

/* What follows a `ret` that the code runs straight into would never run, unless the code makes
 * itself a place to return to. */
static bool check_return(const struct unit *unit, const struct loop_request *request,
                         bool is_declared, struct error *error)
{
    struct bytes code = image_bytes(request->image, request->body.address, request->body.size);
    const uint8_t int3 = 0xcc;
    struct operation operation = {0};
    size_t at = 0;
    if (request->loop_head || unit->options->is_basic_block || request->setup.size > 0)
        return true;
    for (; at < code.size && operation.action != ACTION_PUSH &&
           (operation.action < ACTION_JUMP || operation.action > ACTION_RETURN);
         at += operation.size)
        operation_decode(&operation, (struct bytes){code.data + at, code.size - at}, at);
    struct bytes rest = {code.data + at, code.size - at};
    return operation.action != ACTION_RETURN || rest.size == 0 ||
           (request->is_function &&
            (is_declared || !functions_is_closed(rest) || rest.data[0] == int3)) ||
           error_set(error,
                     "it returns after %zu of its %zu bytes, and nothing leads to the rest; take "
                     "out the `ret` or what follows it",
                     at, code.size);
}

static bool build(struct unit *unit, const struct choice *choice, struct user_snippet *snippet,
                  struct error *error)
{
    struct image_request wanted = {.code = choice->code,
                                   .setup = unit->setup_code,
                                   .running = choice->loop_head ? choice->loop : choice->code,
                                   .keeps_jumps = !choice->is_region,
                                   .is_one_pass = choice->loop_head};
    struct image image = {0};
    image_gather(&image, &unit->linker, &wanted);
    if (!unit->options->is_basic_block)
        markers_remove(&image, choice->code);
    bool is_bytes = unit->kind == UNIT_BYTES || unit->kind == UNIT_LISTING;
    struct start start = {0};
    struct loop_request request = {
        .image = &image,
        .body = {choice->is_region ? CODE_REGION
                 : is_bytes        ? CODE_BYTES
                                   : CODE_ASSEMBLY,
                 choice->code.address, choice->code.size},
        .setup = {CODE_ASSEMBLY, unit->setup_code.address, unit->setup_code.size},
        .start = &start,
        .loop_head = choice->loop_head,
        .loop_instructions = unit->options->loop_instructions};
    request.is_function = is_function(unit, choice, &image, &request.body);
    text_list notes = {0};
    if (unit->kind == UNIT_LISTING)
        listing_data_supply(unit_binary(unit), request, &notes);
    bool ok = fill_start(&start, unit, choice, &image, error) &&
              unit_check_uses(unit, &image, &wanted, request.is_function, &notes, error) &&
              ((check_return(unit, &request, choice->is_declared, error) &&
                loop_build(&request, snippet, error)) ||
               unit_blame(unit, choice->region ? choice->region->first_line : 0, error));
    find_listed_addresses(snippet, &image, choice->code.address);
    if (unit->body.guessed_comments)
        user_snippet_add_note(snippet, "text after a semicolon was read as a comment");
    ARRAY_EACH(note, &notes)
        user_snippet_add_note(snippet, "%s", *note);
    text_list_free(&notes);
    start_free(&start);
    image_free(&image);
    return ok;
}

static bool is_name_taken(const user_snippets *snippets, const char *name)
{
    ARRAY_EACH(snippet, snippets)
        if (text_equal(snippet->name, name))
            return true;
    return false;
}

/* A function that an earlier file has too is told apart by its own file. */
static char *unique_name(const user_snippets *snippets, const struct unit *unit,
                         const struct choice *choice)
{
    struct buffer name = {0};
    buffer_append_printable(&name, choice->name);
    if (unit->is_file && choice->is_declared && is_name_taken(snippets, buffer_text(&name)))
        buffer_printf(&name, " (%s)", unit->origin);
    size_t length = name.size;
    for (size_t n = 2; is_name_taken(snippets, buffer_text(&name)); n++) {
        name.size = length;
        buffer_printf(&name, " #%zu", n);
    }
    char *result = text_duplicate(buffer_text(&name));
    buffer_free(&name);
    return result;
}

static bool add_all(user_snippets *snippets, struct unit *unit, struct error *error)
{
    choices list = {0};
    bool ok = choices_make(&list, unit, error);
    if (ok && snippets->count + list.count > USER_MAX_SNIPPETS)
        ok = error_set(error,
                       "more snippets than the limit of %d; choose with --function, or give "
                       "--blocks any number",
                       USER_MAX_SNIPPETS);
    for (size_t i = 0; ok && i < list.count; i++) {
        char *name = unique_name(snippets, unit, &list.items[i]);
        struct user_snippet *snippet = ARRAY_PUSH(snippets);
        *snippet = (struct user_snippet){.name = name};
        ok = build(unit, &list.items[i], snippet, error);
    }
    choices_free(&list);
    return ok;
}

bool user_snippets_add_assembly(user_snippets *snippets, struct bytes text, const char *origin,
                                bool is_file, const struct user_options *options,
                                struct error *error)
{
    struct unit unit;
    bool ok =
        unit_read(&unit, text, origin, is_file, options, error) && add_all(snippets, &unit, error);
    unit_free(&unit);
    return ok;
}

bool user_snippets_add_bytes(user_snippets *snippets, struct bytes code,
                             const struct user_options *options, struct error *error)
{
    if (code.size > USER_MAX_CODE)
        return error_set(error, "the code is larger than the limit of %d MiB", USER_MAX_CODE >> 20);
    struct unit unit;
    bool ok = unit_read_code(&unit, code, options, error) && add_all(snippets, &unit, error);
    unit_free(&unit);
    return ok;
}

bool user_code_assemble(const char *text, const char *origin, struct buffer *code,
                        struct error *error)
{
    struct unit unit;
    bool ok =
        unit_read(&unit, (struct bytes){(const uint8_t *)text, strlen(text)}, origin, false,
                  &(struct user_options){0}, error) &&
        (unit.body.rejected.count == 0 || error_set(error, "%s", unit.body.rejected_error.message));
    ARRAY_EACH(section, &unit_binary(&unit)->sections) {
        struct image_request wanted = {.code = {section->address, section->size}};
        struct image image = {0};
        text_list notes = {0};
        if (!ok || !section->is_code)
            continue;
        image_gather(&image, &unit.linker, &wanted);
        ok = unit_check_uses(&unit, &image, &wanted, true, &notes, error);
        if (ok)
            buffer_append(code, section->data, section->size);
        text_list_free(&notes);
        image_free(&image);
    }
    unit_free(&unit);
    return ok;
}
