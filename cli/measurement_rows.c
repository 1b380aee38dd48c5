#include "cli/measurement_rows.h"

#include <stdio.h>
#include <string.h>

enum {
    FEWEST_ROUNDS_TO_COMPARE = 5,
    LONGEST_NAME_IN_TABLE = 60,
};

/* Code placed a little differently can differ by this share in every round. */
static const double least_difference = 0.01;

const char *measurement_compare(const struct measurement *one, const struct measurement *baseline)
{
    if (isnan(one->low) || isnan(baseline->low))
        return NULL;
    if (fabs(one->cycles - baseline->cycles) <= least_difference * baseline->cycles)
        return "within noise";
    return one->low > baseline->high   ? "slower"
           : one->high < baseline->low ? "faster"
                                       : "within noise";
}

/* Collects a row's values, or the names of the columns. */
struct cells {
    struct measurement_rows *table;
    bool is_header;
    ARRAY(struct value) values;
};

static void put(struct cells *cells, const char *column, struct value value)
{
    if (cells->is_header)
        rows_add_column(&cells->table->rows, column);
    else
        *ARRAY_PUSH(&cells->values) = value;
}

static struct value read_event(const struct cells *cells, int64_t job_id, const char *event)
{
    return cells->is_header ? value_null()
                            : value_real(database_real(cells->table->database, "measure/event",
                                                       VALUES(job_id, event)));
}

/* Every column, in order. */
static void put_columns(struct cells *cells, const struct measurement *row)
{
    const struct measurement_rows *table = cells->table;
    put(cells, "name", value_text(row->name));
    put(cells, "status", value_text(row->status));
    put(cells, "cycles", value_real(row->cycles));
    put(cells, "spread", value_real(row->spread));
    ARRAY_EACH(event, table->events)
        if (!text_list_contains(
                &(text_list){table->events->items, (size_t)(event - table->events->items)}, *event))
            put(cells, text_equal(*event, "cycles") ? "cycles (event)" : *event,
                read_event(cells, row->job_id, *event));
    if (table->view & VIEW_PORTS) {
        put(cells, "uops", value_real(row->uops));
        put(cells, "ports", value_text(row->ports));
    }
    if (table->view & VIEW_PREDICTION)
        put(cells, "predicted", value_real(row->predicted));
    if (table->view & VIEW_SIDE_BY_SIDE) {
        put(cells, "ratio", value_real(row->cycles / table->baseline.cycles));
        put(cells, "verdict",
            value_text(row->form_id == table->baseline.form_id
                           ? "baseline"
                           : measurement_compare(row, &table->baseline)));
    }
    if (table->view & VIEW_BLOCKS) {
        put(cells, "line", value_integer(row->line));
        put(cells, "frequency", value_real(row->frequency));
    }
    if (table->rows.format != FORMAT_TABLE || table->view & VIEW_BLOCKS)
        put(cells, "error", value_text(row->error));
    if (table->rows.format != FORMAT_TABLE)
        put(cells, "note", value_text(row->note));
}

void measurement_rows_begin(struct measurement_rows *table, const struct options *options,
                            unsigned view)
{
    *table = (struct measurement_rows){
        .view = view, .events = &options->selection.events, .baseline.cycles = NAN};
    rows_begin(&table->rows, options->format);
    put_columns(&(struct cells){table, .is_header = true}, &(struct measurement){0});
}

static struct measurement read_row(const struct measurement_rows *table, const struct query *row)
{
    enum {
        FORM_ID,
        JOB_ID,
        NAME,
        STATUS,
        CYCLES,
        SPREAD,
        ERROR,
        NOTE,
        LINE,
        FREQUENCY
    };
    enum {
        LOW,
        HIGH,
        ROUNDS
    };
    struct measurement result = {.form_id = query_integer(row, FORM_ID),
                                 .job_id = query_integer(row, JOB_ID),
                                 .name = query_text(row, NAME),
                                 .status = query_text(row, STATUS),
                                 .cycles = query_real(row, CYCLES),
                                 .spread = query_real(row, SPREAD),
                                 .error = query_text(row, ERROR),
                                 .note = query_text(row, NOTE),
                                 .line = query_integer(row, LINE),
                                 .frequency = query_real(row, FREQUENCY),
                                 .uops = NAN,
                                 .predicted = NAN,
                                 .low = NAN,
                                 .high = NAN};
    if (table->view & VIEW_BLOCKS || isnan(result.cycles))
        return result;
    struct query *range = database_query(table->database, "measure/range", VALUES(result.form_id));
    while (query_next(range)) {
        result.spread = fmax(result.spread, query_real(range, HIGH) - query_real(range, LOW));
        if (query_integer(range, ROUNDS) >= FEWEST_ROUNDS_TO_COMPARE) {
            result.low = query_real(range, LOW);
            result.high = query_real(range, HIGH);
        }
    }
    return result;
}

static void add_note(struct buffer *notes, const char *start, const char *text)
{
    if (text)
        buffer_printf(notes, "%s%s%s", notes->size > 0 ? "; " : "", start, text);
}

/* Reads what was asked for beyond the time. The row then borrows its texts from the buffers. */
static void read_extras(const struct measurement_rows *table, struct measurement *row,
                        struct buffer *ports, struct buffer *notes)
{
    enum {
        UOPS,
        PORTS,
        PORTS_REASON
    };
    enum {
        PREDICTED,
        PROBLEM
    };
    add_note(notes, "", row->note);
    if (table->view & VIEW_PORTS) {
        struct query *sum =
            database_query(table->database, "snippet_ports/result", VALUES(row->form_id));
        while (query_next(sum)) {
            row->uops = query_real(sum, UOPS);
            buffer_append_text(ports, query_text_or(sum, PORTS, ""));
            if (query_text(sum, PORTS))
                row->ports = ports->size > 0 ? buffer_text(ports) : "none";
            add_note(notes, "", query_text(sum, PORTS_REASON));
        }
    }
    if (table->view & VIEW_PREDICTION) {
        struct query *model =
            database_query(table->database, "predictions/result", VALUES(row->form_id));
        while (query_next(model)) {
            row->predicted = query_real(model, PREDICTED);
            add_note(notes, "no prediction: ", query_text(model, PROBLEM));
        }
    }
    row->note = notes->size > 0 ? buffer_text(notes) : NULL;
}

static void tell(const char *name, const char *message)
{
    struct buffer line = {0};
    buffer_append_printable(&line, name);
    buffer_append_text(&line, ": ");
    buffer_append_printable(&line, message);
    fprintf(stderr, "opsweep: %s\n", buffer_text(&line));
    buffer_free(&line);
}

static void add_row(struct measurement_rows *table, struct measurement row)
{
    struct buffer ports = {0};
    struct buffer notes = {0};
    read_extras(table, &row, &ports, &notes);
    bool is_table = table->rows.format == FORMAT_TABLE;
    char short_name[LONGEST_NAME_IN_TABLE + sizeof "..."];
    if (is_table && strlen(row.name) >= sizeof short_name) {
        snprintf(short_name, sizeof short_name, "%.*s...", LONGEST_NAME_IN_TABLE, row.name);
        row.name = short_name;
    }
    if (!(table->view & VIEW_BLOCKS) && row.error)
        tell(row.name, row.error);
    if (!(table->view & VIEW_BLOCKS) && row.note && is_table)
        tell(row.name, row.note);
    struct cells cells = {table};
    put_columns(&cells, &row);
    rows_add(&table->rows, (struct values){cells.values.items, cells.values.count});
    free(cells.values.items);
    buffer_free(&ports);
    buffer_free(&notes);
}

bool measurement_rows_add(struct measurement_rows *table, const struct pipeline *pipeline,
                          struct error *error)
{
    table->database = pipeline->database;
    struct query *rows =
        database_query(pipeline->database, "measure/results", VALUES(pipeline->run_id));
    while (query_next(rows)) {
        struct measurement row = read_row(table, rows);
        *(!isnan(row.cycles) ? &table->measured
          : row.job_id       ? &table->failed
                             : &table->skipped) += 1;
        if (!table->baseline.form_id && !isnan(row.cycles))
            table->baseline = row;
        add_row(table, row);
    }
    return database_check(pipeline->database, error);
}

void measurement_rows_end(struct measurement_rows *table)
{
    rows_end(&table->rows);
}
