#include "reports/patch/message.h"

#include "schema/query.h"

#include <string.h>

enum {
    TEXT_WIDTH = 72,
    MOST_FINDINGS = 30,
    FORMS_OF_ONE_FINDING = 12,
    FORMS_OF_EACH_FINDING = 1,
};

/* The columns of patch/findings. */
enum column {
    RANK,
    CAUSE,
    REMARKS,
    FILE_AT_FAULT,
    SUBJECT,
};

static void write_paragraph(FILE *output, const char *first, const char *later, const char *text)
{
    struct buffer lines = {0};
    buffer_append_wrapped(&lines, text, first, later, TEXT_WIDTH);
    fputs(buffer_text(&lines), output);
    buffer_free(&lines);
}

static void write_rows(FILE *output, const char *before, struct query *rows)
{
    struct buffer line = {0};
    for (; query_next(rows); before = "") {
        buffer_clear(&line);
        buffer_append_printable(&line, query_text_or(rows, 0, ""));
        fprintf(output, "%s    %s\n", before, buffer_text(&line));
    }
    buffer_free(&line);
}

static void write_finding(FILE *output, const struct draft *draft, const struct query *finding,
                          bool is_alone)
{
    const char *own_file = draft->schedule->location.file;
    const char *file = query_text_or(finding, FILE_AT_FAULT, own_file);
    struct buffer text = {0};
    buffer_printf(&text, "%s%s", query_text_or(finding, CAUSE, ""),
                  query_text_or(finding, REMARKS, ""));
    if (text_matches(file, "X86Instr*.td"))
        buffer_printf(&text,
                      " That is a fault of %s. This mends it for the one model that was measured.",
                      file);
    else if (text_matches(file, "*.cpp"))
        buffer_printf(&text, " That is for %s to say, and is not mended here.", file);
    fputc('\n', output);
    write_paragraph(output, is_alone ? "" : "* ", is_alone ? "" : "  ", buffer_text(&text));
    buffer_free(&text);
    struct values arguments = VALUES(draft->setting.model_id, query_integer(finding, RANK),
                                     is_alone ? FORMS_OF_ONE_FINDING : FORMS_OF_EACH_FINDING);
    write_rows(output, is_alone ? "\n" : "",
               database_query(draft->setting.database, "patch/evidence", arguments));
}

static void write_cpus(struct buffer *text, const text_list *cpus, const char *separator)
{
    ARRAY_EACH(cpu, cpus)
        buffer_printf(text, "%s%s", cpu > cpus->items ? separator : "", *cpu);
}

static void write_setting(FILE *output, const struct draft *draft)
{
    const struct schedule *schedule = draft->schedule;
    struct buffer text = {0};
    struct query *setting =
        database_query(draft->setting.database, "patch/setting", VALUES(draft->setting.model_id));
    while (query_next(setting))
        buffer_append_text(&text, query_text_or(setting, 0, ""));
    if (schedule->cpus.count > 1) {
        buffer_printf(&text, " %s serves ", schedule->model);
        write_cpus(&text, &schedule->cpus, ", ");
        buffer_append_text(&text, ", and this changes it for them all.");
    }
    if (draft->unmet > 0)
        buffer_printf(
            &text,
            " %zu figure%s wrong, where the model cannot tell a form from others of its opcode.",
            draft->unmet, draft->unmet == 1 ? " is left" : "s are left");
    fputc('\n', output);
    write_paragraph(output, "", "", buffer_text(&text));
    buffer_clear(&text);
    write_cpus(&text, &schedule->cpus, "|");
    fprintf(output,
            "\nThe llvm-mca tests are regenerated, after a build, with:\n\n"
            "    grep -rlE -e '-mcpu=(%s)( |$)' llvm/test/tools/llvm-mca/X86 |\n"
            "      xargs llvm/utils/update_mca_test_checks.py \\\n"
            "        --llvm-mca-binary build/bin/llvm-mca\n",
            buffer_text(&text));
    buffer_free(&text);
}

void message_write(FILE *output, const struct draft *draft)
{
    struct database *database = draft->setting.database;
    int64_t count = database_integer(database, "patch/count_chosen", NO_VALUES);
    struct query *findings =
        database_query(database, "patch/findings", VALUES(draft->setting.model_id, MOST_FINDINGS));
    for (bool is_first = true; query_next(findings); is_first = false) {
        struct buffer subject = {0};
        buffer_append_printable(&subject, query_text_or(findings, SUBJECT, ""));
        if (is_first && count == 1)
            fprintf(output, "[X86] %s: fix %s\n", draft->schedule->model, buffer_text(&subject));
        else if (is_first)
            fprintf(output, "[X86] %s: fix %lld differences from measurement\n",
                    draft->schedule->model, (long long)count);
        buffer_free(&subject);
        write_finding(output, draft, findings, count == 1);
    }
    if (count > MOST_FINDINGS)
        fprintf(output, "\n%lld more findings cost real code less.\n",
                (long long)count - MOST_FINDINGS);
    write_setting(output, draft);
}

bool message_explain_nothing(const struct draft *draft, struct error *error)
{
    struct database *database = draft->setting.database;
    if (database_integer(database, "patch/is_about_false_dependencies",
                         VALUES(draft->setting.model_id)))
        return error_set(
            error, "a scheduling model cannot state a false dependency, so there is no patch; "
                   "`opsweep compare --finding RANK` names the file that can");
    return error_set(
        error,
        "%s needs no change for that: either the sources are mended already, or a model "
        "cannot tell the forms from others of their opcodes",
        draft->schedule->location.file);
}
