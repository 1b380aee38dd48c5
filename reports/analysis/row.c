#include "reports/analysis/row.h"

double analysis_error_percent(const struct analysis *analysis)
{
    double measured = analysis_measured(analysis);
    return measured > 0 ? 100 * (analysis->predicted / measured - 1) : NAN;
}

static void put(struct analysis_row *row, const char *name, struct value value)
{
    row->names[row->count] = name;
    row->values[row->count++] = value;
}

/* Finer digits would be the arithmetic's, and not the CPU's. */
static struct value figure(double real)
{
    return value_real(round(real * 1e4) / 1e4);
}

void analysis_row_fill(struct analysis_row *row, const struct analysis *analysis, unsigned view)
{
    const struct subject *subject = analysis->subject;
    const struct prediction *prediction = &analysis->prediction;
    size_t limits = isnan(analysis->predicted) ? 0 : prediction->limits.count;
    for (size_t i = 0; i < COUNT_OF(row->limits); i++) {
        row->limits[i][0] = '\0';
        if (i < limits)
            limit_write_name(&analysis->machine, &prediction->limits.items[i], row->limits[i]);
    }
    row->count = 0;
    put(row, "name", value_text(subject->name));
    if (view & ROW_CPU)
        put(row, "uarch", value_text(analysis->uarch));
    put(row, "status", value_text(analysis->status));
    put(row, "predicted", figure(analysis->predicted));
    if (view & ROW_MEASURED) {
        put(row, "cycles", value_real(analysis_measured(analysis)));
        put(row, "error_percent", figure(analysis_error_percent(analysis)));
    }
    put(row, "bottleneck", value_text_or_null(row->limits[0]));
    if (view & ROW_FOR_SCRIPTS) {
        put(row, "next_limit", value_text_or_null(row->limits[1]));
        put(row, "next_cycles", figure(limits > 1 ? prediction->limits.items[1].cycles : NAN));
    }
    if (view & ROW_CPU) {
        put(row, "cpu", value_text(analysis->cpu));
        put(row, "run_id", value_integer(analysis->machine.run_id));
    }
    if (view & ROW_BLOCKS) {
        put(row, "line", value_size(subject->line));
        put(row, "frequency", value_real(subject->frequency));
    }
    if (view & (ROW_FOR_SCRIPTS | ROW_BLOCKS))
        put(row, "error", value_text_or_null(buffer_text(&analysis->error)));
    if (view & ROW_FOR_SCRIPTS)
        put(row, "note", value_text_or_null(buffer_text(&analysis->note)));
}
