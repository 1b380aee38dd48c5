#include "cli/block_batch.h"

#include "cli/command.h"
#include "cli/measurement.h"
#include "cli/measurement_rows.h"
#include "planner/user/blocks.h"
#include "support/timer.h"

#include <sys/stat.h>

enum {
    ROWS_AT_ONCE = 1024,
    BYTES_AT_ONCE = 1 << 20,
};

struct batch {
    struct options *options;
    const struct user_options *user;
    const char *path;
    struct block_file file;
    struct block_row row;
    bool has_row; /* read, and not planned yet */
    bool has_printed;
    struct measurement_rows table;
};

static void report_row(const struct batch *batch, const char *message)
{
    struct buffer line = {0};
    buffer_append_printable(&line, message);
    fprintf(stderr, "opsweep: %s:%zu: %s\n", batch->path, batch->row.line, buffer_text(&line));
    buffer_free(&line);
}

static bool advance(struct batch *batch, struct error *error)
{
    while ((batch->has_row = block_file_next(&batch->file, &batch->row)) && batch->row.is_title)
        report_row(batch, "not hexadecimal, so taken for a title");
    return batch->has_row || !batch->row.is_bad ||
           error_set(error, "%s: %s", batch->path, batch->row.error.message);
}

/* Rows are only ever added in order, so the run's count says where a resumed one goes on. */
static bool plan_some(struct batch *batch, struct pipeline *pipeline, int64_t *rows_read,
                      struct error *error)
{
    database_begin(pipeline->database);
    int64_t planned = blocks_count(pipeline->database, pipeline->run_id);
    bool ok = true;
    for (size_t rows = 0, bytes = 0;
         ok && batch->has_row && rows < ROWS_AT_ONCE && bytes < BYTES_AT_ONCE;) {
        if ((*rows_read)++ >= planned) {
            rows++;
            bytes += batch->row.code.size;
            blocks_add(pipeline->database, pipeline->run_id, &batch->row, batch->user);
            if (batch->row.is_bad)
                report_row(batch, batch->row.error.message);
        }
        ok = advance(batch, error);
    }
    return database_commit(pipeline->database, error) && ok;
}

/* By content, so that a file that was edited starts a new run. A pipe cannot be read twice. */
static const char *identify(FILE *stream, char *identity, size_t size)
{
    struct stat status;
    if (fstat(fileno(stream), &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    long start = ftell(stream);
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (int next = 0; (next = getc_unlocked(stream)) > 0;)
        hash = (hash ^ (uint64_t)next) * 0x100000001b3;
    fseek(stream, start, SEEK_SET);
    snprintf(identity, size, "%016llx", (unsigned long long)hash);
    return identity;
}

/* With a file for a database this is all of the rows. Otherwise it is a few, which are printed and
 * forgotten with their database. */
static bool measure_some(struct batch *batch, const char *identity, struct error *error)
{
    bool keeps = batch->options->names_database;
    struct pipeline pipeline;
    bool ok = measurement_open(&pipeline, batch->options, error);
    pipeline.is_quiet = !keeps;
    ok = ok && measurement_begin(&pipeline, batch->user, identity, error);
    int64_t rows_read = 0;
    do
        ok = ok && plan_some(batch, &pipeline, &rows_read, error);
    while (ok && keeps && batch->has_row);
    ok = ok && pipeline_collect(&pipeline, "measuring", error);
    if (ok && keeps)
        database_execute(pipeline.database, "measure/spill_to_disk", NO_VALUES);
    ok = ok && measurement_finish(&pipeline, error);
    if (ok && !batch->has_printed)
        measurement_rows_begin(&batch->table, batch->options, VIEW_BLOCKS);
    batch->has_printed |= ok;
    ok = ok && measurement_rows_add(&batch->table, &pipeline, error);
    /* After an interrupt, closing ends the program before its caller can say why. */
    if (!ok && pipeline_is_interrupted())
        command_finish(ok, error);
    pipeline_close(&pipeline);
    return ok;
}

static bool measure_file(struct batch *batch, struct error *error)
{
    double start = timer_now();
    char text[32];
    const char *identity = identify(batch->file.stream, text, sizeof text);
    bool ok = advance(batch, error);
    while (ok && batch->has_row && !ferror(stdout))
        ok = measure_some(batch, identity, error);
    const struct measurement_rows *table = &batch->table;
    if (batch->has_printed)
        measurement_rows_end(&batch->table);
    fflush(stdout);
    if (ok && batch->has_printed)
        fprintf(stderr, "%zu blocks measured, %zu failed and %zu rows skipped in %.1f s.\n",
                table->measured, table->failed, table->skipped, timer_now() - start);
    return ok && (table->measured > 0 ||
                  error_set(error, "no block of %s has a result; rows look like 4801d8,0.25",
                            batch->path));
}

bool block_batch_run(struct options *options, const char *path, const struct user_options *user,
                     struct error *error)
{
    /* Mistakes in the set-up code would otherwise be blamed on every row. */
    if (!user_options_check(user, error))
        return false;
    bool is_stdin = text_equal(path, "-");
    struct batch batch = {.options = options,
                          .user = user,
                          .path = is_stdin ? "stdin" : path,
                          .file.stream = is_stdin ? stdin : fopen(path, "rbe")};
    if (!batch.file.stream)
        return error_set_errno(error, "cannot open %s", path);
    bool ok = measure_file(&batch, error);
    if (!is_stdin)
        fclose(batch.file.stream);
    block_file_free(&batch.file, &batch.row);
    return ok;
}
