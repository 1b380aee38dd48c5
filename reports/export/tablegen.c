#include "reports/export/formats.h"
#include "reports/export/suggestion.h"
#include "reports/model/stored.h"
#include "schema/query.h"
#include "support/template.h"

#include <string.h>

enum {
    FIRST_WITH_RELEASE_AT_CYCLES = 18,
    FIRST_WITH_POINTER_CLASSES = 22,
    WIDEST_LINE = 90,
};

/* The opcodes of one class that get the same suggestion. */
struct record {
    struct suggestion suggestion;
    struct buffer comment;
    text_list opcodes;
};

struct document {
    struct database *database;
    int64_t model_id, major;
    struct buffer description;
    struct resources resources;
    text_list opcodes;
    ARRAY(struct record) pending; /* of the class in hand */
    ARRAY(long) advances;         /* that are used */
    size_t record_count;
    struct buffer records;
};

static void append_read(struct document *document, long advance)
{
    if (advance == 0) {
        buffer_append_text(&document->records, ", ReadDefault");
        return;
    }
    buffer_printf(&document->records, ", OpsweepReadAfter%ld", advance);
    ARRAY_EACH(known, &document->advances)
        if (*known == advance)
            return;
    *ARRAY_PUSH(&document->advances) = advance;
}

static void append_opcodes(struct buffer *text, const text_list *opcodes)
{
    size_t line_start = text->size;
    buffer_append_text(text, "             (instrs ");
    ARRAY_EACH(opcode, opcodes) {
        bool is_full = text->size - line_start + strlen(*opcode) > WIDEST_LINE;
        if (opcode != opcodes->items)
            buffer_append_text(text, is_full ? ",\n                     " : ", ");
        line_start = is_full ? text->size - strlen("             (instrs ") : line_start;
        buffer_append_text(text, *opcode);
    }
    buffer_append_text(text, ")>;\n\n");
}

static void append_record(struct document *document, const struct record *record)
{
    const struct suggestion *suggestion = &record->suggestion;
    struct buffer *text = &document->records;
    size_t number = ++document->record_count;
    buffer_printf(text,
                  "// %s\ndef OpsweepWrite%zu : SchedWriteRes<[%s]> {\n  let Latency = %ld;\n"
                  "  let %s = [%s];\n  let NumMicroOps = %ld;\n}\n",
                  buffer_text(&record->comment), number, buffer_text(&suggestion->resources),
                  suggestion->latency,
                  document->major >= FIRST_WITH_RELEASE_AT_CYCLES ? "ReleaseAtCycles"
                                                                  : "ResourceCycles",
                  buffer_text(&suggestion->cycles), suggestion->uops);
    if (suggestion->extra_writes > 0)
        buffer_printf(text,
                      "def OpsweepWrite%zuAlso : SchedWriteRes<[]> {\n  let Latency = %ld;\n"
                      "  let NumMicroOps = 0;\n}\n",
                      number, suggestion->latency);
    buffer_printf(text, "def : InstRW<[OpsweepWrite%zu", number);
    for (size_t i = 0; i < suggestion->extra_writes; i++)
        buffer_printf(text, ", OpsweepWrite%zuAlso", number);
    ARRAY_EACH(advance, &suggestion->advances)
        append_read(document, *advance);
    buffer_append_text(text, "],\n");
    append_opcodes(text, &record->opcodes);
}

static void flush_class(struct document *document)
{
    ARRAY_EACH(record, &document->pending) {
        append_record(document, record);
        suggestion_free(&record->suggestion);
        buffer_free(&record->comment);
        text_list_free(&record->opcodes);
    }
    document->pending.count = 0;
}

static void add_opcode(struct document *document, const struct query *row)
{
    struct suggestion suggestion = {0};
    suggestion_make(&suggestion, document->database, &document->resources, query_integer(row, 0));
    struct record *record = NULL;
    ARRAY_EACH(other, &document->pending)
        record = suggestion_equal(&other->suggestion, &suggestion) ? other : record;
    if (record) {
        suggestion_free(&suggestion);
    } else {
        record = ARRAY_PUSH(&document->pending);
        *record = (struct record){suggestion};
        buffer_append_printable(&record->comment, query_text_or(row, 3, ""));
    }
    text_list_add(&record->opcodes, query_text(row, 2));
    text_list_add(&document->opcodes, query_text(row, 2));
}

static void add_records(struct document *document)
{
    int64_t class_id = 0;
    struct query *rows =
        database_query(document->database, "tablegen/opcodes", VALUES(document->model_id));
    while (query_next(rows)) {
        if (query_integer(rows, 1) != class_id)
            flush_class(document);
        class_id = query_integer(rows, 1);
        add_opcode(document, rows);
    }
    flush_class(document);
}

static void fill_hole(void *context, const char *name, FILE *output)
{
    const struct document *document = context;
    if (text_equal(name, "model")) {
        fputs(buffer_text(&document->description), output);
    } else if (text_equal(name, "pointers")) {
        if (document->major >= FIRST_WITH_POINTER_CLASSES)
            fputs("defm : RemapAllTargetPseudoPointerOperands<StubRegisters>;\n", output);
    } else if (text_equal(name, "opcodes")) {
        ARRAY_EACH(opcode, &document->opcodes)
            fprintf(output, "def %s : StubInstruction;\n", *opcode);
    } else if (text_equal(name, "resources")) {
        resources_write_stub(&document->resources, output);
    } else {
        resources_write_added(&document->resources, output);
        ARRAY_EACH(advance, &document->advances)
            fprintf(output, "def OpsweepReadAfter%ld : SchedReadAdvance<%ld>;\n", *advance,
                    *advance);
        fprintf(output, "\n%s", buffer_text(&document->records));
    }
}

static bool choose_model(struct document *document, const struct export_request *request,
                         struct error *error)
{
    if (!stored_choose(request->database, request->model_label, request->run_id, error))
        return false;
    size_t count = 0;
    struct query *models = database_query(request->database, "tablegen/model", NO_VALUES);
    for (; query_next(models); count++) {
        document->model_id = query_integer(models, 0);
        document->major = query_integer(models, 1);
        buffer_append_printable(&document->description, query_text_or(models, 2, ""));
    }
    return database_check(request->database, error) &&
           (count == 1 ||
            error_set(error, "several CPUs have a model labelled `%s`; choose one with --run",
                      request->model_label));
}

bool export_tablegen(const struct export_request *request, struct error *error)
{
    struct document document = {.database = request->database};
    bool ok = choose_model(&document, request, error);
    if (ok) {
        resources_load(&document.resources, document.database, document.model_id);
        add_records(&document);
        ok = database_check(document.database, error);
    }
    if (ok)
        template_write(request->output, "reports/export/tablegen.td.in", fill_hole, &document);
    resources_free(&document.resources);
    text_list_free(&document.opcodes);
    buffer_free(&document.description);
    buffer_free(&document.records);
    free(document.pending.items);
    free(document.advances.items);
    return ok;
}
