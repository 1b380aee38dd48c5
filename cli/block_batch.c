#include "cli/block_batch.h"

#include "cli/block_reader.h"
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
    struct block_reader reader; /* its row is not planned yet */
    bool has_printed;
    struct measurement_rows table;
};

/* Rows are only ever added in order, so the run's count says where a resumed one goes on. */
static bool plan_some(struct batch *batch, struct pipeline *pipeline, int64_t *rows_read,
                      struct error *error)
{
    database_begin(pipeline->database);
    int64_t planned = blocks_count(pipeline->database, pipeline->run_id);
    bool ok = true;
    for (size_t rows = 0, bytes = 0;
         ok && batch->reader.has_row && rows < ROWS_AT_ONCE && bytes < BYTES_AT_ONCE;) {
        if ((*rows_read)++ >= planned) {
            rows++;
            bytes += batch->reader.row.code.size;
            blocks_add(pipeline->database, pipeline->run_id, &batch->reader.row, batch->user);
            if (batch->reader.row.is_bad)
                block_reader_report(&batch->reader, batch->reader.row.error.message);
        }
        ok = block_reader_next(&batch->reader, error);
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
    while (ok && keeps && batch->reader.has_row);
    if (ok && keeps)
        database_execute(pipeline.database, "measure/spill_to_disk", NO_VALUES);
    ok = ok && measurement_run_blocks(&pipeline, error);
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
    const char *identity = identify(batch->reader.file.stream, text, sizeof text);
    bool ok = block_reader_next(&batch->reader, error);
    while (ok && batch->reader.has_row && !ferror(stdout))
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
                            batch->reader.name));
}

bool block_batch_run(struct options *options, const char *path, const struct user_options *user,
                     struct error *error)
{
    /* Mistakes in the set-up code would otherwise be blamed on every row. */
    if (!user_options_check(user, error))
        return false;
    struct batch batch = {.options = options, .user = user};
    bool ok = block_reader_open(&batch.reader, path, error) && measure_file(&batch, error);
    block_reader_close(&batch.reader);
    return ok;
}
