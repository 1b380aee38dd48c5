#include "cli/exegesis/object_dump.h"

#include "cli/output_file.h"
#include "support/program.h"

#include <string.h>
#include <unistd.h>

static bool assemble(const benchmarks *list, struct program *program, struct error *error)
{
    struct buffer text = {0};
    for (size_t i = 0; i < list->count; i++) {
        char name[32];
        snprintf(name, sizeof name, i > 0 ? "foo_%zu" : "foo", i + 1);
        buffer_printf(&text, ".globl %s; .type %s, @function; %s:\n", name, name, name);
        for (size_t at = 0; at < list->items[i].code.size; at++)
            buffer_printf(&text, ".byte %u\n", list->items[i].code.data[at]);
        buffer_printf(&text, "ret; .size %s, .-%s\n", name, name);
    }
    bool ok = program_run(program, (const char *[]){"as", "--64", "-o", "/proc/self/fd/1", NULL},
                          buffer_bytes(&text), error) &&
              (program->exit_status == 0 ||
               error_set(error, "`as` failed: %s", buffer_text(&program->errors)));
    buffer_free(&text);
    return ok;
}

static bool name_file(struct buffer *name, const char *path, struct error *error)
{
    if (*path) {
        buffer_append_text(name, path);
        return true;
    }
    const char *folder = getenv("TMPDIR");
    buffer_printf(name, "%s/snippet-XXXXXX.o", folder && *folder ? folder : P_tmpdir);
    int file = mkstemps((char *)name->data, strlen(".o"));
    return file >= 0 ? close(file) == 0
                     : error_set_errno(error, "cannot make %s", buffer_text(name));
}

bool object_dump_write(const benchmarks *list, const char *path, struct error *error)
{
    struct program program = {0};
    struct buffer name = {0};
    struct output_file file;
    bool ok = assemble(list, &program, error) && name_file(&name, path, error) &&
              output_file_open(&file, buffer_text(&name), error);
    if (ok) {
        fwrite(program.output.data, 1, program.output.size, file.stream);
        ok = output_file_close(&file, true, error);
    }
    if (ok)
        fprintf(stderr, "The code is listed by: objdump -d %s\n", buffer_text(&name));
    buffer_free(&name);
    program_free(&program);
    return ok;
}
