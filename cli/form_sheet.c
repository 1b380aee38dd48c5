#include "cli/form_sheet.h"

#include "cli/rows.h"
#include "isa/x86/listing.h"

#include <stdio.h>

/* Each is a query on a form's id. One without rows is left out. */
static const struct section {
    const char *title, *query;
    bool is_evidence;
} sections[] = {
    {"Throughput, in cycles per instruction", "show/throughputs"},
    {"Latency, in cycles", "show/latencies"},
    {"As an idiom, with one register for these operands", "show/idioms"},
    {"Port experiments: what one copy adds, in blockers", "ports/evidence", true},
    {"Events, per instruction", "show/counts", true},
    {"LLVM's tables", "show/models", true},
    {"Against LLVM", "show/verdicts", true},
    {"Failures", "show/failures"},
    {"Instruments that failed in this run", "show/instruments"},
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
            buffer_append_printable(&line, query_text(facts, i));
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
    enum {
        TITLE,
        BODY,
        SETUP,
        REWIND
    };
    struct buffer text = {0};
    struct query *jobs = database_query(database, "show/code", VALUES(form_id));
    while (query_next(jobs)) {
        buffer_append_text(&text, text.size == 0 ? "\n  Measured code\n    " : "    ");
        buffer_append_printable(&text, query_text(jobs, TITLE));
        append_listing(&text, "\n", query_bytes(jobs, BODY));
        append_listing(&text, "     before the loop:\n", query_bytes(jobs, SETUP));
        append_listing(&text, "     at the end of each iteration:\n", query_bytes(jobs, REWIND));
    }
    fputs(buffer_text(&text), stdout);
    buffer_free(&text);
}

void form_sheet_print(struct database *database, int64_t form_id, bool has_evidence)
{
    print_facts(database, form_id);
    TABLE_EACH(section, sections)
        if (has_evidence || !section->is_evidence)
            print_section(database, section, form_id);
    if (has_evidence)
        print_code(database, form_id);
}

void form_sheet_print_lines(struct database *database, const char *form_ids)
{
    enum {
        CPU = 1,
        HAS_SEVERAL_CPUS = 7
    };
    struct query *lines = database_query(database, "show/lines", VALUES(form_ids));
    struct rows rows;
    rows_begin(&rows, FORMAT_TABLE);
    while (query_next(lines)) {
        struct value cells[HAS_SEVERAL_CPUS];
        size_t count = 0;
        for (int i = 0; i < HAS_SEVERAL_CPUS; i++) {
            if (i == CPU && !query_integer(lines, HAS_SEVERAL_CPUS))
                continue;
            if (rows.count == 0)
                rows_add_column(&rows, query_column_name(lines, i));
            cells[count++] = query_value(lines, i);
        }
        rows_add(&rows, (struct values){cells, count});
    }
    rows_end(&rows);
}
