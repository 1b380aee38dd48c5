#include "planner/user/x86/rehearsal/rehearsal.h"

#include "planner/user/x86/addresses.h"
#include "planner/user/x86/rehearsal/branches.h"

#include <string.h>
#include <sys/param.h>

enum {
    MOST_STEPS_IN_PASS = 200000,
    MOST_STEPS_IN_LOOP_PASS = 20000,
    MOST_WASTED_STEPS = 1000000, /* in attempts that had to start again */
    ENOUGH_STEPS = 40000,        /* for passes after the first to teach anything */
    FEWEST_PASSES = 64,          /* of a loop, however long they are */
    STALE_STEPS = 256,
    TRACED_STEPS = 100000,
    TRACED_PASSES = 8,
    STEADY_PASSES = 3,
    /* An input is made smaller still to prevent a mishap in so early a pass. Later ones are
     * prevented by rewinding. */
    INSISTENT_PASSES = 16,
    /* Three quarters of the smallest first-level caches: 32 KiB in 8 ways, and 64 pages. */
    CACHE_WAYS = 6,
    CACHE_PAGES = 48,
};

/* One attempt, from the set-up on. */
struct attempt {
    struct rehearsal *rehearsal;
    uint32_t steps, stale_steps;
    int32_t scene; /* the last one, or -1 */
    bool explores, has_branched, has_followed_chance;
    uint64_t accesses; /* a digest of the addresses in this pass */
};

static const uint8_t return_zero[] = {0x31, 0xc0, 0xc3};
const struct segment rehearsal_callback = {CALLBACK_ADDRESS, {return_zero, sizeof return_zero}};

void rehearsal_open(struct rehearsal *rehearsal, const struct script *script)
{
    *rehearsal = (struct rehearsal){.script = *script, .origin_count = ORIGIN_LOADS};
    struct casting *casting = &rehearsal->casting;
    const struct survey *survey = script->survey;
    casting->has_random_floats = script->shape != SNIPPET_STRAIGHT;
    if (script->shape != SNIPPET_STRAIGHT)
        casting->count = script->starts_at_function ? ASSUMED_COUNT : ASSUMED_OFFSET;
    rehearsal->scratch = (struct scratch){script->image, script->start, casting,
                                          .has_endless_buffers = script->shape != SNIPPET_CALL};
    uint32_t given = start_given_gprs(script->start);
    for (int gpr = 0; gpr < GPR_COUNT; gpr++) {
        if (script->start->buffers[gpr].size > 0) {
            casting->parts[gpr].role = ROLE_POINTER;
            casting->parts[gpr].arena = casting_register_arena(gpr);
        } else if (!(given >> gpr & 1)) {
            origins_add(&casting->open, gpr);
        }
    }
    casting->parts[RSP].role = ROLE_POINTER;
    casting->parts[RSP].skew = script->starts_at_function && script->shape == SNIPPET_LOOP ? 8 : 0;
    if (!script->starts_at_function && survey->divides && !(survey->bases >> RDX & 1))
        casting_assign(casting, RDX, ROLE_ZERO);
}

struct scene *rehearsal_scene_at(const struct rehearsal *rehearsal, uint64_t address)
{
    const uint32_t *position = lookup_find(&rehearsal->scene_positions, address_key(&address));
    return position ? &rehearsal->scenes.items[*position] : NULL;
}

static struct bytes fetch(const struct script *script, uint64_t address)
{
    const struct segment *segments[] = {&script->setup, &script->body, &rehearsal_callback};
    TABLE_EACH(segment, segments) {
        uint64_t offset = address - (*segment)->address;
        if (offset < (*segment)->code.size)
            return (struct bytes){(*segment)->code.data + offset, (*segment)->code.size - offset};
    }
    const struct image_section *section = image_section_at(script->image, address);
    return section && section->is_code
               ? image_bytes(script->image, address, section->address + section->size - address)
               : (struct bytes){0};
}

static struct scene *add_scene(struct rehearsal *rehearsal, uint64_t address)
{
    lookup_add(&rehearsal->scene_positions, address_key(&address),
               (uint32_t)rehearsal->scenes.count);
    struct scene *scene = ARRAY_PUSH(&rehearsal->scenes);
    *scene = (struct scene){.cue = {.address = address, .origin = NO_ORIGIN}, .next = -1};
    struct operation *operation = &scene->cue.operation;
    struct bytes code = fetch(&rehearsal->script, address);
    operation_decode(operation, code, address);
    if (code.size > 0)
        memcpy(scene->code, code.data, operation->size);
    /* Beyond the last origin, loads share them. */
    if (operation->loads)
        scene->cue.origin = ORIGIN_LOADS + (rehearsal->origin_count++ - ORIGIN_LOADS) %
                                               (ORIGIN_COUNT - ORIGIN_LOADS);
    if (operation->action == ACTION_BRANCH)
        branch_introduce(rehearsal, scene);
    branch_forget(&scene->branch);
    return scene;
}

static struct scene *next_scene(struct attempt *attempt)
{
    struct rehearsal *rehearsal = attempt->rehearsal;
    uint64_t address = rehearsal->emulator.rip;
    int32_t next = attempt->scene < 0 ? -1 : rehearsal->scenes.items[attempt->scene].next;
    if (next < 0 || rehearsal->scenes.items[next].cue.address != address) {
        struct scene *scene = rehearsal_scene_at(rehearsal, address);
        scene = scene ? scene : add_scene(rehearsal, address);
        next = (int32_t)(scene - rehearsal->scenes.items);
        if (attempt->scene >= 0)
            rehearsal->scenes.items[attempt->scene].next = next;
    }
    attempt->scene = next;
    return &rehearsal->scenes.items[next];
}

static void add_to_trace(struct rehearsal *rehearsal, const struct scene *scene, bool is_taken)
{
    const struct emulator *emulator = &rehearsal->emulator;
    if (!rehearsal->scratch.is_in_passes || rehearsal->passes >= TRACED_PASSES ||
        rehearsal->trace.steps.count == TRACED_STEPS)
        return;
    struct trace_step *step = ARRAY_PUSH(&rehearsal->trace.steps);
    *step = (struct trace_step){.address = scene->cue.address,
                                .size = scene->cue.operation.size,
                                .is_taken = is_taken,
                                .is_exact = emulator->is_exact,
                                .load = emulator->load,
                                .store = emulator->store,
                                .rax = emulator->registers.gprs[RAX].bits,
                                .rcx = emulator->registers.gprs[RCX].bits};
    memcpy(step->code, scene->code, sizeof step->code);
}

/* Returns whether it got to `end`. If not, it must start again, or the ending says why. */
static bool follow(struct attempt *attempt, uint64_t end)
{
    struct rehearsal *rehearsal = attempt->rehearsal;
    struct emulator *emulator = &rehearsal->emulator;
    bool is_loop_pass = rehearsal->script.loop && rehearsal->scratch.is_in_passes;
    uint32_t last_step =
        attempt->steps + (is_loop_pass ? MOST_STEPS_IN_LOOP_PASS : MOST_STEPS_IN_PASS);
    do {
        if (attempt->steps++ == last_step) {
            rehearsal->ending = ENDED_TOO_LONG;
            return false;
        }
        struct scene *scene = next_scene(attempt);
        enum action action = scene->cue.operation.action;
        bool is_taken = action == ACTION_BRANCH ? branch_decide(rehearsal, scene, attempt->explores)
                                                : action >= ACTION_JUMP && action <= ACTION_RETURN;
        attempt->has_branched |= action == ACTION_BRANCH || action == ACTION_DIVIDE;
        attempt->has_followed_chance |= branch_follows_random_data(rehearsal, scene);
        emulator_step(emulator, &scene->cue, is_taken);
        scene->cue.executions++;
        attempt->accesses = attempt->accesses * 31 + emulator->load + 7 * emulator->store;
        add_to_trace(rehearsal, scene, is_taken);
        /* Values that are out of date may still get past a check, and show what lies behind it. */
        rehearsal->casting.needs_restart |=
            rehearsal->casting.has_changed && attempt->stale_steps++ == STALE_STEPS;
        if (rehearsal->casting.needs_restart)
            return false;
        if (emulator->mishap) {
            rehearsal->ending = ENDED_MISHAP;
            return false;
        }
    } while (emulator->rip != end);
    return true;
}

static struct datum first_value(struct rehearsal *rehearsal, int gpr, uint32_t given)
{
    struct casting *casting = &rehearsal->casting;
    const struct script *script = &rehearsal->script;
    bool has_buffer = script->start->buffers[gpr].size > 0;
    if (has_buffer || !(given >> gpr & 1))
        rehearsal->state.gprs[gpr] = casting_register_value(casting, gpr);
    struct datum value = datum_of(rehearsal->state.gprs[gpr]);
    if (has_buffer || !(given >> gpr & 1)) {
        origins_add(&value.from, gpr);
        value.lead = (int16_t)gpr;
        value.pull = (uint8_t)casting_pull(casting, gpr);
        if (value.pull == PULL_OPEN && script->survey->stepped >> gpr & 1 &&
            !script->starts_at_function)
            value.pull = PULL_STEPPED;
    } else if (value.bits >= LOWEST_ADDRESS && scratch_is_mapped(&rehearsal->scratch, value.bits)) {
        value.pull = PULL_POINTER;
    }
    value.anchor = value.pull ? value.bits : 0;
    return value;
}

static void forget_scenes(struct rehearsal *rehearsal)
{
    ARRAY_EACH(scene, &rehearsal->scenes) {
        scene->cue.executions = 0;
        if (scene->cue.operation.action == ACTION_BRANCH)
            branch_forget(&scene->branch);
    }
}

static void begin(struct rehearsal *rehearsal)
{
    const struct script *script = &rehearsal->script;
    scratch_forget(&rehearsal->scratch);
    rehearsal->casting.has_changed = rehearsal->casting.needs_restart = false;
    start_write_registers(script->start, script->survey, script->starts_at_function,
                          &rehearsal->state);
    struct emulator *emulator = &rehearsal->emulator;
    *emulator = (struct emulator){.scratch = &rehearsal->scratch,
                                  .fs_base = rehearsal->state.fs_base,
                                  .gs_base = rehearsal->state.gs_base,
                                  .insists = true};
    struct registers *registers = &emulator->registers;
    uint32_t given = start_given_gprs(script->start);
    for (int gpr = 0; gpr < GPR_COUNT; gpr++)
        registers->gprs[gpr] = first_value(rehearsal, gpr, given);
    for (size_t i = 0; i < STATE_VECTOR_COUNT; i++) {
        registers->vectors[i] = datum_of(0);
        memcpy(&registers->vectors[i].bits, rehearsal->state.vectors[i], sizeof(uint64_t));
    }
    for (size_t i = 0; i < COUNT_OF(registers->masks); i++)
        registers->masks[i] = datum_of(rehearsal->state.masks[i]);
    registers->flags = registers->carry = datum_of(rehearsal->state.flags);
    forget_scenes(rehearsal);
    rehearsal->ending = ENDED_AS_ASKED;
    rehearsal->passes = 0;
    rehearsal->has_guessed = false;
    rehearsal->watched_values.count = 0;
    rehearsal->trace.steps.count = rehearsal->trace.pass_ends.count = 0;
}

struct datum rehearsal_read(const struct rehearsal *rehearsal, const struct location *location)
{
    if (location->gpr != NO_REGISTER)
        return rehearsal->emulator.registers.gprs[location->gpr];
    const struct word *word = scratch_find(&rehearsal->scratch, location->address);
    struct datum value = word ? word->now : datum_of(0);
    value.bits = low_bytes(value.bits >> location->address % 8 * 8, location->bytes);
    return value;
}

static void adjust(struct rehearsal *rehearsal)
{
    const struct location *location = &rehearsal->adjusted;
    if (location->bytes == 0)
        return;
    if (location->gpr != NO_REGISTER) {
        struct datum *value = &rehearsal->emulator.registers.gprs[location->gpr];
        value->anchor += value->pull ? rehearsal->adjustment - value->bits : 0;
        value->bits = rehearsal->adjustment;
        return;
    }
    struct datum value = datum_of(rehearsal->adjustment);
    value.pull = value.bits >= LOWEST_ADDRESS ? PULL_POINTER : PULL_NONE;
    scratch_store(&rehearsal->scratch, location->address, location->bytes, &value);
}

static void begin_passes(struct rehearsal *rehearsal)
{
    struct emulator *emulator = &rehearsal->emulator;
    adjust(rehearsal);
    for (int gpr = 0; gpr < GPR_COUNT; gpr++) {
        origins_add(&emulator->registers.gprs[gpr].from, ORIGIN_CARRIED + gpr);
        rehearsal->first_gprs[gpr] = emulator->registers.gprs[gpr];
    }
    emulator->written = (struct register_set){0};
    emulator->first_read_gprs = emulator->written_flags = 0;
    emulator->reads_carried_flags = false;
    emulator->critical = (struct origins){0};
    memset(emulator->first_read_bytes, 0, sizeof emulator->first_read_bytes);
    forget_scenes(rehearsal);
    rehearsal->scratch.is_in_passes = true;
}

/* A digest of every register that an address depends on. */
static uint64_t digest_of_walkers(const struct emulator *emulator)
{
    uint64_t digest = 0;
    for (int gpr = 0; gpr < GPR_COUNT; gpr++)
        if (origins_carried(&emulator->critical) >> gpr & 1)
            digest = digest * 31 + emulator->registers.gprs[gpr].bits;
    return digest;
}

/* What the first pass needs by itself is not for us to limit. */
struct footprint {
    uint64_t lines, ways, pages, reach;
};

/* Where random data chooses the way, all that is within reach is touched sooner or later. */
static bool has_outgrown(const struct attempt *attempt, struct footprint *limit)
{
    const struct scratch *scratch = &attempt->rehearsal->scratch;
    uint64_t reach = attempt->rehearsal->emulator.reach;
    if (attempt->rehearsal->passes == 0)
        *limit = (struct footprint){MAX(CACHE_WAYS * CACHE_SETS, scratch->line_count),
                                    MAX(CACHE_WAYS, scratch->fullest_set),
                                    MAX(CACHE_PAGES, scratch->page_count),
                                    reach + CACHE_WAYS * STATE_PAGE};
    return scratch->line_count > limit->lines || scratch->fullest_set > limit->ways ||
           scratch->page_count > limit->pages ||
           (attempt->has_followed_chance && reach > limit->reach);
}

static bool follow_pass(struct attempt *attempt)
{
    struct rehearsal *rehearsal = attempt->rehearsal;
    const struct script *script = &rehearsal->script;
    struct emulator *emulator = &rehearsal->emulator;
    if (script->shape == SNIPPET_CALL)
        memcpy(emulator->registers.gprs, rehearsal->first_gprs, sizeof rehearsal->first_gprs);
    for (size_t i = 0; i < rehearsal->watched_count; i++)
        *ARRAY_PUSH(&rehearsal->watched_values) =
            rehearsal_read(rehearsal, &rehearsal->watched[i]).bits;
    emulator->insists = rehearsal->passes < INSISTENT_PASSES;
    emulator->rip =
        script->loop ? script->flow->nodes.items[script->loop->head].address : script->body.address;
    attempt->accesses = 0;
    return follow(attempt, emulator->rip + (script->loop ? 0 : script->body.code.size));
}

static void follow_passes(struct attempt *attempt, uint32_t most_passes)
{
    struct rehearsal *rehearsal = attempt->rehearsal;
    uint32_t fewest = rehearsal->script.loop ? FEWEST_PASSES : 1;
    struct footprint limit = {0};
    uint64_t last_digest = 0;
    uint32_t first_step = attempt->steps;
    attempt->has_branched = false;
    for (uint32_t alike = 0; rehearsal->passes < most_passes && !rehearsal->casting.has_changed;) {
        if (!follow_pass(attempt))
            return;
        if (has_outgrown(attempt, &limit)) {
            rehearsal->ending = ENDED_FULL;
            return;
        }
        if (rehearsal->passes++ < TRACED_PASSES && rehearsal->trace.steps.count < TRACED_STEPS)
            *ARRAY_PUSH(&rehearsal->trace.pass_ends) = rehearsal->trace.steps.count;
        uint64_t digest = attempt->accesses + digest_of_walkers(&rehearsal->emulator);
        alike = digest == last_digest ? alike + 1 : 1;
        last_digest = digest;
        if (alike == STEADY_PASSES && !attempt->has_branched && !rehearsal->script.loop) {
            rehearsal->ending = ENDED_STEADY;
            return;
        }
        if (attempt->steps - first_step >
            (rehearsal->passes >= fewest ? ENOUGH_STEPS : MOST_STEPS_IN_PASS))
            return;
    }
}

static void make_attempt(struct attempt *attempt, uint32_t most_passes)
{
    struct rehearsal *rehearsal = attempt->rehearsal;
    const struct segment *setup = &rehearsal->script.setup;
    begin(rehearsal);
    rehearsal->emulator.rip = setup->address;
    rehearsal->has_set_up =
        setup->code.size == 0 || follow(attempt, setup->address + setup->code.size);
    if (rehearsal->casting.needs_restart || rehearsal->ending == ENDED_MISHAP)
        return;
    rehearsal->ending = ENDED_AS_ASKED;
    begin_passes(rehearsal);
    follow_passes(attempt, most_passes);
    if (!rehearsal->casting.has_changed && rehearsal->script.shape != SNIPPET_STRAIGHT)
        branches_review(rehearsal);
}

static void rehearse(struct rehearsal *rehearsal, uint32_t most_passes, bool explores)
{
    do {
        struct attempt attempt = {rehearsal, .scene = -1, .explores = explores};
        make_attempt(&attempt, most_passes);
        rehearsal->wasted_steps += rehearsal->casting.has_changed ? attempt.steps : 0;
    } while (rehearsal->casting.has_changed && rehearsal->wasted_steps < MOST_WASTED_STEPS);
    if (rehearsal->casting.has_changed)
        rehearsal->ending = ENDED_TOO_LONG;
}

static void finish_trace(struct rehearsal *rehearsal)
{
    struct trace *trace = &rehearsal->trace;
    trace->is_cut_short = trace->pass_ends.count == 0;
    if (trace->is_cut_short)
        *ARRAY_PUSH(&trace->pass_ends) = trace->steps.count;
    trace->steps.count = trace->pass_ends.items[trace->pass_ends.count - 1];
    ARRAY_EACH(step, &trace->steps)
        step->is_erratic =
            branch_is_erratic(rehearsal, rehearsal_scene_at(rehearsal, step->address));
}

void rehearsal_explore(struct rehearsal *rehearsal, uint32_t most_passes)
{
    rehearse(rehearsal, most_passes, true);
}

void rehearsal_run(struct rehearsal *rehearsal, uint32_t most_passes)
{
    rehearse(rehearsal, most_passes, false);
    /* The real code may take the ways that were guessed against, and needs its inputs there too. */
    if (!rehearsal->has_explored && rehearsal->has_guessed &&
        rehearsal->wasted_steps < MOST_WASTED_STEPS / 2) {
        rehearsal->has_explored = true;
        rehearsal_explore(rehearsal, most_passes);
        rehearse(rehearsal, most_passes, false);
    }
    finish_trace(rehearsal);
}

void rehearsal_close(struct rehearsal *rehearsal)
{
    scratch_free(&rehearsal->scratch);
    lookup_free(&rehearsal->scene_positions);
    free(rehearsal->scenes.items);
    free(rehearsal->watched_values.items);
    free(rehearsal->trace.steps.items);
    free(rehearsal->trace.pass_ends.items);
}
