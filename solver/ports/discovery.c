#include "solver/ports/discovery.h"

#include "solver/ports/layout.h"
#include "solver/ports/names.h"
#include "support/statistics.h"

#include <math.h>
#include <string.h>

/* Most candidates take one slot, so the middle one shows what that adds to a run of no-ops. It is
 * the time of two no-ops on a core that dispatches them in pairs. */
static void find_width(struct port_model *model)
{
    double readings[MODEL_MAX_BLOCKERS];
    size_t count = 0;
    for (size_t i = 0; i < model->blocker_count; i++)
        if (model->blockers[i].slot_cycles > 0)
            readings[count++] = model->blockers[i].slot_cycles;
    if (count == 0)
        return;
    double no_op = model->blockers[MODEL_FILLER].cycles;
    model->one_slot_cycles = statistics_quantile(readings, count, 0.5);
    model->slot_cycles = model->one_slot_cycles > 1.65 * no_op ? 2 * no_op : no_op;
}

/* How far its rate is from that of a whole number of ports, which 512 bits may take twice. */
static double misfit(const struct blocker *blocker)
{
    double rate = (blocker->vector_bits == 512 ? 2 : 1) / blocker->cycles;
    return fabs(rate / fmax(1, round(rate)) - 1);
}

void discovery_screen(struct port_model *model, const char *uarch)
{
    const double named_tolerance = 0.15;
    const double unnamed_tolerance = 0.05;
    find_width(model);
    for (size_t i = 0; i < model->blocker_count; i++) {
        struct blocker *blocker = &model->blockers[i];
        blocker->is_usable =
            blocker->kind != KIND_FILLER && misfit(blocker) <= named_tolerance &&
            (blocker_is_memory(blocker) || port_model_slots(model, blocker->slot_cycles) < 1.6);
    }
    names_apply(model, uarch);
    /* Without a name, only a blocker's own rate gives the size of its set. */
    for (size_t i = 0; i < model->blocker_count; i++) {
        struct blocker *blocker = &model->blockers[i];
        if (blocker->set_count == 0 && misfit(blocker) > unnamed_tolerance)
            blocker->is_usable = false;
    }
}

/* Two blockers cannot together run on fewer ports than the larger has alone. */
static unsigned count_contradictions(const struct port_model *model, size_t suspect)
{
    const struct blocker *blocker = &model->blockers[suspect];
    unsigned count = 0;
    for (size_t i = 0; i < model->blocker_count; i++) {
        const struct blocker *other = &model->blockers[i];
        if (!other->is_usable || other->kind != blocker->kind ||
            other->vector_bits != blocker->vector_bits)
            continue;
        double together =
            (blocker_size(blocker) + blocker_size(other)) / model->slowdown[suspect][i];
        count += together < 0.7 * fmax(blocker_size(blocker), blocker_size(other));
    }
    return count;
}

/* The only anchor of a name is not. */
static bool is_dispensable(const struct port_model *model, size_t blocker)
{
    uint64_t ports = blocker_ports(model, blocker);
    for (size_t i = 0; ports && i < model->blocker_count; i++)
        if (i != blocker && model->blockers[i].kind == model->blockers[blocker].kind &&
            model->blockers[i].vector_bits == model->blockers[blocker].vector_bits &&
            blocker_ports(model, i) == ports)
            return true;
    return !ports;
}

/* Such a form has a second uop, or disturbs others in some way that is not a port's. */
static void drop_contradictory(struct port_model *model)
{
    for (;;) {
        struct blocker *worst = NULL;
        unsigned most = 0;
        for (size_t i = 0; i < model->blocker_count; i++) {
            struct blocker *blocker = &model->blockers[i];
            unsigned count =
                blocker->is_usable && is_dispensable(model, i) ? count_contradictions(model, i) : 0;
            if (count > 0 && count >= most) {
                most = count;
                worst = blocker;
            }
        }
        if (!worst)
            return;
        worst->is_usable = false;
        worst->set_count = 0;
    }
}

/* Competing with each other is not enough: a scheduler that picks ports without regard to their
 * load makes sets that only overlap look the same. They differ in whom else they compete with. */
static bool compete_alike(const struct port_model *model, size_t left, size_t right)
{
    const struct blocker *pair[] = {&model->blockers[left], &model->blockers[right]};
    if (pair[0]->kind != pair[1]->kind || pair[0]->vector_bits != pair[1]->vector_bits ||
        blocker_size(pair[0]) != blocker_size(pair[1]) || !(model->slowdown[left][right] > 1.8))
        return false;
    if (pair[0]->set_count > 0 && pair[1]->set_count > 0 && pair[0]->sets[0] != pair[1]->sets[0])
        return false;
    unsigned differences = 0;
    for (size_t other = 0; other < model->blocker_count; other++)
        differences += model->blockers[other].is_usable &&
                       model->blockers[other].kind == pair[0]->kind &&
                       fabs(model->slowdown[left][other] - model->slowdown[right][other]) > 0.25;
    return differences == 0;
}

static void share_sets(struct blocker *to, const struct blocker *from)
{
    if (to->set_count > 0)
        return;
    memcpy(to->sets, from->sets, sizeof to->sets);
    to->set_count = from->set_count;
}

void discovery_find_sets(struct port_model *model)
{
    struct blocker *blockers = model->blockers;
    drop_contradictory(model);
    for (size_t i = 0; i < model->blocker_count; i++) {
        for (size_t earlier = 0; blockers[i].is_usable && earlier < i; earlier++) {
            if (blockers[i].leader == i && blockers[earlier].is_usable &&
                blockers[earlier].leader == earlier && compete_alike(model, earlier, i)) {
                blockers[i].leader = earlier;
                share_sets(&blockers[earlier], &blockers[i]);
            }
        }
    }
    layout_place(model);
    for (size_t i = 0; i < model->blocker_count; i++)
        share_sets(&blockers[i], &blockers[blockers[i].leader]);
    /* A form may use only the ports that two sets share, though no blocker does. */
    for (size_t i = 0, count = model->set_count; i < count; i++)
        for (size_t j = 0; j < i; j++)
            if (model->sets[i].ports & model->sets[j].ports)
                port_model_add_set(model, model->sets[i].ports & model->sets[j].ports);
    port_model_name_sets(model);
}
