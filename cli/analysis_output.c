#include "cli/analysis_output.h"

#include "cli/analysis_cpus.h"
#include "cli/analysis_text.h"
#include "reports/analysis/json.h"
#include "reports/analysis/row.h"

#include <string.h>

enum {
    LONGEST_NAME_IN_TABLE = 60,
    MOST_FORMS_TO_NAME = 8,
};

static void analyse(struct analysis_output *output, const struct subject *subject,
                    enum detail detail)
{
    for (size_t cpu = 0; cpu < output->cpu_count; cpu++)
        analysis_make(&output->analyses[cpu], subject, detail);
}

static bool is_whole_json(const struct analysis_output *output)
{
    return output->prints && output->format == FORMAT_JSON && output->explains;
}

static void print_json(struct analysis_output *output, const struct analysis *analysis)
{
    buffer_clear(&output->json);
    buffer_append_text(&output->json, output->has_begun ? ",\n" : "[\n");
    analysis_append_json(&output->json, analysis, output->view | ROW_CPU | ROW_FOR_SCRIPTS);
    fwrite(output->json.data, 1, output->json.size, stdout);
    output->has_begun = true;
}

static void print_row(struct analysis_output *output, const struct analysis *analysis)
{
    bool is_table = output->format == FORMAT_TABLE;
    struct analysis_row row;
    analysis_row_fill(&row, analysis,
                      output->view | (!is_table               ? ROW_CPU | ROW_FOR_SCRIPTS
                                      : output->cpu_count > 1 ? ROW_CPU
                                                              : 0));
    if (!output->has_begun) {
        rows_begin(&output->rows, output->format);
        for (size_t i = 0; i < row.count; i++)
            rows_add_column(&output->rows, row.names[i]);
    }
    output->has_begun = true;
    char short_name[LONGEST_NAME_IN_TABLE + sizeof "..."];
    if (is_table && strlen(row.values[0].text) >= sizeof short_name) {
        snprintf(short_name, sizeof short_name, "%.*s...", LONGEST_NAME_IN_TABLE,
                 row.values[0].text);
        row.values[0].text = short_name;
    }
    rows_add(&output->rows, (struct values){row.values, row.count});
}

/* What the rows have no column for, and no explanation will say. */
static void tell_problems(const struct analysis_output *output, const struct analysis *analysis)
{
    const char *error = buffer_text(&analysis->error);
    bool hides_note =
        output->format == FORMAT_TABLE && (!output->explains || isnan(analysis->predicted));
    const char *note = hides_note ? buffer_text(&analysis->note) : "";
    if (output->view & ROW_BLOCKS || (!*error && !*note))
        return;
    struct buffer line = {0};
    struct buffer safe = {0};
    buffer_printf(&line, "%.*s%s%s: %s%s%s", LONGEST_NAME_IN_TABLE, analysis->subject->name,
                  output->cpu_count > 1 ? " on " : "", output->cpu_count > 1 ? analysis->label : "",
                  error, *error && *note ? "; " : "", note);
    buffer_append_printable(&safe, buffer_text(&line));
    fprintf(stderr, "opsweep: %s\n", buffer_text(&safe));
    buffer_free(&line);
    buffer_free(&safe);
}

static bool lacks_figures(const struct analysis *analysis)
{
    ARRAY_EACH(assumption, &analysis->prediction.assumptions)
        if (assumption->kind == ASSUMED_FIGURE || assumption->kind == ASSUMED_FACT)
            return !isnan(analysis->predicted);
    return false;
}

static void add_subject(struct analysis_output *output, const struct subject *subject)
{
    bool fills_page = output->page && analysis_page_has_room(output->page);
    analyse(output, subject, fills_page || is_whole_json(output) ? DETAIL_TIMELINE : DETAIL_CYCLES);
    if (output->page)
        analysis_page_add(output->page, output->analyses, output->cpu_count, output->view);
    bool is_predicted = false;
    bool is_uncertain = false;
    for (size_t cpu = 0; cpu < output->cpu_count; cpu++) {
        const struct analysis *analysis = &output->analyses[cpu];
        if (is_whole_json(output))
            print_json(output, analysis);
        else if (output->prints)
            print_row(output, analysis);
        tell_problems(output, analysis);
        is_predicted |= !isnan(analysis->predicted);
        is_uncertain |= text_equal(analysis->status, "uncertain");
        if ((analysis->missing_forms.count > 0 ||
             (analysis->is_partial && lacks_figures(analysis))) &&
            !text_list_contains(&output->lacking_cpus, analysis->label))
            text_list_add(&output->lacking_cpus, analysis->label);
        ARRAY_EACH(name, &analysis->missing_forms)
            if (output->missing_forms.count <= MOST_FORMS_TO_NAME &&
                !text_list_contains(&output->missing_forms, *name))
                text_list_add(&output->missing_forms, *name);
    }
    output->predicted += is_predicted;
    output->uncertain += is_uncertain;
    output->failed += !is_predicted || (subject->timing.status && isnan(subject->timing.cycles));
}

void analysis_output_add(struct analysis_output *output, const struct subject *subjects,
                         size_t count)
{
    bool explains_in_text = output->prints && output->format == FORMAT_TABLE && output->explains;
    if (explains_in_text && output->predicted + output->failed > 0)
        putchar('\n');
    for (size_t i = 0; i < count; i++)
        add_subject(output, &subjects[i]);
    if (!explains_in_text || !output->has_begun)
        return;
    rows_end(&output->rows);
    output->has_begun = false;
    for (size_t i = 0; i < count; i++) {
        analyse(output, &subjects[i], DETAIL_REASONS);
        analysis_text_print(output->analyses, output->cpu_count);
    }
}

static void tell_of_gaps(const struct analysis_output *output, const char *database_path)
{
    const text_list *names = &output->missing_forms;
    if (output->lacking_cpus.count == 0)
        return;
    struct buffer command = {0};
    ARRAY_EACH(label, &output->lacking_cpus) {
        buffer_append_text(&command, label > output->lacking_cpus.items ? " and on " : "");
        buffer_append_printable(&command, *label);
    }
    buffer_append_text(&command, ": ");
    analysis_append_sweep_command(&command, database_path);
    ARRAY_EACH(name, names)
        if (names->count <= MOST_FORMS_TO_NAME)
            buffer_printf(&command, " --filter '%s'", *name);
    fprintf(stderr, "opsweep: to add what was not measured, run this on %s\n",
            buffer_text(&command));
    buffer_free(&command);
}

void analysis_output_end(struct analysis_output *output, const char *database_path)
{
    if (output->has_begun && is_whole_json(output))
        puts("\n]");
    else if (output->has_begun)
        rows_end(&output->rows);
    fflush(stdout);
    tell_of_gaps(output, database_path);
    text_list_free(&output->missing_forms);
    text_list_free(&output->lacking_cpus);
    buffer_free(&output->json);
}
