#include "cli/exegesis/measuring.h"

#include "cli/measurement.h"
#include "cli/measurement_ports.h"
#include "planner/user/limits.h"
#include "planner/user/rounds.h"
#include "reports/exegesis/opcodes.h"
#include "reports/scope.h"
#include "support/file.h"
#include "support/timer.h"

/* llvm-exegesis's repeat is one reading, and ours the median of many. So beyond its default number
 * they go on only for a while. */
enum {
    SURE_REPEATS = 30,
    SECONDS_OF_REPEATS = 2,
};

struct session {
    struct exegesis_flags *flags;
    const struct llvm *llvm;
    struct pipeline *pipeline;
    text_list names;           /* of the forms or snippets to report */
    user_snippets snippets[2]; /* for each loop size */
};

static bool choose_all_forms(struct session *session, struct error *error)
{
    opcode_forms forms = {0};
    bool ok = opcodes_list(session->llvm, session->flags->most_forms, &forms, error);
    ARRAY_EACH(form, &forms)
        text_list_add(&session->names, (*form)->name);
    free(forms.items);
    return ok;
}

static bool choose_named_forms(struct session *session, struct error *error)
{
    struct exegesis_flags *flags = session->flags;
    if (flags->opcode_index > 0 &&
        !opcodes_name(session->llvm, flags->opcode_index, &flags->opcodes, error))
        return false;
    opcode_forms *forms = memory_allocate(flags->opcodes.count, sizeof *forms);
    bool ok = opcodes_find(session->llvm, &flags->opcodes, forms, error);
    for (size_t i = 0; i < flags->opcodes.count; i++) {
        if (ok && forms[i].count == 0)
            ok = error_set(error,
                           "--opcode-name: LLVM %s gives no form the opcode `%s`; check its "
                           "spelling and case. Pseudo-instructions have no "
                           "form, but --snippets-file measures any code",
                           session->llvm->version, flags->opcodes.items[i]);
        for (size_t j = 0; j < forms[i].count && j < flags->most_forms; j++) {
            text_list_add(&session->names, forms[i].items[j]->name);
            selection_add_filter(&flags->options.selection, forms[i].items[j]->name);
        }
        free(forms[i].items);
    }
    free(forms);
    return ok;
}

static bool read_snippets(struct session *session, struct error *error)
{
    const struct exegesis_flags *flags = session->flags;
    const char *origin = text_equal(flags->snippets_path, "-") ? "stdin" : flags->snippets_path;
    struct buffer text = {0};
    bool ok = file_read(flags->snippets_path, USER_MAX_SOURCE, &text, error);
    for (size_t i = 0; ok && i < flags->loop_size_count; i++)
        ok = user_snippets_add_assembly(
            &session->snippets[i], buffer_bytes(&text), origin, true,
            &(struct user_options){.loop_instructions = flags->loop_sizes[i]}, error);
    ARRAY_EACH(snippet, &session->snippets[0])
        text_list_add(&session->names, snippet->name);
    buffer_free(&text);
    return ok;
}

/* Puts the copies into the body, because the collector would make fewer of a slow one. */
static bool resize_loops(const struct pipeline *pipeline, uint32_t size, struct error *error)
{
    enum {
        ID,
        BODY,
        COPIES
    };
    struct database *database = pipeline->database;
    struct buffer body = {0};
    database_begin(database);
    struct query *jobs =
        database_query(database, "exegesis/resizable", VALUES(pipeline->run_id, size));
    while (query_next(jobs)) {
        int64_t id = query_integer(jobs, ID);
        struct bytes once = query_bytes(jobs, BODY);
        int64_t copies = query_integer(jobs, COPIES);
        buffer_clear(&body);
        for (int64_t i = 0; i < copies; i++)
            buffer_append(&body, once.data, once.size);
        database_execute(database, "exegesis/resize_snippet",
                         VALUES(id, buffer_bytes(&body), copies));
        database_execute(database, "exegesis/resize_job", VALUES(id, copies));
    }
    buffer_free(&body);
    return database_commit(database, error);
}

static bool sweep_once(struct session *session, uint32_t loop_size, struct error *error)
{
    struct pipeline *pipeline = session->pipeline;
    bool ok = pipeline_begin_sweep(pipeline, &pipeline->groups.items[0], error);
    while (ok) {
        int64_t waiting_jobs = 0;
        ok = pipeline_plan(pipeline, &waiting_jobs, error) &&
             (loop_size == 0 || resize_loops(pipeline, loop_size, error));
        if (waiting_jobs == 0 || session->flags->phase != PHASE_MEASURE)
            break;
        ok = ok && pipeline_collect(pipeline, pipeline->purpose, error);
    }
    return ok;
}

static bool run_snippets_once(struct session *session, size_t size_index, struct error *error)
{
    const struct exegesis_flags *flags = session->flags;
    struct pipeline *pipeline = session->pipeline;
    const user_snippets *snippets = &session->snippets[size_index];
    const struct user_options user = {.loop_instructions = flags->loop_sizes[size_index]};
    if (flags->phase == PHASE_MEASURE)
        return measurement_run(pipeline, snippets, &user, 1, error) &&
               (flags->mode != BENCHMARK_UOPS || measurement_ports_add(pipeline, snippets, error));
    if (!measurement_begin(pipeline, &user, NULL, error))
        return false;
    database_begin(pipeline->database);
    ARRAY_EACH(snippet, snippets)
        rounds_add_first(pipeline->database, pipeline->run_id, snippet);
    return database_commit(pipeline->database, error);
}

/* Each repeat is a run. What gave no result, such as a hang, is not repeated. */
static bool run_repeats(struct session *session, struct error *error)
{
    const struct exegesis_flags *flags = session->flags;
    struct pipeline *pipeline = session->pipeline;
    size_t sizes = flags->loop_size_count;
    double start = timer_now();
    for (size_t i = 0; i < flags->repeats * sizes; i++) {
        if (i >= SURE_REPEATS * sizes && i % sizes == 0 &&
            timer_now() - start > SECONDS_OF_REPEATS) {
            fprintf(
                stderr,
                "opsweep: stopped after %zu of %u repeats, each the median of several samples\n",
                i / sizes, flags->repeats);
            break;
        }
        if (!(flags->snippets_path ? run_snippets_once(session, i % sizes, error)
                                   : sweep_once(session, flags->loop_sizes[i % sizes], error)))
            return false;
        if (!database_integer(pipeline->database, "exegesis/has_results", VALUES(pipeline->run_id)))
            break;
    }
    database_begin(pipeline->database);
    database_execute(pipeline->database, "exegesis/aggregate",
                     VALUES(benchmark_mode_name(flags->mode), flags->aggregation, sizes));
    return database_commit(pipeline->database, error);
}

static bool open_pipeline(struct session *session, struct error *error)
{
    static const enum mode modes[] = {MODE_LATENCY, MODE_THROUGHPUT, MODE_PORTS};
    struct exegesis_flags *flags = session->flags;
    struct options *options = &flags->options;
    /* The other modes have to measure before they can plan a form. */
    options->selection.modes = flags->phase == PHASE_MEASURE ? modes[flags->mode] : MODE_THROUGHPUT;
    if (measurement_open(session->pipeline, options, error)) {
        session->pipeline->is_quiet = !flags->shows_progress;
        return true;
    }
    struct buffer culprits = {0};
    ARRAY_EACH(counter, &flags->counters)
        buffer_printf(&culprits, "--validation-counter=%s ", counter->name);
    buffer_append_text(&culprits,
                       text_equal(options->meter, "lbr") ? "--x86-lbr-sample-period " : "");
    buffer_append_text(&culprits, options->names_cpus ? "--benchmark-process-cpu " : "");
    if (culprits.size > 0)
        error_set(error, "%scannot be honoured here: %s", buffer_text(&culprits), error->message);
    buffer_free(&culprits);
    return false;
}

static bool report(const struct session *session, benchmarks *list, struct error *error)
{
    const struct exegesis_flags *flags = session->flags;
    const struct results_request request = {.database = session->pipeline->database,
                                            .llvm = session->llvm,
                                            .mcpu = flags->mcpu,
                                            .mode = flags->mode,
                                            .forms = &session->names,
                                            .keeps_failures = true,
                                            .keeps_skipped = !flags->takes_all_opcodes,
                                            .is_unmeasured = flags->phase != PHASE_MEASURE,
                                            .counters = flags->counters.items,
                                            .counter_count = flags->counters.count};
    struct results_omissions omitted;
    scope_fill(request.database, 0, SCOPE_SNIPPETS);
    if (!results_to_benchmarks(&request, list, &omitted, error))
        return false;
    if (omitted.without_result > 0)
        fprintf(stderr, "opsweep: left out %zu forms that cannot be run here\n",
                omitted.without_result);
    ARRAY_EACH(benchmark, list)
        if (flags->phase == PHASE_PREPARE)
            buffer_clear(&benchmark->code);
    return omitted.without_opcode == 0 ||
           error_set(error,
                     "LLVM %s cannot name every instruction of the code, as its YAML must; use "
                     "`opsweep measure`, or a newer LLVM",
                     session->llvm->version);
}

bool exegesis_measure(struct exegesis_flags *flags, const struct llvm *llvm,
                      struct pipeline *pipeline, benchmarks *list, struct error *error)
{
    struct session session = {flags, llvm, pipeline};
    bool ok = flags->snippets_path       ? read_snippets(&session, error)
              : flags->takes_all_opcodes ? choose_all_forms(&session, error)
                                         : choose_named_forms(&session, error);
    ok = ok && open_pipeline(&session, error) && run_repeats(&session, error) &&
         report(&session, list, error);
    TABLE_EACH(snippets, session.snippets)
        user_snippets_free(snippets);
    text_list_free(&session.names);
    return ok;
}
