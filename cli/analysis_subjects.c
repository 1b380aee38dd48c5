#include "cli/analysis_subjects.h"

#include "cli/block_reader.h"
#include "cli/command.h"
#include "cli/measurement.h"
#include "planner/user/blocks.h"
#include "planner/user/rounds.h"
#include "reports/analysis/row.h"

enum {
    BLOCKS_AT_ONCE = 1024,
    BYTES_AT_ONCE = 1 << 20,
};

/* Subjects with all that they borrow. */
struct batch {
    ARRAY(struct subject) subjects;
    ARRAY(user_snippets) snippets;
    text_list texts;
};

struct subject subject_of_snippet(const struct user_snippet *snippet)
{
    return (struct subject){.name = snippet->name,
                            .note = snippet->note,
                            .code = buffer_bytes(&snippet->original),
                            .trace = &snippet->trace,
                            .is_call = snippet->shape == SNIPPET_CALL,
                            .frequency = NAN};
}

static const char *keep_text(struct batch *batch, const char *text)
{
    if (!text)
        return NULL;
    text_list_add(&batch->texts, text);
    return batch->texts.items[batch->texts.count - 1];
}

static void batch_free(struct batch *batch)
{
    ARRAY_EACH(snippets, &batch->snippets)
        user_snippets_free(snippets);
    free(batch->snippets.items);
    free(batch->subjects.items);
    text_list_free(&batch->texts);
}

static bool read_timings(struct batch *batch, const struct pipeline *pipeline, struct error *error)
{
    enum {
        STATUS,
        CYCLES,
        REMARK
    };
    struct query *rows =
        database_query(pipeline->database, "analysis/timings", VALUES(pipeline->run_id));
    for (size_t i = 0; query_next(rows) && i < batch->subjects.count; i++)
        batch->subjects.items[i].timing = (struct subject_timing){
            keep_text(batch, query_text(rows, STATUS)), keep_text(batch, query_text(rows, REMARK)),
            query_real(rows, CYCLES)};
    return database_check(pipeline->database, error);
}

/* In memory, whatever --db names. `options` is a copy, as measuring changes it. */
static bool open_measuring(struct pipeline *pipeline, struct options *options, struct error *error)
{
    options->names_database = false;
    return measurement_open(pipeline, options, error);
}

/* After an interrupt, closing ends the program before its caller can say why. */
static void close_measuring(struct pipeline *pipeline, bool ok, const struct error *error)
{
    if (!ok && pipeline_is_interrupted())
        command_finish(ok, error);
    pipeline_close(pipeline);
}

static bool feed_snippets(struct analysis_output *output, const struct user_inputs *inputs,
                          struct options options, struct error *error)
{
    struct batch batch = {0};
    user_snippets *snippets = ARRAY_PUSH(&batch.snippets);
    *snippets = (user_snippets){0};
    bool ok = user_inputs_read(inputs, snippets, error);
    if (ok)
        ARRAY_EACH(snippet, snippets)
            *ARRAY_PUSH(&batch.subjects) = subject_of_snippet(snippet);
    if (ok && output->view & ROW_MEASURED) {
        struct pipeline pipeline;
        ok = open_measuring(&pipeline, &options, error) &&
             measurement_run(&pipeline, snippets, &inputs->user,
                             inputs->rounds ? inputs->rounds : DEFAULT_ROUNDS, error) &&
             read_timings(&batch, &pipeline, error);
        close_measuring(&pipeline, ok, error);
    }
    if (ok)
        analysis_output_add(output, batch.subjects.items, batch.subjects.count);
    batch_free(&batch);
    return ok;
}

static void add_block(struct batch *batch, struct block_reader *reader,
                      const struct user_options *user)
{
    struct block_row *row = &reader->row;
    user_snippets *snippets = ARRAY_PUSH(&batch->snippets);
    *snippets = (user_snippets){0};
    row->is_bad = row->is_bad ||
                  !user_snippets_add_bytes(snippets, buffer_bytes(&row->code), user, &row->error);
    struct subject *subject = ARRAY_PUSH(&batch->subjects);
    if (row->is_bad) {
        char name[32];
        snprintf(name, sizeof name, "line %zu", row->line);
        block_reader_report(reader, row->error.message);
        *subject = (struct subject){keep_text(batch, name),
                                    .problem = keep_text(batch, row->error.message)};
    } else {
        *subject = subject_of_snippet(snippets->items);
    }
    subject->line = row->line;
    subject->frequency = row->frequency;
}

/* Reads up to `most` rows, and plans them too if there is a pipeline. */
static bool read_blocks(struct batch *batch, struct block_reader *reader, size_t most,
                        const struct user_options *user, struct pipeline *pipeline,
                        struct error *error)
{
    bool ok = true;
    for (size_t bytes = 0;
         ok && reader->has_row && batch->subjects.count < most && bytes < BYTES_AT_ONCE;) {
        bytes += reader->row.code.size;
        add_block(batch, reader, user);
        if (pipeline)
            blocks_add(pipeline->database, pipeline->run_id, &reader->row, user);
        ok = block_reader_next(reader, error);
    }
    return ok;
}

static bool measure_blocks(struct batch *batch, struct block_reader *reader,
                           const struct user_options *user, struct options options,
                           struct error *error)
{
    struct pipeline pipeline;
    bool ok = open_measuring(&pipeline, &options, error) &&
              measurement_begin(&pipeline, user, NULL, error);
    if (ok)
        database_begin(pipeline.database);
    ok = ok && read_blocks(batch, reader, BLOCKS_AT_ONCE, user, &pipeline, error) &&
         database_commit(pipeline.database, error) && measurement_run_blocks(&pipeline, error) &&
         read_timings(batch, &pipeline, error);
    close_measuring(&pipeline, ok, error);
    return ok;
}

static bool feed_blocks(struct analysis_output *output, const struct user_inputs *inputs,
                        const struct options *options, struct error *error)
{
    /* Mistakes in the set-up code would otherwise be blamed on every row. */
    if (!user_options_check(&inputs->user, error))
        return false;
    struct block_reader reader;
    bool ok =
        block_reader_open(&reader, inputs->blocks, error) && block_reader_next(&reader, error);
    while (ok && reader.has_row && !ferror(stdout)) {
        struct batch batch = {0};
        /* One at a time, a block is still in the cache when it is analysed. */
        ok = output->view & ROW_MEASURED
                 ? measure_blocks(&batch, &reader, &inputs->user, *options, error)
                 : read_blocks(&batch, &reader, 1, &inputs->user, NULL, error);
        if (ok)
            analysis_output_add(output, batch.subjects.items, batch.subjects.count);
        batch_free(&batch);
    }
    ok = ok && (output->predicted > 0 ||
                error_set(error, "no block of %s has a prediction", reader.name));
    block_reader_close(&reader);
    return ok;
}

bool analysis_subjects_feed(struct analysis_output *output, const struct user_inputs *inputs,
                            const struct options *options, struct error *error)
{
    return inputs->blocks ? feed_blocks(output, inputs, options, error)
                          : feed_snippets(output, inputs, *options, error);
}
