#include "planner/user/x86/text/assembler.h"

#include "planner/user/limits.h"
#include "support/program.h"

#include <string.h>

enum {
    MOST_MESSAGES = 6,
    LONGEST_QUOTE = 120,
    CPU_SECONDS = 2,
};

#define OUTPUT "/proc/self/fd/1"

/* Each opens its output, and nasm its input too, before it reads a line, and that takes its last
 * spare descriptor. So even a directive that macros have put together cannot open a file. */
static const struct tool {
    const char *name, *remedy;
    const char *input_name; /* as its messages have it */
    unsigned descriptors;
    size_t memory;
    const char *arguments[8];
} gnu_as =
    {"as",
     "install binutils, or use --hex",
     "{standard input}:",
     4,
     256 << 20,
     /* A warning means that as guessed, at an operand's size or at a number that does not fit. */
     {"--64", "--fatal-warnings", "--keep-locals", "-o", OUTPUT}},
  nasm = {"nasm",
          "this text is for NASM, so install nasm",
          "/proc/self/fd/0:",
          5,
          256 << 20,
          {"-felf64", "-w+error=label-orphan", "-w+error=number-overflow", "-o", OUTPUT,
           "/proc/self/fd/0"}},
  mach_o = {"llvm-mc",  "this text is for Mach-O, so install llvm",
            "<stdin>:", 4,
            1 << 30,    {"-triple=x86_64-apple-macos", "-output-asm-variant=0", "-o", OUTPUT}},
  coff = {"llvm-mc",  "this text is for COFF, so install llvm",
          "<stdin>:", 4,
          1 << 30,    {"-triple=x86_64-w64-windows-gnu", "-output-asm-variant=0", "-o", OUTPUT}};

struct run {
    const struct source *source;
    const statements *code;
    const struct tool *tool;
    struct buffer input;
    ARRAY(size_t) positions; /* of each line's statement, or SIZE_MAX */
    struct program program;
};

/* For the markers on the lines from `first` up to `end`. */
static void add_region_labels(struct run *run, size_t first, size_t end)
{
    const struct source *source = run->source;
    for (size_t i = 0; i < 2 * source->regions.count; i++) {
        const struct source_region *region = &source->regions.items[i / 2];
        size_t line = i % 2 ? region->last_line : region->first_line;
        if (line < first || line >= end)
            continue;
        buffer_append_text(&run->input, run->tool == &nasm ? "..@" : "");
        buffer_printf(&run->input, i % 2 ? REGION_END_LABEL ":\n" : REGION_BEGIN_LABEL ":\n",
                      i / 2);
        *ARRAY_PUSH(&run->positions) = SIZE_MAX;
    }
}

/* Code that has been through llvm-mc has its labels already, and no line numbers. */
static void write_input(struct run *run, bool has_labels)
{
    size_t marked = 0;
    for (size_t i = 0; i < run->code->count; i++) {
        const struct statement *statement = &run->code->items[i];
        if (statement->line > marked) {
            add_region_labels(run, marked, statement->line);
            marked = statement->line;
        }
        buffer_printf(&run->input, "%s\n", statement->text);
        *ARRAY_PUSH(&run->positions) = i;
    }
    if (!has_labels)
        add_region_labels(run, marked, SIZE_MAX);
}

/* Takes a message of the form "input:line: text", and adds the line itself. */
static void add_rejection(rejections *list, const struct run *run, const char *message)
{
    static const char *const noise[] = {"Error: ", "error: ", "fatal: "};
    const struct source *source = run->source;
    if (!text_starts_with(message, run->tool->input_name) ||
        strstr(message, "Assembler messages") || strstr(message, "treating warnings as errors") ||
        strstr(message, ": warning: ") || strstr(message, ": note: "))
        return;
    char *text = NULL;
    size_t number = strtoul(message + strlen(run->tool->input_name), &text, 10);
    text += strspn(text, ":0123456789");
    text += strspn(text, " ");
    TABLE_EACH(word, noise)
        text += text_starts_with(text, *word) ? strlen(*word) : 0;
    size_t position =
        number - 1 < run->positions.count ? run->positions.items[number - 1] : SIZE_MAX;
    size_t line = position < run->code->count ? run->code->items[position].line : 0;
    struct buffer report = {0};
    buffer_printf(&report, line > 0 ? "%s:%zu" : "%s", source->origin, line);
    bool is_marker = strstr(text, OWN_PREFIX "begin_") || strstr(text, OWN_PREFIX "end_");
    buffer_printf(&report, ": %.*s", 2 * LONGEST_QUOTE,
                  is_marker ? "a region's marker is repeated; put it outside .rept and macros"
                            : text);
    if (position < run->code->count)
        buffer_printf(&report, "\n    %.*s", LONGEST_QUOTE,
                      line > 0 ? source->lines.items[line - 1] : run->code->items[position].text);
    *ARRAY_PUSH(list) = (struct rejection){position, (char *)report.data};
}

static bool explain_failure(const struct run *run, rejections *rejected, struct error *error)
{
    const char *errors = buffer_text(&run->program.errors);
    const char *origin = run->source->origin;
    if (run->program.exit_status == PROGRAM_NOT_FOUND)
        return error_set(error, "%s: cannot run the assembler `%s`; %s", origin, run->tool->name,
                         run->tool->remedy);
    if (run->program.exit_status > PROGRAM_NOT_FOUND || strstr(errors, "File too large") ||
        strstr(errors, "out of memory") || strstr(errors, "memory exhausted"))
        return error_set(error,
                         "%s expands beyond the assembler's limits (%d MiB of output, %zu MiB of "
                         "memory, %d s); look at its .rept, .fill and macros",
                         origin, USER_MAX_SOURCE >> 20, run->tool->memory >> 20, CPU_SECONDS);
    text_list messages = {0};
    text_list_split(&messages, errors, "\n");
    ARRAY_EACH(message, &messages)
        add_rejection(rejected, run, *message);
    text_list_free(&messages);
    error_set(error, "%s: %s failed: %s", origin, run->tool->name, errors);
    for (size_t i = 0; i < rejected->count && i < MOST_MESSAGES; i++)
        if (i == 0 || !strstr(error->message, rejected->items[i].message))
            error_set(error, "%s%s%s", i > 0 ? error->message : "", i > 0 ? "\n" : "",
                      rejected->items[i].message);
    return false;
}

static bool start(struct run *run, struct error *error)
{
    const struct tool *tool = run->tool;
    struct buffer path = {0};
    if (tool == &mach_o || tool == &coff)
        program_find_newest(&path, tool->name);
    const char *command[1 + COUNT_OF(tool->arguments)] = {path.size ? buffer_text(&path)
                                                                    : tool->name};
    memcpy(command + 1, tool->arguments, sizeof tool->arguments);
    struct program_limits limits = {CPU_SECONDS, tool->memory, USER_MAX_SOURCE, tool->descriptors};
    bool ok =
        program_run_limited(&run->program, command, buffer_bytes(&run->input), &limits, error);
    buffer_free(&path);
    return ok;
}

bool assembler_run(const struct source *source, const statements *code, enum dialect dialect,
                   struct buffer *output, rejections *rejected, struct error *error)
{
    struct run run = {source, code,
                      dialect == DIALECT_NASM     ? &nasm
                      : dialect == DIALECT_MACH_O ? &mach_o
                      : dialect == DIALECT_COFF   ? &coff
                                                  : &gnu_as};
    bool has_labels = false;
    ARRAY_EACH(statement, code)
        has_labels |= text_starts_with(statement->text, OWN_PREFIX "begin_");
    write_input(&run, has_labels);
    rejections unwanted = {0};
    bool ok = start(&run, error) && (run.program.exit_status == 0 ||
                                     explain_failure(&run, rejected ? rejected : &unwanted, error));
    if (ok)
        buffer_append(output, run.program.output.data, run.program.output.size);
    rejections_free(&unwanted);
    program_free(&run.program);
    buffer_free(&run.input);
    free(run.positions.items);
    return ok;
}

void rejections_free(rejections *list)
{
    ARRAY_EACH(rejection, list)
        free(rejection->message);
    free(list->items);
    *list = (rejections){0};
}
