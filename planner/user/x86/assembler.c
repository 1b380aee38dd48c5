#include "planner/user/x86/assembler.h"

#include "planner/user/limits.h"
#include "support/program.h"

#include <string.h>

enum {
    MOST_MESSAGES = 6,
    LONGEST_QUOTE = 120,
};

/* as opens its output before it reads a line, and that takes its only spare descriptor. So even a
 * directive that macros have put together from pieces cannot open a file. */
static const struct program_limits limits = {
    .cpu_seconds = 2, .memory = 256 << 20, .file_size = 4 * USER_MAX_IMAGE, .descriptors = 4};

/* Appends "file:line: text" and the line itself, for a message of the form "{...}:line: text". */
static bool append_message(struct buffer *report, const char *message, const struct source *body,
                           const struct source *setup)
{
    static const char prefix[] = "{standard input}:";
    if (!text_starts_with(message, prefix) || strstr(message, "Assembler messages"))
        return false;
    char *text = NULL;
    size_t line = strtoul(message + strlen(prefix), &text, 10);
    const struct source *source = line > body->lines.count && setup->lines.count > 0 ? setup : body;
    line -= source == setup ? body->lines.count : 0;
    text += strspn(text, ": ");
    text += text_starts_with(text, "Error: ") ? strlen("Error: ") : 0;
    buffer_append_text(report, report->size > 0 ? "\n" : "");
    if (line >= 1 && line <= source->lines.count)
        buffer_printf(report, "%s:%zu: %.*s\n    %.*s", source->origin, line, 2 * LONGEST_QUOTE,
                      text, LONGEST_QUOTE, source->lines.items[line - 1]);
    else
        buffer_printf(report, "%s: %.*s", source->origin, 2 * LONGEST_QUOTE, text);
    return true;
}

static bool explain_failure(const struct program *program, const struct source *body,
                            const struct source *setup, struct error *error)
{
    const char *errors = buffer_text(&program->errors);
    if (program->exit_status == PROGRAM_NOT_FOUND)
        return error_set(error, "cannot run the assembler `as`; install binutils, or use --hex");
    if (program->exit_status > PROGRAM_NOT_FOUND || strstr(errors, "File too large") ||
        strstr(errors, "out of memory") || strstr(errors, "memory exhausted"))
        return error_set(error,
                         "%s expands beyond the assembler's limits (%d MiB of code and data, "
                         "%zu MiB of memory, %u s); look at its .rept, .fill and macros",
                         body->origin, USER_MAX_IMAGE >> 20, limits.memory >> 20,
                         limits.cpu_seconds);
    text_list messages = {0};
    text_list_split(&messages, errors, "\n");
    struct buffer report = {0};
    size_t count = 0;
    ARRAY_EACH(message, &messages)
        if (count < MOST_MESSAGES)
            count += append_message(&report, *message, body, setup);
    if (count > 0)
        error_set(error, "%s", buffer_text(&report));
    else
        error_set(error, "%s: the assembler failed: %s", body->origin, errors);
    buffer_free(&report);
    text_list_free(&messages);
    return false;
}

bool assembler_run(const struct source *body, const struct source *setup,
                   enum assembly_syntax syntax, struct buffer *object, struct error *error)
{
    /* A warning means that as guessed, at an operand's size or at a number that does not fit. */
    static const char *const command[] = {"as", "--64", "--fatal-warnings", "-o", "/proc/self/fd/1",
                                          NULL};
    struct buffer assembly = {0};
    struct program program = {0};
    bool ok = dialect_translate(body, syntax, &assembly, error);
    buffer_append_text(&assembly, ".section " SETUP_SECTION ", \"ax\"; ");
    ok = ok && dialect_translate(setup, syntax, &assembly, error);
    buffer_append_byte(&assembly, '\n');
    ok = ok && program_run_limited(&program, command, buffer_bytes(&assembly), &limits, error) &&
         (program.exit_status == 0 || explain_failure(&program, body, setup, error));
    if (ok)
        buffer_append(object, program.output.data, program.output.size);
    program_free(&program);
    buffer_free(&assembly);
    return ok;
}
