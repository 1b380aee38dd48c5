#include "cli/command.h"
#include "cli/database_command.h"
#include "isa/x86/aliases.h"
#include "isa/x86/listing.h"

#include <stdio.h>

static const struct syntax syntax = {
    .usage = "PATTERN...",
    .description = "Shows everything known of the matching forms, from the newest run that has "
                   "each, down to the measured code. PATTERN is a mnemonic or a form's name, with "
                   "* and ? as wildcards. CSV and JSON give one row of `summary` for each form.",
    .fewest_arguments = 1,
    .most_arguments = SIZE_MAX,
    .groups = {&database_options, &run_options, &format_options}};

/* Each is a query on a form's id. One without rows is left out. */
static const struct section {
    const char *title, *query;
} sections[] = {
    {"Throughput, in cycles per instruction", "show/throughputs"},
    {"Latency, in cycles", "show/latencies"},
    {"Failures", "show/failures"},
};

static void print_facts(struct database *database, int64_t form_id)
{
    struct query *facts = database_query(database, "show/facts", VALUES(form_id));
    struct buffer line = {0};
    while (query_next(facts)) {
        for (int i = 0; i < query_column_count(facts); i++) {
            if (!query_text(facts, i))
                continue;
            if (i > 0)
                buffer_printf(&line, "  %-12s", query_column_name(facts, i));
            rows_append_printable(&line, query_text(facts, i));
            buffer_append_byte(&line, '\n');
        }
    }
    fputs(buffer_text(&line), stdout);
    buffer_free(&line);
}

static void print_section(struct database *database, const struct section *section, int64_t form_id)
{
    if (!query_next(database_query(database, section->query, VALUES(form_id))))
        return;
    printf("\n  %s\n", section->title);
    rows_print_query(database_query(database, section->query, VALUES(form_id)), FORMAT_TABLE,
                     "    ");
}

static void append_listing(struct buffer *text, const char *heading, struct bytes code)
{
    const size_t most_lines = 24;
    if (code.size == 0)
        return;
    buffer_append_text(text, heading);
    size_t lines = 0;
    for (size_t offset = 0; offset < code.size; lines++) {
        if (lines == most_lines) {
            buffer_printf(text, "      ... and %zu more bytes\n", code.size - offset);
            return;
        }
        buffer_append_text(text, "      ");
        offset += listing_append_instruction(
            text, (struct bytes){code.data + offset, code.size - offset}, offset);
        buffer_append_byte(text, '\n');
    }
}

static void print_code(struct database *database, int64_t form_id)
{
    struct buffer text = {0};
    struct query *jobs = database_query(database, "show/code", VALUES(form_id));
    while (query_next(jobs)) {
        buffer_append_text(&text, text.size == 0 ? "\n  Measured code\n    " : "    ");
        rows_append_printable(&text, query_text(jobs, 0));
        append_listing(&text, "\n", query_bytes(jobs, 1));
        append_listing(&text, "     before the loop:\n", query_bytes(jobs, 2));
        append_listing(&text, "     at the end of each iteration:\n", query_bytes(jobs, 3));
    }
    fputs(buffer_text(&text), stdout);
    buffer_free(&text);
}

static void print_form(struct database *database, int64_t form_id)
{
    print_facts(database, form_id);
    TABLE_EACH(section, sections)
        print_section(database, section, form_id);
    print_code(database, form_id);
}

static bool show(struct database *database, const struct options *options, struct error *error)
{
    /* A form's name may come unquoted, as several arguments. */
    struct buffer typed = {0};
    ARRAY_EACH(word, &options->arguments)
        buffer_printf(&typed, "%s%s", typed.size > 0 ? " " : "", *word);
    struct buffer pattern = {0};
    aliases_normalise(&pattern, buffer_text(&typed));

    struct buffer ids = {0};
    struct query *forms = database_query(
        database, "show/forms",
        VALUES(buffer_text(&pattern), value_id(options->run_id), buffer_text(&typed)));
    while (query_next(forms)) {
        if (options->format == FORMAT_TABLE) {
            fputs(ids.size > 0 ? "\n" : "", stdout);
            print_form(database, query_integer(forms, 0));
        }
        buffer_printf(&ids, "%s%s", ids.size > 0 ? "," : "", query_text(forms, 0));
    }
    if (options->format != FORMAT_TABLE && ids.size > 0)
        rows_print_query(database_query(database, "show/rows", VALUES(buffer_text(&ids))),
                         options->format, "");
    bool ok = database_check(database, error);
    if (ok && ids.size == 0) {
        struct selection selection = {0};
        selection_add_filter(&selection, buffer_text(&pattern));
        if (selection_check(&selection, error))
            error_set(error,
                      "%s has no results for `%s`; `opsweep sweep --filter '%s'` measures it",
                      options->database_path, buffer_text(&pattern), buffer_text(&pattern));
        selection_free(&selection);
        ok = false;
    }
    buffer_free(&ids);
    buffer_free(&pattern);
    buffer_free(&typed);
    return ok;
}

static int run(int count, char **arguments)
{
    return database_command_run(&syntax, NULL, DATABASE_READ, show, count, arguments);
}

const struct command show_command = {"show", "show everything known of an instruction", 20, run};
