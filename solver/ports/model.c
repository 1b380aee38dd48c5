#include "solver/ports/model.h"

#include "support/text.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static const char digits[] = "0123456789ABCDEF";

struct port_model *port_model_new(void)
{
    struct port_model *model = memory_allocate(1, sizeof *model);
    model->slot_cycles = NAN;
    for (size_t i = 0; i < MODEL_MAX_BLOCKERS; i++)
        for (size_t j = 0; j < MODEL_MAX_BLOCKERS; j++)
            model->slowdown[i][j] = model->signature[i][j] = NAN;
    return model;
}

struct blocker *port_model_add_blocker(struct port_model *model, const char *form, const char *kind,
                                       unsigned vector_bits)
{
    static const char *const kinds[KIND_COUNT] = {"filler", "integer", "branch",
                                                  "vector", "load",    "store"};
    assert(model->blocker_count < MODEL_MAX_BLOCKERS);
    struct blocker *blocker = &model->blockers[model->blocker_count];
    *blocker = (struct blocker){.vector_bits = vector_bits,
                                .cycles = NAN,
                                .slot_cycles = NAN,
                                .leader = model->blocker_count++};
    text_copy(blocker->form, sizeof blocker->form, form);
    TABLE_EACH(name, kinds)
        if (text_equal(*name, kind))
            blocker->kind = (enum blocker_kind)(name - kinds);
    return blocker;
}

static size_t find_port(const struct port_model *model, const char *unit, char digit)
{
    for (size_t i = 0; i < model->port_count; i++)
        if (model->ports[i].digit == digit && text_equal(model->ports[i].unit, unit))
            return i;
    return SIZE_MAX;
}

size_t port_model_add_port(struct port_model *model, const char *unit, char digit)
{
    size_t known = find_port(model, unit, digit);
    if (known != SIZE_MAX || model->port_count == MODEL_MAX_PORTS)
        return known;
    struct port *port = &model->ports[model->port_count];
    text_copy(port->unit, sizeof port->unit, unit);
    port->digit = digit;
    return model->port_count++;
}

size_t port_model_add_set(struct port_model *model, uint64_t ports)
{
    for (size_t i = 0; i < model->set_count; i++)
        if (model->sets[i].ports == ports)
            return i;
    if (model->set_count == MODEL_MAX_SETS)
        return SIZE_MAX;
    model->sets[model->set_count].ports = ports;
    return model->set_count++;
}

uint64_t port_model_parse(struct port_model *model, const char *name, bool adds)
{
    char unit[sizeof model->ports[0].unit];
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz");
    length = length ? length : strcspn(name, "0123456789");
    if (length == 0 || length >= sizeof unit || name[length + strspn(name + length, digits)])
        return 0;
    text_copy(unit, length + 1, name);
    uint64_t ports = 0;
    for (const char *digit = name + length; *digit; digit++) {
        size_t port =
            adds ? port_model_add_port(model, unit, *digit) : find_port(model, unit, *digit);
        if (port == SIZE_MAX)
            return 0;
        ports |= 1ULL << port;
    }
    return ports;
}

double port_model_slots(const struct port_model *model, double cycles)
{
    return 1 + (cycles - model->one_slot_cycles) / model->slot_cycles;
}

void port_model_name_sets(struct port_model *model)
{
    for (struct port_set *set = model->sets; set < model->sets + model->set_count; set++) {
        char *end = stpcpy(set->name, model->ports[__builtin_ctzll(set->ports)].unit);
        for (const char *digit = digits; *digit; digit++)
            for (size_t port = 0; port < model->port_count; port++)
                if (set->ports >> port & 1 && model->ports[port].digit == *digit &&
                    end < set->name + sizeof set->name - 1)
                    *end++ = *digit;
        *end = '\0';
    }
}

unsigned blocker_size(const struct blocker *blocker)
{
    return (unsigned)fmax(1, round(1 / blocker->cycles));
}

uint64_t blocker_ports(const struct port_model *model, size_t blocker)
{
    const struct blocker *described = &model->blockers[blocker];
    return described->set_count > 0 ? model->sets[described->sets[0]].ports : 0;
}

bool blocker_is_memory(const struct blocker *blocker)
{
    return blocker->kind == KIND_LOAD || blocker->kind == KIND_STORE;
}

unsigned ports_count(uint64_t ports)
{
    return (unsigned)__builtin_popcountll(ports);
}
