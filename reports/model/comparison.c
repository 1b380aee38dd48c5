#include "reports/model/comparison.h"

#include "reports/llvm/sources.h"
#include "reports/model/causes.h"
#include "reports/model/facts.h"
#include "reports/model/latencies.h"
#include "reports/model/ports.h"
#include "reports/usage/usage.h"
#include "reports/x86/origin.h"
#include "schema/query.h"

/* The columns of model/namesakes. */
enum column {
    NAMESAKE_ID,
    NAMESAKE_ANSWERS_OTHERWISE,
};

struct comparison {
    struct database *database;
    const struct comparison_request *request;
    struct mca mca;
    struct model_origin origin;
    struct model_facts facts;
    struct subjects subjects;
    struct port_match match;
    const char *doubt; /* about every verdict */
    int64_t id;
};

static void write_note(struct buffer *note, const struct comparison *work)
{
    struct query *run = database_query(work->database, "model/uarch", VALUES(work->request->cpu));
    while (query_next(run)) {
        const char *uarch = query_text_or(run, 0, "");
        if (work->doubt)
            buffer_printf(note, "Nothing is judged: %s.", work->doubt);
        else if (*work->origin.cpu && !text_equal(work->origin.cpu, uarch))
            buffer_printf(note,
                          "%s describes %s, and these measurements are of %s. Where the two cores "
                          "differ, the remedy is a model of its own.",
                          work->origin.file, work->origin.cpu, uarch);
    }
    if (database_integer(work->database, "model/mixes_unrecorded_ssbd", VALUES(work->request->cpu)))
        buffer_printf(note,
                      "%sSome figures are of runs that did not record whether Speculative Store "
                      "Bypass Disable was on.",
                      note->size > 0 ? " " : "");
}

static void add_model(struct comparison *work)
{
    const struct comparison_request *request = work->request;
    struct buffer note = {0};
    write_note(&note, work);
    work->id =
        database_insert(work->database, "model/add",
                        VALUES(request->cpu, request->mcpu, request->llvm->version,
                               request->llvm->directory, work->mca.dispatch_width, request->usage,
                               value_text_or_null(buffer_text(&note)), request->changed_by));
    buffer_free(&note);
}

/* Removes the models that have the label, unless one of them must stay. */
static bool take_label(const struct comparison *work, const char *label)
{
    ARRAY(int64_t) namesakes = {0};
    bool is_free = true;
    struct query *rows = database_query(work->database, "model/namesakes", VALUES(work->id, label));
    while (query_next(rows)) {
        *ARRAY_PUSH(&namesakes) = query_integer(rows, NAMESAKE_ID);
        is_free &=
            work->request->is_label_chosen || !query_integer(rows, NAMESAKE_ANSWERS_OTHERWISE);
    }
    ARRAY_EACH(id, &namesakes)
        if (is_free)
            database_execute(work->database, "model/remove", VALUES(*id));
    if (is_free)
        database_execute(work->database, "model/set_label", VALUES(work->id, label));
    free(namesakes.items);
    return is_free;
}

static void give_label(const struct comparison *work)
{
    struct buffer label = {0};
    buffer_append_text(&label, work->request->label);
    for (int number = 2; !take_label(work, buffer_text(&label)); number++) {
        buffer_clear(&label);
        buffer_printf(&label, "%s/%d", work->request->label, number);
    }
    buffer_free(&label);
}

static void store(struct comparison *work)
{
    static const char *const verdicts[] = {"verdicts/throughput", "verdicts/uops",
                                           "verdicts/ports",      "verdicts/pairs",
                                           "verdicts/latency",    "verdicts/behaviours"};
    struct database *database = work->database;
    add_model(work);
    subjects_store(&work->subjects, database, &work->mca, work->id);
    ports_store(&work->match, database, &work->mca, work->id);
    database_execute(database, "usage/assign", VALUES(work->id));
    database_execute(database, "verdicts/create_judged", NO_VALUES);
    database_execute(database, "verdicts/clear_judged", NO_VALUES);
    database_execute(database, "verdicts/fill_judged",
                     VALUES(work->id, work->request->cpu, work->doubt));
    TABLE_EACH(query, verdicts)
        database_execute(database, *query, VALUES(work->id));
    facts_judge(&work->facts, database, work->id, work->doubt);
    causes_store(&(struct evidence){database, work->id, &work->subjects, &work->match,
                                    *work->origin.file ? work->origin.file : NULL,
                                    work->mca.dispatch_width});
    give_label(work);
}

static void find_origin(struct comparison *work)
{
    const struct comparison_request *request = work->request;
    if (request->td)
        text_copy(work->origin.file, sizeof work->origin.file, request->changed_by);
    else
        work->origin = origin_of_model(&work->mca.units);
    if (work->origin.is_of_large_cores &&
        database_integer(work->database, "model/is_of_small_cores", VALUES(request->cpu)))
        work->doubt = "it was measured on efficiency cores, and the model is of performance cores";
}

/* All that needs no lock. What follows the start of the simulations is done while they run. */
static bool gather(struct comparison *work, struct error *error)
{
    const struct comparison_request *request = work->request;
    struct database *database = work->database;
    if (!mca_open(&work->mca, request->llvm, request->mcpu, error))
        return false;
    find_origin(work);
    struct path built =
        path_join(path_join(request->llvm->directory, LLVM_BACKEND).text, work->origin.file);
    if (!facts_read(&work->facts, &work->mca, request->td ? request->td : built.text, error) ||
        !subjects_describe(&work->subjects, database, request->cpu, &work->mca, request->mcpu,
                           error))
        return false;
    struct latency_plan *latencies =
        latencies_start(&work->subjects, database, &work->mca, request->cpu);
    ports_match(&work->match, &work->subjects, database, &work->mca, request->cpu);
    ports_compare(&work->match, &work->subjects, database, &work->mca, request->cpu);
    if (request->census->total == 0)
        usage_add_installed(request->census);
    usage_store(request->census, database);
    return latencies_finish(latencies, &work->subjects, error);
}

int64_t comparison_run(struct database *database, const struct comparison_request *request,
                       struct error *error)
{
    struct comparison work = {database, request};
    bool ok = gather(&work, error) && database_check(database, error);
    if (ok) {
        database_begin(database);
        store(&work);
        ok = database_commit(database, error);
    }
    port_match_close(&work.match);
    subjects_free(&work.subjects);
    mca_close(&work.mca);
    return ok ? work.id : 0;
}
