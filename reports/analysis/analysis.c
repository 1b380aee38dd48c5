#include "reports/analysis/analysis.h"

#include "isa/x86/catalogue.h"
#include "reports/analysis/lines.h"
#include "reports/analysis/wording.h"
#include "reports/analysis/x86/translate.h"
#include "schema/query.h"

bool analysis_open_cpu(struct analysis *analysis, struct database *database, int64_t run_id)
{
    enum {
        UARCH,
        LABEL,
        IS_PARTIAL
    };
    struct query *sweep = database_query(database, "analysis/sweep", VALUES(run_id));
    if (!query_next(sweep))
        return false;
    *analysis = (struct analysis){.uarch = text_duplicate(query_text(sweep, UARCH)),
                                  .cpu = text_duplicate(query_text(sweep, LABEL)),
                                  .is_partial = query_integer(sweep, IS_PARTIAL)};
    query_end(sweep);
    machine_open(&analysis->machine, database, run_id);
    analysis->translator = translator_open(&analysis->machine);
    return true;
}

const struct trace_step *analysis_step(const struct analysis *analysis, size_t instruction)
{
    return translator_step(analysis->translator, instruction);
}

bool analysis_is_callers(const struct analysis *analysis, size_t instruction)
{
    return analysis->subject->is_call && instruction == 0;
}

double analysis_measured(const struct analysis *analysis)
{
    const struct subject_timing *timing = &analysis->subject->timing;
    return analysis->is_host && timing->status ? timing->cycles : NAN;
}

bool assumption_is_doubt(const struct assumption *assumption)
{
    return assumption->kind != ASSUMED_DATA;
}

static void add_remark(struct buffer *remarks, const char *start, const char *text)
{
    if (!text || !*text)
        return;
    buffer_append_text(remarks, remarks->size > 0 ? "; " : "");
    buffer_append_text(remarks, start);
    buffer_append_text(remarks, text);
}

/* Notes a form that a sweep could add. Returns whether the CPU lacks it, and if the sweep passed
 * it over for any reason, makes that the error. */
static bool look_into_gap(struct analysis *analysis, const char *name)
{
    if (text_list_contains(&analysis->missing_forms, name))
        return false;
    struct query *skip = database_query(analysis->machine.database, "analysis/skip_reason",
                                        VALUES(analysis->machine.run_id, name));
    if (!query_next(skip)) {
        if (catalogue_find(name))
            text_list_add(&analysis->missing_forms, name);
        return false;
    }
    bool is_absent = text_starts_with(query_text(skip, 0), "not on this CPU");
    buffer_clear(&analysis->error);
    buffer_printf(&analysis->error, is_absent ? "`%s` is %s" : "`%s` cannot be swept: %s", name,
                  query_text(skip, 0));
    query_end(skip);
    return is_absent;
}

/* Returns the status of code that gets no prediction for want of forms, or else NULL. */
static const char *check_forms(struct analysis *analysis)
{
    bool knows_any = false;
    for (size_t i = 0; i < analysis->body.count; i++) {
        if (analysis->body.instructions[i].form)
            knows_any = true;
        else if (look_into_gap(analysis, translator_form_name(analysis->translator, i)))
            return "skipped";
    }
    if (knows_any)
        buffer_clear(&analysis->error);
    else if (analysis->error.size == 0)
        buffer_append_text(&analysis->error, "none of its instructions was measured on this CPU");
    return knows_any ? NULL : "failed";
}

static bool is_cut_short(const struct subject *subject)
{
    return subject->trace && subject->trace->is_cut_short;
}

/* Code that would crash before its first pass ends is read as it is written. */
static bool translate(struct translator *translator, const struct subject *subject,
                      struct loop_body *body, struct error *error)
{
    return translator_read(
        translator,
        &(struct pass_code){subject->code, is_cut_short(subject) ? NULL : subject->trace}, body,
        error);
}

void subject_list_forms(const struct subject *subject, struct database *database, text_list *names)
{
    struct machine blank;
    machine_open(&blank, database, 0);
    struct translator *translator = translator_open(&blank);
    struct loop_body body;
    struct error error;
    bool ok = translate(translator, subject, &body, &error);
    for (size_t i = 0; ok && i < body.count; i++)
        if (!text_list_contains(names, translator_form_name(translator, i)))
            text_list_add(names, translator_form_name(translator, i));
    translator_close(translator);
    machine_free(&blank);
}

static void add_premises(struct analysis *analysis)
{
    assumption_list *assumptions = &analysis->prediction.assumptions;
    text_list notes = {0};
    text_list_split(&notes, analysis->subject->note ? analysis->subject->note : "", ";");
    ARRAY_EACH(note, &notes)
        assumption_add(assumptions, ASSUMED_DATA, WHOLE_LOOP, "%s", *note);
    text_list_free(&notes);
    if (analysis->lines.count < analysis->body.count)
        assumption_add(assumptions, ASSUMED_DATA, WHOLE_LOOP,
                       "one %s runs %zu instructions; --loops explains each of its loops",
                       wording_per(analysis), analysis->body.count);
    assumption_add(assumptions, ASSUMED_DATA, WHOLE_LOOP,
                   "code and data are in the L1 caches, and branches are predicted");
}

/* Returns the status. */
static const char *predict(struct analysis *analysis, enum detail detail)
{
    const struct subject *subject = analysis->subject;
    struct error error;
    if (subject->problem) {
        buffer_append_text(&analysis->error, subject->problem);
        return "skipped";
    }
    if (is_cut_short(subject) &&
        (subject->is_call || subject->trace->steps.count > subject->code.size)) {
        buffer_printf(
            &analysis->error, "one %s could not be followed beyond %zu instructions%s",
            wording_per(analysis), subject->trace->steps.count,
            subject->is_call
                ? "; --reg and --buffer give it other arguments, and --loops explains its loops"
                : "; it may never end");
        return "failed";
    }
    if (!translate(analysis->translator, subject, &analysis->body, &error)) {
        buffer_append_text(&analysis->error, error.message);
        return "failed";
    }
    const char *status = check_forms(analysis);
    if (status)
        return status;
    machine_predict(&analysis->machine, &analysis->body, detail, &analysis->prediction);
    if (!(analysis->prediction.cycles > 0)) {
        buffer_append_text(&analysis->error, "the sweep has no figure that limits it");
        return "failed";
    }
    analysis->predicted = analysis->prediction.cycles;
    if (is_cut_short(subject))
        assumption_add(&analysis->prediction.assumptions, ASSUMED_BRANCH, WHOLE_LOOP,
                       "it could not be followed to its end, and may crash, so its addresses and "
                       "branches are not known");
    if (detail >= DETAIL_REASONS) {
        lines_find(analysis);
        add_premises(analysis);
    }
    status = "ok";
    ARRAY_EACH(assumption, &analysis->prediction.assumptions) {
        if (assumption_is_doubt(assumption)) {
            add_remark(&analysis->note, "", assumption->text);
            status = "uncertain";
        }
    }
    return status;
}

void analysis_make(struct analysis *analysis, const struct subject *subject, enum detail detail)
{
    analysis->subject = subject;
    analysis->predicted = NAN;
    analysis->body.count = 0;
    analysis->lines.count = analysis->line_of.count = analysis->links.count = 0;
    buffer_clear(&analysis->error);
    buffer_clear(&analysis->note);
    text_list_free(&analysis->missing_forms);
    analysis->status = predict(analysis, detail);
    add_remark(&analysis->note, "", subject->note);

    const struct subject_timing *timing = &subject->timing;
    if (isnan(analysis->predicted) || !analysis->is_host || !timing->status ||
        text_equal(timing->status, "ok"))
        return;
    bool has_cycles = !isnan(timing->cycles);
    analysis->status = has_cycles ? "unstable" : "failed";
    add_remark(has_cycles ? &analysis->note : &analysis->error, "measuring: ", timing->remark);
}

void analysis_close_cpu(struct analysis *analysis)
{
    translator_close(analysis->translator);
    prediction_free(&analysis->prediction);
    machine_free(&analysis->machine);
    buffer_free(&analysis->error);
    buffer_free(&analysis->note);
    text_list_free(&analysis->missing_forms);
    free(analysis->lines.items);
    free(analysis->line_of.items);
    free(analysis->links.items);
    free(analysis->uarch);
    free(analysis->cpu);
}
