#include "reports/export/formats.h"
#include "schema/query.h"
#include "support/text.h"
#include "support/xml.h"

#include <string.h>

/* The columns of export/xml_forms. From INSTRUCTION on, each is an attribute. */
enum column {
    FORM,
    EXTENSION,
    OPERANDS,
    LATENCY_ID,
    INSTRUCTION,
    ARCHITECTURE = INSTRUCTION + 7,
    MEASUREMENT = ARCHITECTURE + 3,
};

static void write_attributes(FILE *output, const struct query *row, int first, int end)
{
    for (int i = first; i < end; i++)
        xml_write_attribute(output, query_column_name(row, i), query_text(row, i));
}

static void write_operands(const struct export_request *request, const char *operands)
{
    struct query *rows = database_query(request->database, "export/xml_operands", VALUES(operands));
    while (query_next(rows)) {
        fputs("      <operand", request->output);
        write_attributes(request->output, rows, 0, query_column_count(rows));
        fputs("/>\n", request->output);
    }
}

/* One element for each start and target, with an attribute for each way from one to the other. */
static void write_latencies(const struct export_request *request, int64_t form_id)
{
    enum {
        START,
        TARGET,
        ATTRIBUTE,
        CYCLES,
        IS_UPPER_BOUND
    };
    FILE *output = request->output;
    struct query *rows = database_query(request->database, "export/xml_latencies", VALUES(form_id));
    int64_t start = 0;
    int64_t target = 0;
    while (query_next(rows)) {
        if (query_integer(rows, START) != start || query_integer(rows, TARGET) != target) {
            fputs(start ? "/>\n          <latency" : "          <latency", output);
            write_attributes(output, rows, 0, 2);
            start = query_integer(rows, START);
            target = query_integer(rows, TARGET);
        }
        xml_write_attribute(output, query_text(rows, ATTRIBUTE), query_text(rows, CYCLES));
        if (query_integer(rows, IS_UPPER_BOUND))
            fprintf(output, " %s_is_upper_bound=\"1\"", query_text(rows, ATTRIBUTE));
    }
    fputs(start ? "/>\n" : "", output);
}

static void write_architecture(const struct export_request *request, const struct query *row)
{
    FILE *output = request->output;
    fputs("      <architecture", output);
    write_attributes(output, row, ARCHITECTURE, MEASUREMENT);
    fputs(">\n        <measurement", output);
    write_attributes(output, row, MEASUREMENT, query_column_count(row));
    fputs(">\n", output);
    write_latencies(request, query_integer(row, LATENCY_ID));
    fputs("        </measurement>\n      </architecture>\n", output);
}

/* Remembers the text, and says whether it is another than last time. */
static bool changes(char **last, const char *text)
{
    if (*last && text_equal(*last, text))
        return false;
    free(*last);
    *last = text_duplicate(text);
    return true;
}

bool export_uops_xml(const struct export_request *request, struct error *error)
{
    FILE *output = request->output;
    char *form = NULL;
    char *extension = NULL;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<root", output);
    struct query *rows = database_query(request->database, "export/xml_root", NO_VALUES);
    while (query_next(rows))
        write_attributes(output, rows, 0, query_column_count(rows));
    fputs(">\n", output);
    rows = database_query(request->database, "export/xml_forms", VALUES(request->shows_host));
    for (bool is_first = true; query_next(rows); is_first = false) {
        bool is_new_extension = changes(&extension, query_text(rows, EXTENSION));
        if (changes(&form, query_text(rows, FORM)) || is_new_extension) {
            fputs(is_first ? "" : "    </instruction>\n", output);
            if (is_new_extension) {
                fputs(is_first ? "  <extension" : "  </extension>\n  <extension", output);
                xml_write_attribute(output, "name", extension);
                fputs(">\n", output);
            }
            fputs("    <instruction", output);
            write_attributes(output, rows, INSTRUCTION, ARCHITECTURE);
            fputs(">\n", output);
            write_operands(request, query_text(rows, OPERANDS));
        }
        write_architecture(request, rows);
    }
    fputs(form ? "    </instruction>\n  </extension>\n</root>\n" : "</root>\n", output);
    free(form);
    free(extension);
    return database_check(request->database, error);
}
