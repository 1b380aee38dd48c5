#include "machine/machine.h"

#include "machine/read_form.h"
#include "schema/query.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

enum {
    NO_SUCH_FORM = UINT32_MAX,
};

const char *const friction_names[FRICTION_COUNT] = {
    "dispatch", "blind loads", "blind uops", "store", "several slots", "surplus", "scatter"};

static struct bytes key_of(const char *name)
{
    return (struct bytes){(const uint8_t *)name, strlen(name)};
}

void machine_list_runs(struct database *database, machine_runs *runs)
{
    for (struct query *rows = database_query(database, "machine/runs", NO_VALUES);
         query_next(rows);)
        *ARRAY_PUSH(runs) = query_integer(rows, 0);
}

static void read_ports(struct machine *machine)
{
    enum {
        SET,
        IS_FOR_LOADS,
        IS_FOR_STORES
    };
    struct query *rows = database_query(machine->database, "machine/sets", VALUES(machine->run_id));
    while (query_next(rows)) {
        uint64_t ports = port_table_add_set(&machine->ports, query_text(rows, SET));
        machine->load_ports |= query_integer(rows, IS_FOR_LOADS) ? ports : 0;
        machine->store_ports |= query_integer(rows, IS_FOR_STORES) ? ports : 0;
    }
}

static void read_facts(struct machine *machine)
{
    enum {
        NAME,
        VALUE
    };
    struct query *rows =
        database_query(machine->database, "machine/facts", VALUES(machine->run_id));
    while (query_next(rows)) {
        struct bytes key = key_of(query_text(rows, NAME));
        if (lookup_find(&machine->fact_names, key))
            continue;
        lookup_add(&machine->fact_names, key, (uint32_t)machine->fact_values.count);
        *ARRAY_PUSH(&machine->fact_values) = query_real(rows, VALUE);
    }
    for (int i = 0; i < FACT_COUNT; i++)
        machine->facts[i] = machine_fact(machine, fact_names[i]);
}

static void read_curve(const struct machine *machine, const char *name,
                       struct measured_curve *curve)
{
    enum {
        X,
        CYCLES
    };
    struct query *rows = database_query(machine->database, "machine/curve",
                                        VALUES(machine->run_id, name, CURVE_MAX_POINTS));
    for (; query_next(rows); curve->count++) {
        curve->x[curve->count] = query_real(rows, X);
        curve->cycles[curve->count] = query_real(rows, CYCLES);
    }
}

void machine_open(struct machine *machine, struct database *database, int64_t run_id)
{
    *machine = (struct machine){.database = database,
                                .run_id = run_id,
                                .slot_cycles =
                                    database_real(database, "machine/slot_cycles", VALUES(run_id))};
    for (struct query *row = database_query(database, "machine/cpu", VALUES(run_id));
         query_next(row);) {
        enum {
            UARCH,
            LABEL
        };
        text_copy(machine->uarch, sizeof machine->uarch, query_text(row, UARCH));
        text_copy(machine->cpu_label, sizeof machine->cpu_label, query_text(row, LABEL));
    }
    read_ports(machine);
    read_facts(machine);
    for (int i = 0; i < CURVE_COUNT; i++)
        read_curve(machine, curve_names[i], &machine->curves[i]);
    for (int i = FIRST_FACT_OF_A_RISE; i < FACT_COUNT; i++) {
        struct measured_curve curve = {.count = 0};
        read_curve(machine, fact_names[i], &curve);
        machine->facts[i] = curve.count == 2 ? fmax(0, curve.cycles[1] - curve.cycles[0]) : NAN;
    }
    if (isnan(machine->slot_cycles))
        machine->slot_cycles = 1 / machine->facts[FACT_DISPATCH_WIDTH];
    machine->load_latency = machine->facts[FACT_L1_LATENCY];
    for (int i = 0; i < FRICTION_COUNT; i++)
        machine->frictions[i] =
            fmax(0, database_real(database, "machine/friction", VALUES(run_id, friction_names[i])));
}

static struct machine_form *add_form(struct machine *machine, const char *name,
                                     struct machine_form *form)
{
    lookup_add(&machine->names, key_of(name),
               form ? (uint32_t)machine->forms.count : (uint32_t)NO_SUCH_FORM);
    if (form)
        *ARRAY_PUSH(&machine->forms) = form;
    return form;
}

const struct machine_form *machine_find(struct machine *machine, const char *name)
{
    const uint32_t *index = lookup_find(&machine->names, key_of(name));
    if (index)
        return *index == NO_SUCH_FORM ? NULL : machine->forms.items[*index];
    return machine->database ? add_form(machine, name, read_form(machine, name)) : NULL;
}

void machine_read_all(struct machine *machine)
{
    struct query *rows =
        database_query(machine->database, "machine/names", VALUES(machine->run_id));
    while (query_next(rows))
        machine_find(machine, query_text(rows, 0));
}

void machine_load_checked(struct machine *machine, struct database *database, int64_t run_id)
{
    machine_open(machine, database, run_id);
    machine->database = NULL;
    machine->slot_cycles = database_real(database, "machine/slot_cycles", VALUES(run_id));
    struct query *rows = database_query(database, "machine/checked_forms", VALUES(run_id));
    while (query_next(rows)) {
        enum {
            NAME
        };
        const char *name = query_text(rows, NAME);
        const uint32_t *index = lookup_find(&machine->names, key_of(name));
        struct machine_form *form =
            index ? machine->forms.items[*index] : add_form(machine, name, new_form(name));
        read_port_row(machine, form, rows);
    }
}

double machine_fact(const struct machine *machine, const char *name)
{
    const uint32_t *index = lookup_find(&machine->fact_names, key_of(name));
    return index ? machine->fact_values.items[*index] : NAN;
}

void machine_free(struct machine *machine)
{
    ARRAY_EACH(form, &machine->forms) {
        free((*form)->name);
        free((*form)->latencies.items);
        free(*form);
    }
    free(machine->forms.items);
    free(machine->fact_values.items);
    lookup_free(&machine->names);
    lookup_free(&machine->fact_names);
}
