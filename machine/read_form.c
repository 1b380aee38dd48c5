#include "machine/read_form.h"

#include "support/text.h"

#include <math.h>

enum port_column {
    NAME,
    FORM_ID,
    BLOCKER_ID,
    SLOTS,
    THROUGHPUT,
    IS_MICROCODED,
    SET,
    SET_CYCLES,
    SET_UOPS,
    SET_BLOCKER,
    SET_KIND,
    HAS_PORTS,
    ARE_PORTS_SETTLED,
};

struct machine_form *new_form(const char *name)
{
    struct machine_form *form = memory_allocate(1, sizeof *form);
    form->name = text_duplicate(name);
    form->slots = form->throughput = NAN;
    TABLE_EACH(throughput, form->throughputs)
        *throughput = NAN;
    return form;
}

/* A sweep of format 1 does not say which blocker a uop is like. */
static enum uop_kind kind_of(const struct machine *machine, uint64_t ports, const char *blocker)
{
    if (blocker ? text_equal(blocker, "load") : !(ports & ~machine->load_ports))
        return UOP_LOAD;
    if (blocker ? text_equal(blocker, "store") : ports & machine->store_ports)
        return UOP_STORE;
    return UOP_COMPUTE;
}

void read_port_row(const struct machine *machine, struct machine_form *form,
                   const struct query *row)
{
    if (form->demand_count == 0) {
        form->id = query_integer(row, FORM_ID);
        form->blocker_id = query_integer(row, BLOCKER_ID);
        form->slots = query_real(row, SLOTS);
        form->throughput = fmax(form->throughput, query_real(row, THROUGHPUT));
        form->is_microcoded = query_integer(row, IS_MICROCODED);
        form->has_ports = query_integer(row, HAS_PORTS);
        form->are_ports_settled = query_integer(row, ARE_PORTS_SETTLED);
    }
    const char *set = form->has_ports ? query_text(row, SET) : NULL;
    uint64_t ports = set ? port_table_find_set(&machine->ports, set) : 0;
    if (set && (!ports || form->demand_count == FORM_MAX_DEMANDS))
        form->has_ports = false;
    if (ports && form->has_ports) {
        size_t at = form->demand_count++;
        form->demands[at] = (struct port_demand){ports, query_real(row, SET_CYCLES)};
        form->demand_uops[at] = (unsigned)query_integer(row, SET_UOPS);
        form->demand_kinds[at] = kind_of(machine, ports, query_text(row, SET_KIND));
        form->demand_blockers[at] = query_integer(row, SET_BLOCKER);
        form->loads |= form->demand_kinds[at] == UOP_LOAD;
        form->stores |= form->demand_kinds[at] == UOP_STORE;
    }
    form->port_cycles = fmax(bound_cycles(form->demands, form->demand_count, NULL),
                             form->slots * machine->slot_cycles);
}

static void read_throughputs(struct database *database, struct machine_form *form, int64_t id)
{
    enum {
        DATA,
        CYCLES,
        IS_GOOD
    };
    for (struct query *rows = database_query(database, "machine/throughputs", VALUES(id));
         query_next(rows);) {
        enum data_class data = data_class_named(query_text(rows, DATA));
        if (data < DATA_CLASS_COUNT)
            form->throughputs[data] = query_real(rows, CYCLES);
        form->is_throughput_settled |= data == DATA_ORDINARY && query_integer(rows, IS_GOOD);
    }
    form->throughput = form->throughputs[DATA_ORDINARY];
}

static void read_latencies(struct database *database, struct machine_form *form, int64_t id)
{
    enum {
        SOURCE,
        DESTINATION,
        DATA,
        CYCLES,
        IS_INDEPENDENT,
        IS_BOUND,
        IS_ELIMINATED,
        IS_GOOD
    };
    for (struct query *rows = database_query(database, "machine/latencies", VALUES(id));
         query_next(rows);) {
        struct form_latency row = {.source = end_name_of(query_text(rows, SOURCE)),
                                   .destination = end_name_of(query_text(rows, DESTINATION)),
                                   .data = data_class_named(query_text(rows, DATA)),
                                   .cycles = query_real(rows, CYCLES),
                                   .is_independent = query_integer(rows, IS_INDEPENDENT),
                                   .is_upper_bound = query_integer(rows, IS_BOUND),
                                   .is_eliminated = query_integer(rows, IS_ELIMINATED),
                                   .is_settled = query_integer(rows, IS_GOOD)};
        if (row.data == DATA_CLASS_COUNT)
            continue;
        *ARRAY_PUSH(&form->latencies) = row;
        form->is_idiom |= row.data == DATA_SAME_REGISTER && row.cycles < 0.5;
        form->is_eliminated |= row.data == DATA_ORDINARY && row.is_eliminated &&
                               form->demand_count == 0 && !form->is_microcoded;
    }
    /* A move to its own source takes no time either, but passes the value on. */
    form->is_idiom &= !form->is_eliminated;
    form->idiom_needs_ports =
        form->is_idiom && database_integer(database, "machine/idiom_needs_ports", VALUES(id));
}

enum figure {
    FOR_THROUGHPUT,
    FOR_PORTS,
    FOR_LATENCIES,
    FIGURES,
};

/* Gives the row of `forms` that speaks for each figure, or leaves 0. */
static void choose_sources(const struct machine *machine, const char *name, int64_t ids[FIGURES])
{
    enum {
        ID,
        FIRST_RANK,
        RECENCY = FIRST_RANK + FIGURES
    };
    double ranks[FIGURES] = {-1, -1, -1};
    double recencies[FIGURES] = {0};
    struct query *rows =
        database_query(machine->database, "machine/sources", VALUES(machine->run_id, name));
    while (query_next(rows)) {
        for (int i = 0; i < FIGURES; i++) {
            double rank = query_real(rows, FIRST_RANK + i);
            if (rank > ranks[i] || (rank == ranks[i] && query_real(rows, RECENCY) > recencies[i])) {
                ids[i] = query_integer(rows, ID);
                ranks[i] = rank;
                recencies[i] = query_real(rows, RECENCY);
            }
        }
    }
}

static struct machine_form *read_figures(const struct machine *machine, const char *name)
{
    enum {
        ENCODING,
        IS_TRAPPED
    };
    struct database *database = machine->database;
    int64_t ids[FIGURES] = {0};
    choose_sources(machine, name, ids);
    if (!ids[FOR_THROUGHPUT] && !ids[FOR_PORTS] && !ids[FOR_LATENCIES])
        return NULL;
    struct machine_form *form = new_form(name);
    read_throughputs(database, form, ids[FOR_THROUGHPUT]);
    for (struct query *rows = database_query(database, "machine/ports", VALUES(ids[FOR_PORTS]));
         query_next(rows);)
        read_port_row(machine, form, rows);
    if (!form->has_ports)
        form->demand_count = 0;
    if (!form->id)
        form->id = ids[FOR_THROUGHPUT] ? ids[FOR_THROUGHPUT] : ids[FOR_LATENCIES];
    for (struct query *rows = database_query(database, "machine/traits", VALUES(form->id));
         query_next(rows);) {
        text_copy(form->encoding, sizeof form->encoding, query_text_or(rows, ENCODING, ""));
        form->is_trapped = query_integer(rows, IS_TRAPPED);
    }
    read_latencies(database, form, ids[FOR_LATENCIES]);
    if (form->latencies.count > 0 || !isnan(form->throughput) || form->has_ports)
        return form;
    free(form->name);
    free(form);
    return NULL;
}

/* One query stays open meanwhile, so that the others need not each lock the file. */
struct machine_form *read_form(const struct machine *machine, const char *name)
{
    struct query *holder =
        database_query(machine->database, "machine/cpu", VALUES(machine->run_id));
    if (!query_next(holder))
        return NULL;
    struct machine_form *form = read_figures(machine, name);
    query_end(holder);
    return form;
}
