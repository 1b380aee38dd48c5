#include "planner/user/x86/rehearsal/branches.h"

#include <string.h>

enum {
    CONDITION_NO_OVERFLOW = 1,
    CONDITION_NO_PARITY = 11,
};

void branch_introduce(const struct rehearsal *rehearsal, struct scene *scene)
{
    const struct flow *flow = rehearsal->script.flow;
    const struct flow_loop *measured = rehearsal->script.loop;
    int32_t node = flow_node_at(flow, scene->cue.address);
    ARRAY_EACH(loop, &flow->loops) {
        const struct flow_loop *best = scene->branch.loop;
        if (node == FLOW_NOWHERE || !flow_is_exit(flow, loop, node) || (best && best == measured) ||
            (best && loop != measured && best->members.count < loop->members.count))
            continue;
        scene->branch.loop = loop;
        scene->branch.ends_all = measured ? loop == measured : !flow_is_nested(flow, loop);
        scene->branch.leaves_when_taken = !flow_loop_holds(loop, flow->nodes.items[node].target);
    }
}

void branch_forget(struct branch_record *record)
{
    *record = (struct branch_record){.condition = datum_of(0),
                                     .loop = record->loop,
                                     .ends_all = record->ends_all,
                                     .leaves_when_taken = record->leaves_when_taken,
                                     .first_leave = NEVER};
}

/* The bytes that we chose last for any load that the condition depends on. */
static struct pin find_sentinel(const struct rehearsal *rehearsal, const struct datum *condition)
{
    const struct comparison *comparison = &rehearsal->emulator.comparison;
    struct pin pin = {0};
    uint32_t most = 1;
    ORIGINS_EACH(origin, &condition->from, &rehearsal->casting.open)
    {
        if (origin >= ORIGIN_LOADS && rehearsal->scratch.nodes[origin] > most) {
            most = rehearsal->scratch.nodes[origin];
            pin = rehearsal->scratch.newest[origin];
        }
    }
    bool is_left = low_bytes(comparison->left, pin.bytes) == low_bytes(pin.bits, pin.bytes);
    bool is_self = comparison->left == comparison->right || condition->is_guess;
    pin.bits = is_self ? 0 : is_left ? comparison->right : comparison->left;
    return pin;
}

static void record_exit(struct rehearsal *rehearsal, struct scene *scene, bool wants_to_leave)
{
    struct branch_record *record = &scene->branch;
    const struct emulator *emulator = &rehearsal->emulator;
    uint64_t pass = scene->cue.executions;
    uint64_t moved = (uint64_t)emulator->comparison.difference - (uint64_t)record->first_difference;
    if (pass == 0)
        record->first_difference = emulator->comparison.difference;
    else if (pass == 1)
        record->slope = (int64_t)moved;
    record->is_irregular |=
        pass != rehearsal->passes || (pass > 1 && moved != pass * (uint64_t)record->slope);
    record->last_difference = emulator->comparison.difference;
    record->last_pass = rehearsal->passes;
    if (wants_to_leave && record->first_leave == NEVER) {
        record->first_leave = rehearsal->passes;
        if (scene->cue.address == rehearsal->last_exit)
            memcpy(rehearsal->leaving_gprs, emulator->registers.gprs,
                   sizeof rehearsal->leaving_gprs);
    }
    for (unsigned code = 0; code < COUNT_OF(record->holds); code++)
        record->holds[code] += emulator_holds(emulator, code);
    record->sentinel = find_sentinel(rehearsal, &record->condition);
}

static bool only_our_data_ends(const struct rehearsal *rehearsal, const struct flow_loop *loop)
{
    ARRAY_EACH(scene, &rehearsal->scenes)
        if (scene->branch.loop == loop && scene->cue.executions > 0 &&
            find_sentinel(rehearsal, &scene->branch.condition).bytes == 0)
            return false;
    return true;
}

/* Notes the links of lists and trees that the branch tests, and with `ends` makes them run out.
 * Returns whether there are any. */
static bool note_links(struct rehearsal *rehearsal, const struct branch_record *record, bool ends)
{
    struct casting *casting = &rehearsal->casting;
    bool has_links = false;
    ORIGINS_EACH(origin, &record->condition.from, &casting->open)
    {
        struct part *part = &casting->parts[origin];
        if (!record->tests_for_zero || part->role != ROLE_POINTER ||
            rehearsal->scratch.nodes[origin] < 2)
            continue;
        casting->has_changed |= ends && !part->runs_out;
        part->runs_out |= ends;
        has_links = part->is_link = true;
    }
    return has_links;
}

/* Returns whether to leave the loop, which a search that cannot be followed must do some time. */
static bool end_search(struct rehearsal *rehearsal, const struct scene *scene)
{
    struct scratch *scratch = &rehearsal->scratch;
    if (!only_our_data_ends(rehearsal, scene->branch.loop))
        return false;
    if (note_links(rehearsal, &scene->branch, true))
        return false;
    struct pin pin = find_sentinel(rehearsal, &scene->branch.condition);
    bool is_new = scratch->pin_count < MOST_PINS;
    for (size_t i = 0; i < scratch->pin_count; i++)
        is_new &= scratch->pins[i].address != pin.address;
    if (is_new) {
        scratch->pins[scratch->pin_count++] = pin;
        rehearsal->casting.has_changed = rehearsal->casting.needs_restart = true;
    }
    return scene->branch.condition.is_guess;
}

bool branch_decide(struct rehearsal *rehearsal, struct scene *scene, bool explores)
{
    struct branch_record *record = &scene->branch;
    const struct operation *operation = &scene->cue.operation;
    struct datum condition = emulator_condition(&rehearsal->emulator, operation);
    datum_depend(&record->condition, &condition);
    const struct comparison *comparison = &rehearsal->emulator.comparison;
    record->tests_for_zero = comparison->right == comparison->left || comparison->right == 0;
    bool goes_nowhere = operation->target == scene->cue.address + operation->size;
    if (record->ends_all || goes_nowhere)
        casting_assign_loads(&rehearsal->casting, &condition.from, ROLE_STEADY);
    bool is_taken = condition.bits;
    if (condition.is_guess) {
        rehearsal->has_guessed |= !record->loop && !goes_nowhere;
        is_taken = record->loop ? !record->leaves_when_taken
                   : explores   ? scene->cue.executions % 2 == 0
                                : operation->condition == CONDITION_NO_OVERFLOW ||
                                    operation->condition == CONDITION_NO_PARITY;
    }
    bool leaves = is_taken == record->leaves_when_taken;
    if (record->loop && record->loop == rehearsal->script.loop) {
        record_exit(rehearsal, scene, leaves);
        is_taken = !record->leaves_when_taken;
    } else if (record->loop) {
        record->stays = leaves ? 0 : record->stays + 1;
        if (record->stays == LONGEST_SEARCH && end_search(rehearsal, scene))
            is_taken = record->leaves_when_taken;
    }
    record->taken += is_taken;
    record->flips += scene->cue.executions > 0 && is_taken != record->was_taken;
    record->was_taken = is_taken;
    return is_taken;
}

static bool may_go_both_ways(const struct rehearsal *rehearsal, const struct scene *scene)
{
    const struct branch_record *record = &scene->branch;
    bool is_held = record->loop && record->loop == rehearsal->script.loop;
    return scene->cue.operation.action == ACTION_BRANCH && scene->cue.executions > 0 && !is_held &&
           (record->flips > 0 || record->condition.is_guess);
}

bool branch_follows_random_data(const struct rehearsal *rehearsal, const struct scene *scene)
{
    return may_go_both_ways(rehearsal, scene) && scene->branch.condition.is_random;
}

bool branch_is_erratic(const struct rehearsal *rehearsal, const struct scene *scene)
{
    return may_go_both_ways(rehearsal, scene) &&
           (!scene->branch.loop || scene->branch.condition.is_random);
}

void branches_review(struct rehearsal *rehearsal)
{
    struct casting *casting = &rehearsal->casting;
    bool has_run_away = rehearsal->ending == ENDED_TOO_LONG;
    ARRAY_EACH(scene, &rehearsal->scenes) {
        const struct branch_record *record = &scene->branch;
        bool is_stuck =
            has_run_away && scene->cue.executions > LONGEST_SEARCH * (record->flips + 1);
        ORIGINS_EACH(origin, &record->condition.from, &casting->open)
        {
            struct part *part = &casting->parts[origin];
            uint32_t values = rehearsal->scratch.nodes[origin];
            if (origin >= ORIGIN_LOADS && (values == 1 || is_stuck))
                casting_assign(casting, origin, ROLE_STEADY);
            if (has_run_away && scene->cue.executions > LONGEST_SEARCH && part->start > 0 &&
                origins_have(&record->condition.from, part->start - 1))
                casting_assign(casting, origin, ROLE_FAR_END);
        }
        note_links(rehearsal, record, has_run_away);
    }
}
