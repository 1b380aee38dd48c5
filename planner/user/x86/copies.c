#include "planner/user/x86/copies.h"

#include "planner/user/limits.h"
#include "planner/user/x86/addresses.h"
#include "planner/user/x86/glue.h"

#include <limits.h>
#include <stdio.h>
#include <sys/param.h>

enum {
    LOOP_INSTRUCTIONS = 384, /* hides the loop's own cost, and fits every uop cache */
    FEWEST_REHEARSED = 4,
    MOST_REHEARSED = 1024,
    LAYOUTS = 4,
    ALIAS_WIDTH = 32,
    ALIAS_STEPS = 512,
    NOTABLE_SHARE = 20, /* one instruction in so many */
};

uint32_t copies_wanted(const struct stage *stage, uint32_t instructions, size_t size)
{
    uint32_t asked = stage->request->loop_instructions;
    instructions = MAX(instructions, 1);
    uint32_t copies =
        asked ? howmany(asked, instructions) : MAX(LOOP_INSTRUCTIONS / instructions, 1);
    return MIN(copies, (uint32_t)(USER_MAX_LOOP / size));
}

/* A chase through links that the user has laid goes where they lead, in or out of the cache. */
static bool follows_users_links(const struct rehearsal *rehearsal, const struct walker *walker)
{
    const struct origins *from = &walker->last.from;
    return !rehearsal->script.loop && walker->location.gpr != NO_REGISTER &&
           !(origins_carried(from) >> walker->location.gpr & 1 && walker->last.lead != NO_ORIGIN) &&
           origins_next(from, from, ORIGIN_LOADS) < ORIGIN_COUNT &&
           origins_next(from, &rehearsal->casting.open, ORIGIN_LOADS) == ORIGIN_COUNT;
}

static void find_walkers(struct stage *stage, const struct origins *relevant, bool needs_all)
{
    struct walkers *walkers = &stage->walkers;
    walkers_find(walkers, &stage->rehearsal, relevant, needs_all ? relevant : &(struct origins){0});
    for (size_t i = walkers->count; !needs_all && i-- > 0;)
        if (follows_users_links(&stage->rehearsal, &walkers->items[i]))
            walkers->items[i] = walkers->items[--walkers->count];
}

/* A load waits for a store at the same offset of another page, on some cores for very long. Counts
 * the loads that do so because of where we have put their pointers. */
static unsigned count_aliases(const struct trace *trace)
{
    uint64_t stores[STATE_PAGE / ALIAS_WIDTH] = {0};
    unsigned count = 0;
    for (size_t i = 0; i < MIN(trace->steps.count, ALIAS_STEPS); i++) {
        const struct trace_step *step = &trace->steps.items[i];
        uint64_t store = stores[step->load % STATE_PAGE / ALIAS_WIDTH];
        count += step->load && store && store - step->load + ARENA_LEAD_IN > 2 * ARENA_LEAD_IN;
        if (step->store)
            stores[step->store % STATE_PAGE / ALIAS_WIDTH] = step->store;
    }
    return count;
}

static void rehearse_without_aliases(struct rehearsal *rehearsal, uint32_t passes)
{
    unsigned *layout = &rehearsal->casting.layout;
    unsigned best = 0;
    unsigned fewest = UINT_MAX;
    for (*layout = 0; *layout < LAYOUTS; ++*layout) {
        rehearsal_run(rehearsal, passes);
        unsigned count =
            rehearsal->script.shape == SNIPPET_STRAIGHT ? count_aliases(&rehearsal->trace) : 0;
        if (count == 0)
            return;
        best = count < fewest ? *layout : best;
        fewest = MIN(fewest, count);
    }
    *layout = best;
    rehearsal_run(rehearsal, passes);
}

/* Beyond its end, a search or a recurrence would stand still. A counter would just go on. */
static uint32_t passes_before_end(const struct rehearsal *rehearsal)
{
    uint32_t passes = rehearsal->passes;
    ARRAY_EACH(scene, &rehearsal->scenes)
        if (scene->branch.is_irregular && scene->branch.first_leave + 1 >= FEWEST_REHEARSED)
            passes = MIN(passes, scene->branch.first_leave + 1);
    return passes;
}

uint32_t copies_rehearse(struct stage *stage, uint32_t wanted)
{
    struct rehearsal *rehearsal = &stage->rehearsal;
    stage->walkers = (struct walkers){0};
    rehearse_without_aliases(rehearsal, MIN(MAX(wanted, FEWEST_REHEARSED), MOST_REHEARSED));
    if (rehearsal->passes == 0 || rehearsal->ending == ENDED_STEADY || !rehearsal->has_set_up)
        return 1;
    struct origins relevant = walkers_relevant_origins(rehearsal);
    bool needs_all =
        rehearsal->ending == ENDED_MISHAP || passes_before_end(rehearsal) < rehearsal->passes;
    find_walkers(stage, &relevant, needs_all);
    if (stage->walkers.count == 0 && !stage->walkers.has_more)
        return 1;
    /* Each call finds its data as the first did. */
    uint32_t period =
        rehearsal->script.shape == SNIPPET_CALL ? 1 : MIN(passes_before_end(rehearsal), wanted);
    if (period != rehearsal->passes || rehearsal->ending != ENDED_AS_ASKED) {
        rehearsal_run(rehearsal, period);
        find_walkers(stage, &relevant, needs_all);
    }
    return period;
}

/* A walker waits for its last value, so that its chain goes on. Returns the instructions. */
static uint32_t append_rewind(struct stage *stage, struct buffer *code)
{
    uint32_t instructions = 0;
    for (size_t i = 0; i < stage->walkers.count; i++) {
        const struct walker *walker = &stage->walkers.items[i];
        const struct location *place = &walker->location;
        int64_t distance = signed_bytes(walker->first - walker->last.bits, place->bytes);
        bool is_exact =
            !walker->last.is_guess && distance == (int32_t)distance && !stage->survey.branches;
        instructions++;
        if (place->gpr != NO_REGISTER && is_exact) {
            glue_add(code, place->gpr, (int32_t)distance);
        } else if (place->gpr != NO_REGISTER) {
            glue_clear(code, place->gpr);
            glue_access(code, GLUE_OR, place->gpr, stage_save_register(stage, place->gpr), 8);
            instructions++;
        } else if (is_exact && place->bytes >= 4) {
            glue_add_to_memory(code, place->address, place->bytes, (int32_t)distance);
        } else {
            instructions +=
                glue_store_number(code, place->address, place->bytes, walker->first) - 1;
        }
    }
    return instructions;
}

static void note_rewind(struct user_snippet *snippet, uint32_t added, uint32_t period)
{
    char passes[32] = "pass";
    if (period > 1)
        snprintf(passes, sizeof passes, "%u passes", period);
    user_snippet_add_note(snippet,
                          "includes %u instruction%s in every %s to wind its addresses back", added,
                          added == 1 ? "" : "s", passes);
}

bool copies_lay_out(struct stage *stage, uint32_t wanted, uint32_t period, uint32_t instructions)
{
    struct user_snippet *snippet = stage->snippet;
    struct buffer rewind = {0};
    uint32_t added = stage->walkers.has_more ? 0 : append_rewind(stage, &rewind);
    uint32_t groups = stage->walkers.has_more ? 1 : MAX(wanted / period, 1);
    /* The collector makes the groups, unless each needs its own displacements or their number was
     * asked for: it makes fewer of slow code. */
    uint32_t made = stage->body.fixed.count > 0 || stage->request->loop_instructions ? groups : 1;
    snippet->copies = made * period;
    snippet->code.unroll = groups / made;
    bool ok = true;
    for (uint32_t copy = 1; ok && copy <= snippet->copies; copy++) {
        ok = template_place(&stage->body, stage->address, &snippet->body);
        if (copy % period == 0)
            buffer_append(&snippet->body, rewind.data, rewind.size);
    }
    if (added * NOTABLE_SHARE > period * instructions && snippet->shape != SNIPPET_CALL)
        note_rewind(snippet, added, period);
    const struct survey *survey = &stage->survey;
    if (!survey->branches && !survey->is_opaque && !survey->counts_in_rcx)
        snippet->code.body_instructions = snippet->copies * instructions + made * added;
    snippet->code.traits |= survey->locks ? JOB_LOCKS_MEMORY : 0;
    buffer_free(&rewind);
    return ok;
}
