#include "solver/ports/layout.h"

#include "support/text.h"

#include <math.h>
#include <string.h>

enum {
    PASSES = 4,
    LARGEST_POOL = 16,
};

/* Ports are bits, and those from the model's `port_count` up have no name yet. */
struct layout {
    struct port_model *model;
    uint64_t ports[MODEL_MAX_BLOCKERS];
    bool shares_vector_ports; /* with the integer units */
};

static bool is_leader(const struct port_model *model, size_t blocker)
{
    return model->blockers[blocker].is_usable && model->blockers[blocker].leader == blocker;
}

/* Moves between the register files compete with both sides, but they are few. */
static bool finds_shared_ports(const struct port_model *model)
{
    unsigned pairs = 0;
    unsigned competing = 0;
    for (size_t i = 0; i < model->blocker_count; i++) {
        for (size_t j = 0; j < model->blocker_count; j++) {
            const struct blocker *integer = &model->blockers[i];
            const struct blocker *vector = &model->blockers[j];
            if (integer->kind != KIND_INTEGER || vector->kind != KIND_VECTOR ||
                isnan(model->slowdown[i][j]) ||
                (blocker_size(integer) + blocker_size(vector)) * model->slot_cycles > 1.05)
                continue;
            pairs++;
            competing += model->slowdown[i][j] > 1.2;
        }
    }
    return competing > 0.3 * pairs;
}

static enum blocker_kind domain_of(const struct layout *layout, size_t blocker)
{
    enum blocker_kind kind = layout->model->blockers[blocker].kind;
    return kind == KIND_BRANCH || (kind == KIND_VECTOR && layout->shares_vector_ports)
               ? KIND_INTEGER
               : kind;
}

/* The squared error of saying that the two blockers have `shared` ports in common. */
static double overlap_error(const struct layout *layout, size_t left, size_t right, unsigned shared)
{
    const struct port_model *model = layout->model;
    const struct blocker *pair[] = {&model->blockers[left], &model->blockers[right]};
    double slowdown = model->slowdown[left][right];
    /* While 512-bit uops are in flight, a core may close a port to narrower ones. */
    bool mixes_widths = pair[0]->vector_bits + pair[1]->vector_bits == 128 + 512 &&
                        blocker_size(pair[pair[0]->vector_bits == 512]) > 1;
    if (isnan(slowdown) || (mixes_widths && layout->shares_vector_ports))
        return 0;
    double total = blocker_size(pair[0]) + blocker_size(pair[1]);
    double measured =
        fmin(total - total / slowdown, fmin(blocker_size(pair[0]), blocker_size(pair[1])));
    double error = shared - fmax(measured, 0);
    /* A mix that the front end holds back shows only that they share no more than that. */
    bool is_upper_bound = slowdown < 1.1 * total * model->slot_cycles;
    return is_upper_bound && error < 0 ? 0 : error * error;
}

static bool mixes_units(const struct port_model *model, uint64_t ports)
{
    const char *unit = NULL;
    for (size_t port = 0; port < model->port_count; port++) {
        if (!(ports >> port & 1))
            continue;
        if (unit && !text_equal(unit, model->ports[port].unit))
            return true;
        unit = model->ports[port].unit;
    }
    return false;
}

/* Where measurements do not decide, fewer ports and fewer sets are the likelier story. */
static double cost_of(const struct layout *layout, size_t blocker, uint64_t old_ports)
{
    unsigned new_ports = blocker_size(&layout->model->blockers[blocker]) - ports_count(old_ports);
    double cost = 0.04 * new_ports;
    bool is_known_set = false;
    for (size_t other = 0; other < layout->model->blocker_count; other++) {
        if (other == blocker || !layout->ports[other] ||
            domain_of(layout, other) != domain_of(layout, blocker))
            continue;
        cost +=
            overlap_error(layout, blocker, other, ports_count(old_ports & layout->ports[other]));
        is_known_set |= new_ports == 0 && old_ports == layout->ports[other];
    }
    return cost + (is_known_set ? 0 : 0.3);
}

static void place(struct layout *layout, size_t blocker)
{
    const struct port_model *model = layout->model;
    unsigned size = blocker_size(&model->blockers[blocker]);
    uint64_t pool = 0;
    uint64_t taken = (1ULL << model->port_count) - 1;
    layout->ports[blocker] = 0;
    for (size_t other = 0; other < model->blocker_count; other++) {
        taken |= layout->ports[other];
        if (domain_of(layout, other) == domain_of(layout, blocker) &&
            ports_count(pool | layout->ports[other]) <= LARGEST_POOL)
            pool |= layout->ports[other];
    }
    uint64_t best = 0;
    double least = cost_of(layout, blocker, 0);
    for (uint64_t choice = -pool & pool; choice; choice = (choice - pool) & pool) {
        if (ports_count(choice) > size || mixes_units(model, choice))
            continue;
        double cost = cost_of(layout, blocker, choice);
        if (cost < least - 1e-9) {
            least = cost;
            best = choice;
        }
    }
    while (ports_count(best) < size && ~taken) {
        uint64_t fresh = ~taken & (taken + 1);
        best |= fresh;
        taken |= fresh;
    }
    layout->ports[blocker] = best;
}

/* A 512-bit form that takes its narrow twin's whole time, and makes it wait as long, holds the same
 * ports for two cycles. Its rate would make it look like a set of half the size. */
static size_t find_twin(const struct port_model *model, size_t wide)
{
    const struct blocker *blocker = &model->blockers[wide];
    size_t mnemonic_length = strcspn(blocker->form, " ") + 1;
    for (size_t i = 0; blocker->vector_bits == 512 && i < model->blocker_count; i++) {
        const struct blocker *twin = &model->blockers[i];
        if (twin->is_usable && twin->vector_bits == 128 && twin->kind == blocker->kind &&
            strncmp(twin->form, blocker->form, mnemonic_length) == 0 &&
            fabs(model->slowdown[wide][i] - 2) < 0.2 && blocker->cycles > 1.3 * twin->cycles)
            return twin->leader;
    }
    return SIZE_MAX;
}

static const char *unit_for(const struct layout *layout, size_t blocker)
{
    static const char *const neutral[KIND_COUNT] = {
        [KIND_INTEGER] = "INT", [KIND_VECTOR] = "VEC", [KIND_LOAD] = "LD", [KIND_STORE] = "ST"};
    const struct port_model *model = layout->model;
    for (size_t port = 0; port < model->port_count; port++)
        if (layout->ports[blocker] >> port & 1)
            return model->ports[port].unit;
    enum blocker_kind domain = domain_of(layout, blocker);
    return domain == KIND_INTEGER && layout->shares_vector_ports ? "EX" : neutral[domain];
}

static uint64_t swap_bits(uint64_t bits, size_t first, size_t second)
{
    uint64_t differs = (bits >> first ^ bits >> second) & 1;
    return bits ^ (differs << first | differs << second);
}

/* Turns the blocker's unnamed bits into ports of the model, in every set that has them. */
static void name_ports(struct layout *layout, size_t blocker)
{
    struct port_model *model = layout->model;
    const char *digit = "0123456789ABCDEF";
    while (*digit && layout->ports[blocker] >> model->port_count) {
        size_t next = model->port_count;
        size_t bit = next + (size_t)__builtin_ctzll(layout->ports[blocker] >> next);
        char unit[sizeof model->ports[0].unit];
        text_copy(unit, sizeof unit, unit_for(layout, blocker));
        if (port_model_add_port(model, unit, *digit++) == next)
            for (size_t i = 0; i < model->blocker_count; i++)
                layout->ports[i] = swap_bits(layout->ports[i], bit, next);
    }
}

/* Large sets first, since they say how many ports there are for the small ones to choose from. */
static size_t list_unplaced(const struct port_model *model, size_t *order)
{
    size_t count = 0;
    for (unsigned size = LARGEST_POOL; size > 0; size--)
        for (size_t i = 0; i < model->blocker_count; i++)
            if (is_leader(model, i) && model->blockers[i].set_count == 0 &&
                blocker_size(&model->blockers[i]) == size && find_twin(model, i) == SIZE_MAX)
                order[count++] = i;
    return count;
}

void layout_place(struct port_model *model)
{
    struct layout layout = {.model = model, .shares_vector_ports = finds_shared_ports(model)};
    for (size_t i = 0; i < model->blocker_count; i++) {
        /* One that is slower than its ports would mislead about the others. */
        uint64_t ports = blocker_ports(model, i);
        if (is_leader(model, i) && ports_count(ports) == blocker_size(&model->blockers[i]))
            layout.ports[i] = ports;
    }
    size_t order[MODEL_MAX_BLOCKERS];
    size_t count = list_unplaced(model, order);
    for (size_t step = 0; step < PASSES * count; step++)
        place(&layout, order[step % count]);
    for (size_t i = 0; i < count; i++) {
        struct blocker *blocker = &model->blockers[order[i]];
        name_ports(&layout, order[i]);
        bool is_named = !(layout.ports[order[i]] >> model->port_count);
        blocker->sets[0] = is_named ? port_model_add_set(model, layout.ports[order[i]]) : SIZE_MAX;
        blocker->set_count = blocker->sets[0] != SIZE_MAX;
    }
    for (size_t i = 0; i < model->blocker_count; i++) {
        size_t twin = find_twin(model, i);
        if (is_leader(model, i) && model->blockers[i].set_count == 0 && twin != SIZE_MAX) {
            memcpy(model->blockers[i].sets, model->blockers[twin].sets,
                   sizeof model->blockers[i].sets);
            model->blockers[i].set_count = model->blockers[twin].set_count;
        }
    }
}
