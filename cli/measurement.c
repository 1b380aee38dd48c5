#include "cli/measurement.h"

#include "planner/user/rounds.h"
#include "schema/json.h"
#include "schema/run.h"
#include "solver/solver.h"

bool measurement_open(struct pipeline *pipeline, struct options *options, struct error *error)
{
    const char *path = options->names_database ? options->database_path : NULL;
    bool ok = pipeline_open(pipeline, options, path, DATABASE_CREATE, error);
    pipeline->is_quiet = true;
    return ok;
}

bool measurement_begin(struct pipeline *pipeline, const struct user_options *user,
                       const char *blocks, struct error *error)
{
    struct buffer json = {0};
    buffer_append_text(&json, "{\"blocks\":");
    json_append_value(&json, value_text(blocks));
    buffer_append_text(&json, ",\"setup\":");
    json_append_value(&json, value_text_or_null(buffer_text(&user->setup)));
    buffer_append_text(&json, ",\"registers\":");
    json_append_list(&json, &user->registers);
    buffer_append_text(&json, ",\"events\":");
    json_append_list(&json, &pipeline->options->selection.events);
    buffer_printf(&json, ",\"loop_instructions\":%u}", user->loop_instructions);
    bool ok = pipeline_begin_run(pipeline, &pipeline->groups.items[0], "measure",
                                 buffer_text(&json), blocks != NULL, error);
    buffer_free(&json);
    return ok;
}

static bool choose_and_finish(struct pipeline *pipeline, uint32_t fewest_to_disagree,
                              struct error *error)
{
    database_begin(pipeline->database);
    rounds_choose(pipeline->database, pipeline->run_id, fewest_to_disagree);
    if (!database_commit(pipeline->database, error) ||
        !solver_update(pipeline->database, pipeline->run_id, error))
        return false;
    database_begin(pipeline->database);
    run_finish(pipeline->database, pipeline->run_id);
    return database_commit(pipeline->database, error);
}

static bool commit_and_collect(struct pipeline *pipeline, struct error *error)
{
    return database_commit(pipeline->database, error) &&
           pipeline_collect(pipeline, "measuring", error);
}

/* The first round goes alone, so that a snippet that hangs does so once. */
bool measurement_run(struct pipeline *pipeline, const user_snippets *snippets,
                     const struct user_options *user, uint32_t rounds, struct error *error)
{
    struct database *database = pipeline->database;
    pipeline->options->workers = 1;
    if (!measurement_begin(pipeline, user, NULL, error))
        return false;
    database_begin(database);
    ARRAY_EACH(snippet, snippets)
        rounds_add_first(database, pipeline->run_id, snippet);
    if (!commit_and_collect(pipeline, error))
        return false;
    database_begin(database);
    rounds_add_rest(database, pipeline->run_id, rounds);
    if (!commit_and_collect(pipeline, error))
        return false;
    return choose_and_finish(pipeline, 0, error);
}

/* Each round is a new process, and some blocks have a second speed in one process out of a few. */
bool measurement_run_blocks(struct pipeline *pipeline, struct error *error)
{
    bool ok = pipeline_collect(pipeline, "measuring", error);
    for (uint32_t round = 2; ok && round <= MOST_ROUNDS_OF_A_BLOCK; round++) {
        database_begin(pipeline->database);
        rounds_add_if_undecided(pipeline->database, pipeline->run_id, round);
        ok = commit_and_collect(pipeline, error);
    }
    return ok && choose_and_finish(pipeline, MOST_ROUNDS_OF_A_BLOCK, error);
}
