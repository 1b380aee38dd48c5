#include "reports/tablegen/units.h"

#include "reports/tablegen/patterns.h"

#include <math.h>
#include <sys/param.h>

enum {
    MOST_RESOURCES = 63, /* llvm-mca gives each a bit */
    QUEUES = 2,
    MOST_NAMED_PORTS = 5,
};

static const struct port *first_port(const struct units *units, uint64_t ports)
{
    return &units->machine->ports.ports[__builtin_ctzll(ports)];
}

/* The bit of the port that has this number in the same unit, if it is among them. */
static uint64_t port_numbered(const struct units *units, uint64_t ports, unsigned number)
{
    for (; ports; ports &= ports - 1)
        if (first_port(units, ports)->number == number)
            return ports & -ports;
    return 0;
}

void units_append_brief(const struct units *units, struct buffer *text, const struct hold *hold)
{
    static const char *const limits[LIMIT_KINDS] = {NULL,       "IntDivider", "VecDivider",
                                                    "IntLimit", "VecLimit",   "Microcode"};
    if (hold->limit != NO_LIMIT) {
        bool has_sizes = hold->limit == INTEGER_LIMIT || hold->limit == VECTOR_LIMIT;
        buffer_printf(text, "%s%.0d", limits[hold->limit],
                      has_sizes && hold->units > 1 ? hold->units : 0);
        return;
    }
    const char *unit = first_port(units, hold->ports)->unit;
    if (text_equal(unit, "p") && hold->units > MOST_NAMED_PORTS &&
        hold->ports == port_table_unit_of(&units->machine->ports, hold->ports)) {
        buffer_append_text(text, "PortAny");
        return;
    }
    bool is_padded = units->pads_numbers && text_equal(unit, "p");
    bool needs_breaks = is_padded;
    for (unsigned number = 10; number < PORTS_IN_A_UNIT; number++)
        needs_breaks |= port_numbered(units, hold->ports, number) != 0;
    const char *before = text_equal(unit, "p") ? "Port" : unit;
    for (unsigned number = 0; number < PORTS_IN_A_UNIT; number++) {
        if (!port_numbered(units, hold->ports, number))
            continue;
        buffer_printf(text, "%s%0*u", before, is_padded ? 2 : 1, number);
        before = needs_breaks ? "_" : "";
    }
}

static void append_name(const struct units *units, struct buffer *text, const struct hold *hold)
{
    buffer_append_text(text, units->prefix);
    units_append_brief(units, text, hold);
}

static void use(struct units *units, const struct hold *hold)
{
    ARRAY_EACH(known, &units->used)
        if (hold_has_same_resource(known, hold))
            return;
    *ARRAY_PUSH(&units->used) = *hold;
}

void units_append_resources(struct units *units, struct buffer *text, const struct cost *cost)
{
    buffer_append_byte(text, '[');
    for (size_t i = 0; i < cost->hold_count; i++) {
        buffer_append_text(text, i > 0 ? ", " : "");
        append_name(units, text, &cost->holds[i]);
        use(units, &cost->holds[i]);
    }
    buffer_append_byte(text, ']');
}

void units_append_cost(struct units *units, struct buffer *text, const struct cost *cost)
{
    units_append_resources(units, text, cost);
    buffer_printf(text, ", %d, [", cost->latency);
    for (size_t i = 0; i < cost->hold_count; i++)
        buffer_printf(text, "%s%d", i > 0 ? ", " : "", cost->holds[i].cycles);
    buffer_printf(text, "], %d", cost->uops);
}

/* The scheduler that feeds a unit is the integer one if forms on general registers use its ports.
 * One that has no computing uops has none that was measured. */
static double scheduler_size(const struct units *units, const struct profiles *profiles,
                             uint64_t unit)
{
    size_t uses[2] = {0};
    size_t integer_forms = 0;
    for (size_t i = 0; i < profiles->schedule->opcodes.count; i++) {
        ARRAY_EACH(sample, &profiles->items[i].samples) {
            const struct machine_form *form = sample->form;
            uint64_t ports = 0;
            for (size_t j = 0; j < form->demand_count; j++)
                ports |= form->demand_kinds[j] == UOP_COMPUTE ? form->demands[j].ports : 0;
            ports &= ~(units->machine->load_ports | units->machine->store_ports);
            uses[sample->is_vector] += (ports & unit) != 0;
            integer_forms += ports && !sample->is_vector;
        }
    }
    if (2 * uses[false] > integer_forms)
        return machine_fact(units->machine, "integer_scheduler");
    return uses[true] > uses[false] ? machine_fact(units->machine, "vector_scheduler") : NAN;
}

static void append_set(const struct units *units, struct buffer *text, uint64_t ports,
                       double scheduler)
{
    struct hold set = hold_of_ports(ports, 1);
    text_list members = {0};
    for (unsigned number = 0; number < PORTS_IN_A_UNIT; number++) {
        struct hold port = hold_of_ports(port_numbered(units, ports, number), 1);
        struct buffer name = {0};
        if (!port.ports)
            continue;
        append_name(units, &name, &port);
        *ARRAY_PUSH(&members) = (char *)name.data;
    }
    buffer_append_text(text, "def ");
    append_name(units, text, &set);
    if (set.units == 1) {
        buffer_append_text(text, " : ProcResource<1>");
    } else {
        buffer_append_text(text, " : ProcResGroup<[");
        tablegen_append_wrapped(text, &members, 4);
        buffer_append_text(text, "]>");
    }
    if (isnan(scheduler))
        buffer_append_text(text, ";\n");
    else
        buffer_printf(text, " {\n  let BufferSize = %.0f; // Its scheduler.\n}\n", scheduler);
    text_list_free(&members);
}

static int compare_holds(const void *left, const void *right)
{
    const struct hold *first = left;
    const struct hold *second = right;
    if (first->limit != second->limit)
        return first->limit < second->limit ? -1 : 1;
    if (first->units != second->units)
        return first->units - second->units;
    return first->ports < second->ports ? -1 : first->ports > second->ports;
}

/* TableGen wants a group that holds any two that overlap, and the unit's is that one. */
static size_t append_unit(const struct units *units, struct buffer *text,
                          const struct profiles *profiles, uint64_t unit)
{
    size_t count = 1;
    buffer_append_byte(text, '\n');
    for (unsigned number = 0; number < PORTS_IN_A_UNIT; number++) {
        uint64_t port = port_numbered(units, unit, number);
        if (port && port != unit) {
            append_set(units, text, port, NAN);
            count++;
        }
    }
    ARRAY_EACH(hold, &units->used) {
        if ((hold->ports & unit) && hold->units > 1 && hold->ports != unit) {
            append_set(units, text, hold->ports, NAN);
            count++;
        }
    }
    append_set(units, text, unit, scheduler_size(units, profiles, unit));
    return count;
}

bool units_append_definitions(struct units *units, struct buffer *text,
                              const struct profiles *profiles, struct error *error)
{
    const struct port_table *table = &units->machine->ports;
    size_t count = QUEUES;
    uint64_t defined = 0;
    if (units->used.items)
        qsort(units->used.items, units->used.count, sizeof *units->used.items, compare_holds);
    for (size_t i = 0; i < table->count; i++) {
        uint64_t unit = port_table_unit_of(table, UINT64_C(1) << i);
        count += unit & defined ? 0 : append_unit(units, text, profiles, unit);
        defined |= unit;
    }
    const char *heading =
        "\n// What holds an instruction to fewer copies a cycle than its ports would allow.\n"
        "// A divider and the microcode have two units, to count half cycles. A limit is\n"
        "// any other cause; which instructions really share one was not measured.\n";
    ARRAY_EACH(hold, &units->used) {
        if (hold->limit == NO_LIMIT)
            continue;
        buffer_printf(text, "%sdef ", heading);
        append_name(units, text, hold);
        buffer_printf(text, " : ProcResource<%d>;\n", hold->units);
        heading = "";
        count++;
    }
    return count <= MOST_RESOURCES ||
           error_set(error,
                     "the sweep's ports and sets come to %zu resources, and llvm-mca takes %d; so "
                     "many are a sign of noise, so sweep again on a quieter machine",
                     count, MOST_RESOURCES);
}

void units_free(struct units *units)
{
    free(units->used.items);
}
