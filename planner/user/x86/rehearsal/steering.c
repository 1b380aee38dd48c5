#include "planner/user/x86/rehearsal/steering.h"

#include "planner/user/x86/rehearsal/branches.h"
#include "planner/user/x86/rehearsal/walkers.h"

#include <sys/param.h>

enum {
    MOST_PASSES = 4096,
    /* In shorter trips the mispredicted exit hides too large a share of the passes. */
    FEWEST_PASSES = 64,
    MOST_EXITS = 8,
    MOST_BOUNDS = 6,
    MOST_TRIES = 3,
    NUDGE = 1 << 12, /* survives the shifts and masks between a bound and its comparison */
};

/* An exit, as the loop runs with nothing changed. */
struct candidate {
    uint64_t address;
    struct branch_record record;
    struct bound {
        struct location location;
        uint64_t value;
    } bounds[MOST_BOUNDS];
    size_t bound_count;
};

void steering_undo(struct rehearsal *rehearsal)
{
    rehearsal->adjusted.bytes = 0;
    rehearsal->scratch.pin_count = 0;
    rehearsal->watched_count = 0;
    rehearsal->last_exit = 0;
}

static void add_bound(struct candidate *candidate, struct location location, uint64_t value)
{
    if (candidate->bound_count < MOST_BOUNDS)
        candidate->bounds[candidate->bound_count++] = (struct bound){location, value};
}

/* Best is what the loop only compares with; then a counter; and last what addresses rest on. */
static void find_bounds(const struct rehearsal *rehearsal, struct candidate *candidate)
{
    const struct origins *from = &candidate->record.condition.from;
    const struct emulator *emulator = &rehearsal->emulator;
    for (unsigned rank = 0; rank < 4; rank++) {
        for (int gpr = 0; gpr < GPR_COUNT; gpr++) {
            unsigned own = 2 * (origins_carried(&emulator->critical) >> gpr & 1) +
                           (emulator->written.gprs >> gpr & 1);
            if (origins_carried(from) >> gpr & 1 && own == rank && gpr != RSP)
                add_bound(candidate, (struct location){gpr, 0, 8}, rehearsal->first_gprs[gpr].bits);
        }
        ARRAY_EACH(word, &rehearsal->scratch.words) {
            struct location place;
            if (word->is_reread && origins_have(from, word->reader) &&
                walkers_locate(word, &place) &&
                2U * origins_have(&emulator->critical, word->reader) + (word->written != 0) == rank)
                add_bound(candidate, place,
                          low_bytes(word->carried_bits >> place.address % 8 * 8, place.bytes));
        }
    }
}

static const struct branch_record *rerun(struct rehearsal *rehearsal, uint64_t exit,
                                         uint32_t passes)
{
    rehearsal_run(rehearsal, passes);
    return &rehearsal_scene_at(rehearsal, exit)->branch;
}

static bool is_reliable(const struct rehearsal *rehearsal, const struct branch_record *record)
{
    if (record->condition.is_guess)
        return false;
    ARRAY_EACH(scene, &rehearsal->scenes)
        if ((record->is_irregular || record->condition.is_random) &&
            branch_is_erratic(rehearsal, scene))
            return false;
    return true;
}

static bool try_change(struct rehearsal *rehearsal, uint64_t exit, uint32_t room)
{
    const struct branch_record *record = rerun(rehearsal, exit, room);
    uint32_t passes = record->first_leave + 1;
    return passes <= room && passes >= MAX(room / 2, FEWEST_PASSES) &&
           is_reliable(rehearsal, record);
}

static bool move_bound(struct rehearsal *rehearsal, const struct candidate *exit,
                       const struct bound *bound, uint32_t room)
{
    rehearsal->adjusted = bound->location;
    rehearsal->adjustment = bound->value + NUDGE;
    const struct branch_record *nudged = rerun(rehearsal, exit->address, 2);
    double response = (double)nudged->first_difference - (double)exit->record.first_difference;
    if (response == 0 || nudged->slope != exit->record.slope)
        return false;
    /* A walker that starts elsewhere may fill the cache sooner. */
    for (int tries = 0; tries < MOST_TRIES && room >= FEWEST_PASSES; tries++) {
        /* The last pass but one, in case it is the pass after a zero difference that leaves. */
        uint64_t excess =
            (uint64_t)exit->record.first_difference + (uint64_t)exit->record.slope * (room - 2);
        uint64_t change = response == NUDGE ? excess
                          : response == -NUDGE
                              ? -excess
                              : (uint64_t)(int64_t)((double)(int32_t)excess * NUDGE / response);
        rehearsal->adjustment = bound->value - change;
        if (try_change(rehearsal, exit->address, room))
            return true;
        room = rehearsal->passes < room ? rehearsal->passes * 7 / 8 : 0;
    }
    return false;
}

static bool place_sentinel(struct rehearsal *rehearsal, const struct candidate *exit, uint32_t room)
{
    struct pin pin = rerun(rehearsal, exit->address, room - 1)->sentinel;
    const uint64_t values[] = {pin.bits, 0, pin.bits + 1, pin.bits - 1};
    TABLE_EACH(value, values) {
        rehearsal->scratch.pins[0] = (struct pin){pin.address, *value, pin.bytes};
        rehearsal->scratch.pin_count = 1;
        if (pin.bytes > 0 && try_change(rehearsal, exit->address, room))
            return true;
    }
    return false;
}

static bool steer(struct rehearsal *rehearsal, const struct candidate *exit, uint32_t room)
{
    const struct branch_record *record = &exit->record;
    bool is_counted = !record->is_irregular && record->slope != 0;
    for (size_t i = 0; is_counted && i < exit->bound_count; i++)
        if (move_bound(rehearsal, exit, &exit->bounds[i], room))
            return true;
    steering_undo(rehearsal);
    if (record->sentinel.bytes > 0 && record->first_leave == NEVER &&
        place_sentinel(rehearsal, exit, room))
        return true;
    steering_undo(rehearsal);
    return false;
}

static size_t find_candidates(const struct rehearsal *rehearsal, struct candidate *exits)
{
    size_t count = 0;
    for (int wants_counted = 1; wants_counted >= 0; wants_counted--) {
        ARRAY_EACH(scene, &rehearsal->scenes) {
            const struct branch_record *record = &scene->branch;
            if (record->loop != rehearsal->script.loop ||
                scene->cue.executions < rehearsal->passes || !is_reliable(rehearsal, record) ||
                count == MOST_EXITS || (record->sentinel.bytes == 0) != wants_counted)
                continue;
            exits[count] = (struct candidate){scene->cue.address, *record};
            find_bounds(rehearsal, &exits[count++]);
        }
    }
    return count;
}

static uint64_t choose_exit(struct rehearsal *rehearsal)
{
    rehearsal_run(rehearsal, MOST_PASSES);
    uint32_t room = rehearsal->passes;
    /* Going on past its end may be what went wrong, and then another bound mends that. */
    if (rehearsal->ending == ENDED_MISHAP && room > 0 && room < FEWEST_PASSES)
        room = MOST_PASSES;
    if (!rehearsal->has_set_up || room < FEWEST_PASSES || rehearsal->emulator.reads_carried_flags)
        return 0;
    struct candidate exits[MOST_EXITS];
    size_t count = find_candidates(rehearsal, exits);
    const struct candidate *natural = NULL;
    for (const struct candidate *exit = exits; exit < exits + count; exit++)
        if (exit->record.first_leave <= room && exit->record.first_leave >= FEWEST_PASSES - 1 &&
            (!natural || exit->record.first_leave > natural->record.first_leave))
            natural = exit;
    if (natural && natural->record.first_leave >= room * 3 / 4)
        return natural->address;
    for (const struct candidate *exit = exits; exit < exits + count; exit++)
        if (steer(rehearsal, exit, room))
            return exit->address;
    if (natural)
        rehearsal_run(rehearsal, room);
    return natural ? natural->address : 0;
}

/* Such as the one that sets errno beside a square root, which ordinary data never makes. */
static bool skips_a_call(const struct rehearsal *rehearsal)
{
    ARRAY_EACH(member, &rehearsal->script.loop->members) {
        const struct flow_node *node = &rehearsal->script.flow->nodes.items[*member];
        const struct scene *scene = rehearsal_scene_at(rehearsal, node->address);
        if (node->action == ACTION_CALL && (!scene || scene->cue.executions == 0))
            return true;
    }
    return false;
}

uint64_t steering_choose_exit(struct rehearsal *rehearsal)
{
    uint64_t exit = choose_exit(rehearsal);
    if (exit == 0 || !rehearsal->has_guessed)
        return exit;
    /* The count must not depend on the way that a guessed branch goes, nor may that lead round it.
     */
    const struct branch_record guessed = rehearsal_scene_at(rehearsal, exit)->branch;
    uint32_t last = guessed.first_leave;
    bool has_slow_path = skips_a_call(rehearsal);
    rehearsal_explore(rehearsal, MIN(last, FEWEST_PASSES));
    bool is_always_met = rehearsal_scene_at(rehearsal, exit)->cue.executions >= rehearsal->passes;
    const struct branch_record *explored = &rehearsal_scene_at(rehearsal, exit)->branch;
    bool is_in_step =
        explored->last_pass == 0 ||
        (uint64_t)explored->last_difference ==
            (uint64_t)guessed.first_difference + (uint64_t)guessed.slope * explored->last_pass;
    if (is_in_step && (is_always_met || has_slow_path) &&
        rerun(rehearsal, exit, last + 1)->first_leave == last)
        return exit;
    steering_undo(rehearsal);
    return 0;
}
