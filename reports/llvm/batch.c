#include "reports/llvm/batch.h"

#include "support/text.h"

#include <string.h>

enum {
    KILLED = 128,
    LONGEST_QUOTE = 200,
};

static char *describe_failure(const char *tool, const struct program *program)
{
    struct buffer text = {0};
    const char *errors = buffer_text(&program->errors);
    const char *message = strstr(errors, "error: ");
    message = message ? message + strlen("error: ") : errors;
    size_t length = strcspn(message, "\n");
    if (program->exit_status > KILLED)
        buffer_printf(&text, "%s crashes on it (signal %d)", tool, program->exit_status - KILLED);
    else
        buffer_printf(&text, "%s refuses it: %.*s", tool,
                      length < LONGEST_QUOTE ? (int)length : LONGEST_QUOTE, message);
    return (char *)text.data;
}

/* Moves the items without a problem to the front, and counts them. */
static size_t keep_open(const struct llvm_batch *batch, size_t *indexes, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!*batch->problem(batch->context, indexes[i]))
            indexes[kept++] = indexes[i];
    return kept;
}

static bool run_items(const struct llvm *llvm, const struct llvm_batch *batch, size_t *indexes,
                      size_t count, struct error *error)
{
    count = keep_open(batch, indexes, count);
    if (count == 0)
        return true;
    struct buffer input = {0};
    for (size_t i = 0; i < count; i++)
        batch->write(batch->context, indexes[i], &input);
    struct program program;
    bool ok = llvm_run(llvm, batch->arguments, buffer_bytes(&input), &program, error);
    bool is_read = ok && batch->read(batch->context, (struct llvm_items){indexes, count}, &program);
    size_t left = is_read ? 0 : keep_open(batch, indexes, count);
    if (ok && left == 1 && count == 1)
        *batch->problem(batch->context, *indexes) = describe_failure(*batch->arguments, &program);
    program_free(&program);
    buffer_free(&input);
    if (!ok || count == 1)
        return ok;
    size_t first = left < count ? left : count / 2;
    return run_items(llvm, batch, indexes, first, error) &&
           run_items(llvm, batch, indexes + first, left - first, error);
}

bool llvm_batch_run(const struct llvm *llvm, const struct llvm_batch *batch, struct error *error)
{
    size_t *indexes = memory_allocate(batch->most_in_a_call, sizeof *indexes);
    bool ok = true;
    for (size_t next = 0; ok && next < batch->count;) {
        size_t count = 0;
        for (; count < batch->most_in_a_call && next < batch->count; next++)
            if (!*batch->problem(batch->context, next))
                indexes[count++] = next;
        ok = run_items(llvm, batch, indexes, count, error);
    }
    free(indexes);
    return ok;
}
