#include "cli/measurement_ports.h"

#include "isa/x86/listing.h"
#include "isa/x86/recognise.h"

static void add_parts(struct database *database, int64_t snippet_id, struct bytes code,
                      struct selection *selection)
{
    struct buffer text = {0};
    for (size_t size = 1; code.size > 0 && size > 0;) {
        const struct catalogue_entry *entry = recognise_form(code, &size);
        buffer_clear(&text);
        if (entry)
            selection_add_filter(selection, entry->name);
        else
            listing_append_instruction(&text, code, 0);
        database_execute(database, "snippet_ports/add_part",
                         VALUES(snippet_id, entry ? entry->name : buffer_text(&text)));
        code = (struct bytes){code.data + size, code.size - size};
    }
    buffer_free(&text);
}

/* Sets `*sweep_id`, and leaves the pipeline as it was. */
static bool sweep(struct pipeline *pipeline, struct selection *selection, int64_t *sweep_id,
                  struct error *error)
{
    struct options options = *pipeline->options;
    struct pipeline sweeper = *pipeline;
    options.selection = *selection;
    sweeper.options = &options;
    bool ok =
        pipeline_begin_sweep(&sweeper, sweeper.group, error) && pipeline_complete(&sweeper, error);
    *sweep_id = sweeper.run_id;
    return ok;
}

bool measurement_ports_add(struct pipeline *pipeline, const user_snippets *snippets,
                           struct error *error)
{
    static const char *const steps[] = {"snippet_ports/add_sets",   "snippet_ports/add_members",
                                        "snippet_ports/add_totals", "snippet_ports/add_usage",
                                        "snippet_ports/name_usage", "snippet_ports/summarise"};
    struct database *database = pipeline->database;
    struct selection selection = {.modes = MODE_PORTS};
    database_begin(database);
    database_execute(database, "snippet_ports/create", NO_VALUES);
    database_execute(database, "snippet_ports/clear", NO_VALUES);
    ARRAY_EACH(snippet, snippets) {
        int64_t id = database_integer(database, "snippet_ports/measured",
                                      VALUES(pipeline->run_id, snippet->name));
        if (id)
            add_parts(database, id, buffer_bytes(&snippet->original), &selection);
    }
    int64_t sweep_id = -1;
    bool ok = database_commit(database, error) &&
              (selection.filters.count == 0 || sweep(pipeline, &selection, &sweep_id, error));
    selection_free(&selection);
    if (!ok)
        return false;
    database_begin(database);
    TABLE_EACH(step, steps)
        database_execute(database, *step, VALUES(pipeline->run_id, sweep_id));
    return database_commit(database, error);
}
