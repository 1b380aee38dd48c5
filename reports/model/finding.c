#include "reports/model/finding.h"

#include "reports/model/latencies.h"
#include "reports/x86/reproducer.h"
#include "schema/query.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

enum {
    MEMBERS_IN_A_TABLE = 40,
};

/* The columns of finding/facts and finding/job. */
enum fact {
    FACT_TITLE,
    FACT_SETTING,
    FACT_CLAIM,
    FACT_ASSEMBLY,
    FACT_MCA,
    FACT_ADVICE,
    FACT_METRIC,
    FACT_SOURCE, /* NULL unless the metric is latency */
    FACT_DESTINATION,
    FACT_OPERANDS,
    FACT_ENCODING,
};

enum job_column {
    JOB_STATE,
    JOB_SETUP,
    JOB_BODY,
    JOB_REWIND,
    JOB_UNROLL,
    JOB_LOOP_REGISTER,
    JOB_COPIES,
    JOB_CYCLES,
    JOB_NET_CYCLES,
    /* NULL unless it is a port experiment: */
    JOB_BLOCKER,
    JOB_BLOCKER_CYCLES,
    JOB_BLOCKER_COUNT,
    JOB_BLOCKED_PORTS,
};

static struct job_code read_code(const struct query *job)
{
    bool has_register = query_value(job, JOB_LOOP_REGISTER).type != VALUE_NULL;
    struct job_code code = {.state = query_bytes(job, JOB_STATE),
                            .setup = query_bytes(job, JOB_SETUP),
                            .body = query_bytes(job, JOB_BODY),
                            .rewind = query_bytes(job, JOB_REWIND),
                            .unroll = (uint32_t)query_integer(job, JOB_UNROLL),
                            .loop_register = has_register
                                                 ? (int32_t)query_integer(job, JOB_LOOP_REGISTER)
                                                 : LOOP_IN_MEMORY};
    code.unroll =
        reproducer_unroll(&code, query_real(job, JOB_CYCLES) * query_real(job, JOB_COPIES));
    return code;
}

/* Names from the database go into a C comment and a C string. */
static void append_name(struct buffer *text, const char *name)
{
    for (; *name; name++)
        buffer_append_byte(text,
                           isalnum((uint8_t)*name) || strchr(",{}", *name) ? (uint8_t)*name : ' ');
}

static void write_port_results(struct buffer *results, const struct query *job)
{
    buffer_append_text(results, "    // The loop is full of `");
    append_name(results, query_text(job, JOB_BLOCKER));
    buffer_printf(results, "`; each uop that competes with it takes as long as one.\n"
                           "    printf(\"%%.2f uops on ");
    append_name(results, query_text_or(job, JOB_BLOCKED_PORTS, "dispatch slots"));
    buffer_printf(results, "\\n\", each / %.4f - %g);\n", query_real(job, JOB_BLOCKER_CYCLES),
                  query_real(job, JOB_BLOCKER_COUNT));
}

static void write_results(struct buffer *results, const struct query *job,
                          const struct job_code *code, const char *metric)
{
    bool is_of_loop = text_equal(metric, "throughput") || text_equal(metric, "uops") ||
                      text_equal(metric, "ports");
    double helpers = query_real(job, JOB_CYCLES) - query_real(job, JOB_NET_CYCLES);
    buffer_printf(results, "    double each = cycles(measured) / %lld;\n",
                  (long long)code->unroll * query_integer(job, JOB_COPIES));
    if (helpers > 0.005)
        buffer_printf(
            results, "    each -= %.2f; // the chain's other instructions, measured on their own\n",
            helpers);
    if (query_text(job, JOB_BLOCKER))
        write_port_results(results, job);
    else
        buffer_printf(results, "    printf(\"%s: %%.2f cycles\\n\", each);\n",
                      is_of_loop ? "throughput" : "latency");
}

static void append_line(struct buffer *text, const char *line)
{
    buffer_append_printable(text, line);
    buffer_append_byte(text, '\n');
}

static bool write_reproducer(FILE *output, struct database *database, const struct query *facts,
                             int64_t model_id, int64_t rank)
{
    struct query *job = database_query(database, "finding/job", VALUES(model_id, rank));
    if (!query_next(job))
        return false;
    struct buffer heading = {0};
    struct buffer results = {0};
    append_line(&heading, query_text_or(facts, FACT_CLAIM, ""));
    append_line(&heading, query_text_or(facts, FACT_SETTING, ""));
    struct reproducer reproducer = {.code = read_code(job)};
    write_results(&results, job, &reproducer.code, query_text(facts, FACT_METRIC));
    reproducer.heading = buffer_text(&heading);
    reproducer.results = buffer_text(&results);
    bool is_written = reproducer_write(output, &reproducer);
    query_end(job);
    buffer_free(&heading);
    buffer_free(&results);
    return is_written;
}

bool finding_write_reproducer(FILE *output, struct database *database, int64_t model_id,
                              int64_t rank)
{
    struct query *facts = database_query(database, "finding/facts", VALUES(model_id, rank));
    bool is_written =
        query_next(facts) && write_reproducer(output, database, facts, model_id, rank);
    query_end(facts);
    return is_written;
}

/* Keeps a text from acting as Markdown, or as HTML in it. Code between backticks stays code, in
 * which a backslash would show. */
static void write_escaped(FILE *output, const char *text)
{
    while (*text) {
        size_t code = *text == '`' ? strcspn(text + 1, "`|<\n\r") : 0;
        if (code > 0 && text[code + 1] == '`') {
            fwrite(text, 1, code + 2, output);
            text += code + 2;
            continue;
        }
        fprintf(output, "%s%c", strchr("\\`*<|", *text) ? "\\" : "",
                (uint8_t)*text < ' ' ? ' ' : *text);
        text++;
    }
}

static void write_table(FILE *output, struct query *rows)
{
    int count = query_column_count(rows);
    for (bool is_first = true; query_next(rows); is_first = false) {
        for (int i = 0; i < count && is_first; i++)
            fprintf(output, "%s %s |", i == 0 ? "\n|" : "", query_column_name(rows, i));
        for (int i = 0; i < count && is_first; i++)
            fprintf(output, "%s --- |%s", i == 0 ? "\n|" : "", i == count - 1 ? "\n" : "");
        for (int i = 0; i < count; i++) {
            fputs("| ", output);
            write_escaped(output, query_text_or(rows, i, ""));
            fputs(i == count - 1 ? " |\n" : " ", output);
        }
    }
}

static void write_paragraph(FILE *output, const char *before, const struct query *facts,
                            enum fact fact)
{
    fputs(before, output);
    write_escaped(output, query_text_or(facts, (int)fact, ""));
    fputc('\n', output);
}

/* The tables hold one latency, so an operand's own shows only in a simulation. */
static void write_probe(FILE *output, struct database *database, const struct query *facts)
{
    struct buffer code = {0};
    struct buffer probe = {0};
    struct form form;
    buffer_append_unhex(&code, query_text_or(facts, FACT_ENCODING, ""));
    bool is_known = form_decode(&form, buffer_bytes(&code)) > 0;
    const char *source = query_text(facts, FACT_SOURCE);
    const char *destination = query_text(facts, FACT_DESTINATION);
    const char *operands = query_text(facts, FACT_OPERANDS);
    if (is_known && source &&
        probe_begin(&probe, &form, query_text_or(facts, FACT_ASSEMBLY, ""),
                    latencies_find_end(database, operands, source)) &&
        probe_add_consumer(&probe, &form, latencies_find_end(database, operands, destination)))
        fprintf(output,
                "# This operand's latency runs from the first line's E to the last line's "
                "first e.\n"
                "echo '%s' | %s \\\n  -iterations=1 -all-views=0 -timeline\n",
                buffer_text(&probe), query_text_or(facts, FACT_MCA, ""));
    buffer_free(&code);
    buffer_free(&probe);
}

static void write_model_commands(FILE *output, struct database *database, const struct query *facts)
{
    fprintf(output, "\nWhat the model says:\n\n```sh\necho '%s' | %s\n",
            query_text_or(facts, FACT_ASSEMBLY, ""), query_text_or(facts, FACT_MCA, ""));
    write_probe(output, database, facts);
    fputs("```\n", output);
}

static void write_members(FILE *output, struct database *database, int64_t model_id, int64_t rank)
{
    struct values arguments = VALUES(model_id, rank, MEMBERS_IN_A_TABLE);
    write_table(output, database_query(database, "finding/members", arguments));
    struct query *rest = database_query(database, "finding/rest_of_members", arguments);
    while (query_next(rest))
        fprintf(output, "\n%s\n", query_text(rest, 0));
}

bool finding_write_evidence(FILE *output, struct database *database, int64_t model_id, int64_t rank)
{
    struct query *facts = database_query(database, "finding/facts", VALUES(model_id, rank));
    if (!query_next(facts))
        return false;
    write_paragraph(output, "## ", facts, FACT_TITLE);
    if (query_text(facts, FACT_ASSEMBLY))
        write_paragraph(output, "\n", facts, FACT_CLAIM);
    write_paragraph(output, "\n", facts, FACT_SETTING);
    write_paragraph(output, "\n", facts, FACT_ADVICE);
    if (query_text(facts, FACT_ASSEMBLY)) {
        write_members(output, database, model_id, rank);
        write_model_commands(output, database, facts);
        fputs("\nWhat the CPU does:\n\n```c\n", output);
        if (!write_reproducer(output, database, facts, model_id, rank))
            fputs("// The database does not hold the code that was measured.\n", output);
        fputs("```\n", output);
    }
    query_end(facts);
    return true;
}
