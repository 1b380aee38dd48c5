#include "cli/measurement_ports.h"

#include "cli/analysis_subjects.h"
#include "reports/analysis/lines.h"
#include "reports/analysis/wording.h"
#include "reports/analysis/x86/translate.h"

/* The snippet's row of `forms`, or 0 if it has no result. */
static int64_t find_measured(const struct pipeline *pipeline, const struct user_snippet *snippet)
{
    return database_integer(pipeline->database, "snippet_ports/measured",
                            VALUES(pipeline->run_id, snippet->name));
}

/* Idioms show in latencies, and fusion in the core's facts. Leaves the pipeline as it was. */
static bool sweep(struct pipeline *pipeline, const text_list *forms, int64_t *sweep_id,
                  struct error *error)
{
    struct options options = *pipeline->options;
    struct pipeline sweeper = *pipeline;
    options.selection = (struct selection){.modes = MODES_ALL | MODE_CORE};
    ARRAY_EACH(form, forms)
        selection_add_filter(&options.selection, *form);
    sweeper.options = &options;
    bool ok =
        pipeline_begin_sweep(&sweeper, sweeper.group, error) && pipeline_complete(&sweeper, error);
    *sweep_id = sweeper.run_id;
    selection_free(&options.selection);
    return ok;
}

/* Names the first form whose ports are unknown, or else the first whose uops are. */
static void explain_gaps(const struct analysis *analysis, struct buffer *reason)
{
    for (size_t i = 0; i < analysis->body.count; i++) {
        const struct machine_form *form = analysis->body.instructions[i].form;
        const char *name = translator_form_name(analysis->translator, i);
        if (form && form->has_ports) {
            if (reason->size == 0 && isnan(form->slots))
                buffer_printf(reason, "the uops of `%s` are not known", name);
            continue;
        }
        buffer_clear(reason);
        struct query *why = database_query(analysis->machine.database, "snippet_ports/why_unknown",
                                           VALUES(analysis->machine.run_id, name));
        while (query_next(why))
            buffer_printf(reason, "the ports of `%s` are not known: %s", name, query_text(why, 0));
        return;
    }
    if (reason->size == 0)
        buffer_append_text(reason, buffer_text(&analysis->error));
}

static void store_totals(const struct analysis *analysis, int64_t run_id, int64_t snippet_id)
{
    struct database *database = analysis->machine.database;
    struct pass_totals totals =
        isnan(analysis->predicted) ? (struct pass_totals){NAN} : lines_sum_costs(analysis);
    struct buffer ports = {0};
    struct buffer reason = {0};
    if (totals.has_ports && totals.uses.count > 0)
        wording_ports(&ports, &analysis->machine, totals.uses.items, totals.uses.count);
    if (!totals.has_ports || isnan(totals.uops))
        explain_gaps(analysis, &reason);
    struct value text = value_text(totals.has_ports ? buffer_text(&ports) : NULL);
    database_execute(
        database, "snippet_ports/add_total",
        VALUES(snippet_id, text, totals.uops, value_text_or_null(buffer_text(&reason))));
    database_execute(database, "snippet_ports/summarise", VALUES(snippet_id, text, totals.uops));
    for (size_t i = 0; totals.has_ports && i < totals.uses.count; i++) {
        const struct port_use *use = &totals.uses.items[i];
        char set[PORT_SET_NAME_SIZE];
        port_table_spell(&analysis->machine.ports, use->ports, set);
        database_execute(database, "snippet_ports/add_usage",
                         VALUES(run_id, snippet_id, set, use->uops, use->cycles));
    }
    free(totals.uses.items);
    buffer_free(&ports);
    buffer_free(&reason);
}

static void store_all(const struct pipeline *pipeline, const user_snippets *snippets,
                      int64_t sweep_id)
{
    struct database *database = pipeline->database;
    struct analysis analysis;
    if (!analysis_open_cpu(&analysis, database, sweep_id))
        return;
    database_execute(database, "snippet_ports/add_sets", VALUES(pipeline->run_id, sweep_id));
    database_execute(database, "snippet_ports/add_members", VALUES(pipeline->run_id, sweep_id));
    ARRAY_EACH(snippet, snippets) {
        int64_t id = find_measured(pipeline, snippet);
        if (!id)
            continue;
        struct subject subject = subject_of_snippet(snippet);
        analysis_make(&analysis, &subject, DETAIL_CYCLES);
        store_totals(&analysis, pipeline->run_id, id);
    }
    analysis_close_cpu(&analysis);
}

bool measurement_ports_add(struct pipeline *pipeline, const user_snippets *snippets,
                           struct error *error)
{
    text_list forms = {0};
    ARRAY_EACH(snippet, snippets) {
        struct subject subject = subject_of_snippet(snippet);
        if (find_measured(pipeline, snippet))
            subject_list_forms(&subject, pipeline->database, &forms);
    }
    int64_t sweep_id = 0;
    bool ok = forms.count == 0 || sweep(pipeline, &forms, &sweep_id, error);
    text_list_free(&forms);
    if (!ok)
        return false;
    database_begin(pipeline->database);
    store_all(pipeline, snippets, sweep_id);
    return database_commit(pipeline->database, error);
}
