#include "reports/tablegen/classes.h"

#include <string.h>

enum {
    LINES_IN_A_BREAK = 3, /* between the declarations of two families of writes */
};

void classes_append_reads(struct buffer *text, const struct defaults *defaults)
{
    ARRAY_EACH(read, &defaults->schedule->reads) {
        const struct default_read *value = defaults_read(defaults, read);
        if (read->is_shared && text_starts_with(read->name, "Read") &&
            !text_equal(read->name, "ReadDefault"))
            buffer_printf(text, "def : ReadAdvance<%s, %d>;%s\n", read->name, value->advance,
                          value->is_measured ? "" : " // Not measured.");
    }
}

static void append_arguments(struct buffer *text, struct units *units, const char *name,
                             const struct cost *cost)
{
    buffer_printf(text, "<%s, ", name);
    units_append_cost(units, text, cost);
}

static void end_statement(struct buffer *text, const struct default_write *value)
{
    buffer_append_text(text, ">;");
    if (value->lacks_ports && value->kin)
        buffer_printf(text, " // Ports not measured: from %s.", value->kin);
    else if (value->lacks_ports)
        buffer_append_text(text, " // Ports not measured.");
    else if (value->origin == ORIGIN_FOLLOWS)
        buffer_printf(text, " // Not measured: from %s.", value->kin);
    else if (value->origin == ORIGIN_PLACEHOLDER)
        buffer_append_text(text, " // Not measured: a placeholder.");
    else if (value->origin == ORIGIN_CATCH_ALL)
        buffer_append_text(text, " // Not measured: those that were have an InstRW.");
    buffer_append_byte(text, '\n');
}

static void append_single(struct buffer *text, const struct defaults *defaults, struct units *units,
                          const struct sched_write *write)
{
    const struct default_write *value = defaults_write(defaults, write);
    if (value->origin == ORIGIN_UNSUPPORTED) {
        buffer_printf(text, "defm : X86WriteResUnsupported<%s", write->name);
    } else {
        buffer_append_text(text, "defm : X86WriteRes");
        append_arguments(text, units, write->name, &value->cost);
    }
    end_statement(text, value);
}

/* False, with nothing written, unless the folded write is the plain one and a load. */
static bool append_pair(struct buffer *text, const struct defaults *defaults, struct units *units,
                        const struct sched_write *write)
{
    const struct default_write *plain = defaults_write(defaults, write);
    const struct default_write *folded = defaults_write(defaults, write->folded);
    if (plain->origin != folded->origin || plain->lacks_ports != folded->lacks_ports)
        return false;
    if (plain->origin == ORIGIN_UNSUPPORTED) {
        buffer_printf(text, "defm : X86WriteResPairUnsupported<%s>;\n", write->name);
        return true;
    }
    struct cost load = folded->cost;
    struct cost sum = plain->cost;
    cost_add(&load, &plain->cost, -1);
    cost_add(&sum, &load, 1);
    bool is_sum = cost_has_same_holds(&sum, &folded->cost) && load.uops >= 0 &&
                  sum.hold_count == plain->cost.hold_count + load.hold_count &&
                  folded->cost.latency >= plain->cost.latency;
    for (size_t i = 0; i < load.hold_count; i++)
        is_sum &= load.holds[i].cycles == 1 && (load.holds[i].ports & units->machine->load_ports);
    if (!is_sum)
        return false;
    buffer_printf(text, "defm : %sWriteResPair", units->prefix);
    append_arguments(text, units, write->name, &plain->cost);
    buffer_append_text(text, ", ");
    units_append_resources(units, text, &load);
    buffer_printf(text, ", %d", folded->cost.latency - plain->cost.latency);
    if (load.uops > 0)
        buffer_printf(text, ", %d", load.uops);
    end_statement(text, plain);
    return true;
}

static bool is_folded(const struct schedule *schedule, const struct sched_write *write)
{
    ARRAY_EACH(other, &schedule->writes)
        if (other->folded == write)
            return true;
    return false;
}

void classes_append_writes(struct buffer *text, const struct defaults *defaults,
                           struct units *units)
{
    int line = 0;
    ARRAY_EACH(write, &defaults->schedule->writes) {
        if (!write_needs_figures(write) || is_folded(defaults->schedule, write))
            continue;
        if (write->declared.line >= line + LINES_IN_A_BREAK)
            buffer_append_byte(text, '\n');
        line = write->declared.line;
        if (write->folded && append_pair(text, defaults, units, write))
            continue;
        append_single(text, defaults, units, write);
        if (write->folded)
            append_single(text, defaults, units, write->folded);
    }
}
