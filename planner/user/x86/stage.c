#include "planner/user/x86/stage.h"

#include "planner/user/x86/addresses.h"
#include "planner/user/x86/glue.h"
#include "planner/user/x86/rehearsal/branches.h"

#include <sys/param.h>

static bool place_setup(const struct stage *stage, struct buffer *code, uint64_t *address)
{
    buffer_clear(code);
    *address = stage->address - STATE_UNTIMED_SETUP_GAP - stage->setup.code.size;
    return template_place(&stage->setup, *address, code);
}

void stage_open_rehearsal(struct stage *stage, enum snippet_shape shape,
                          const struct flow_loop *loop)
{
    const struct loop_request *request = stage->request;
    struct script script = {request->image,       &stage->start,        &stage->survey, shape,
                            request->is_function, .flow = &stage->flow, .loop = loop};
    place_setup(stage, &stage->placed_setup, &script.setup.address);
    script.setup.code = buffer_bytes(&stage->placed_setup);
    buffer_clear(&stage->placed_body);
    template_place(&stage->body, stage->address, &stage->placed_body);
    script.body = (struct segment){stage->address, buffer_bytes(&stage->placed_body)};
    stage->start.keeps_underflow =
        shape == SNIPPET_STRAIGHT && (request->setup.size > 0 || request->image->has_references ||
                                      start_has_own_data(request->start));
    stage->snippet->shape = shape;
    rehearsal_close(&stage->rehearsal);
    rehearsal_open(&stage->rehearsal, &script);
}

uint64_t stage_add_slot(struct stage *stage, const void *content, size_t size)
{
    while (stage->slots.size % MIN(size, STATE_VECTOR_BYTES) != 0)
        buffer_append_byte(&stage->slots, 0);
    uint64_t address = SLOTS_ADDRESS + stage->slots.size;
    for (size_t i = 0; i < size; i++)
        buffer_append_byte(&stage->slots, content ? ((const uint8_t *)content)[i] : 0);
    return address;
}

uint64_t stage_save_register(struct stage *stage, int gpr)
{
    uint64_t slot = stage_add_slot(stage, NULL, sizeof(uint64_t));
    glue_access(&stage->setup.code, GLUE_STORE, gpr, slot, sizeof(uint64_t));
    return slot;
}

bool stage_needs_new_data(const struct stage *stage)
{
    ARRAY_EACH(scene, &stage->rehearsal.scenes)
        if (branch_follows_random_data(&stage->rehearsal, scene))
            return true;
    return false;
}

/* What steers an erratic branch and changes by itself is a generator, which must not start over. */
static uint16_t keep_generators(const struct stage *stage, struct buffer *regions)
{
    const struct rehearsal *rehearsal = &stage->rehearsal;
    struct origins steering = {0};
    ARRAY_EACH(scene, &rehearsal->scenes)
        if (branch_is_erratic(rehearsal, scene) && scene->branch.flips > 1)
            origins_merge(&steering, &scene->branch.condition.from);
    size_t kept = 0;
    ARRAY_EACH(word, &rehearsal->scratch.words) {
        struct location place;
        if (word->is_reread && word->carried & word->written && !stage->walkers.has_more &&
            !word->now.is_random && origins_have(&steering, word->reader) &&
            walkers_locate(word, &place) && !walkers_hold(&stage->walkers, &place) &&
            (kept += place.bytes) <= STATE_MOST_KEPT_BYTES)
            state_append_region_of_kind(regions, REGION_KEPT, place.address, place.bytes,
                                        (struct bytes){(const uint8_t[1]){0}, 1});
    }
    uint32_t gprs = origins_carried(&steering) & rehearsal->emulator.written.gprs;
    gprs &= ~walkers_gprs(&stage->walkers);
    return stage->snippet->shape == SNIPPET_CALL ? 0 : (uint16_t)gprs;
}

/* Filling a large region again would empty the caches before every sample. */
static void append_regions(struct buffer *stored, struct bytes regions, bool may_change)
{
    struct state_region region;
    struct bytes pattern;
    while (state_next_region(&regions, &region, &pattern))
        state_append_region_of_kind(
            stored, !may_change && region.kind == REGION_PRIVATE ? REGION_CONSTANT : region.kind,
            region.address, region.size, pattern);
}

static bool may_change_image(const struct rehearsal *rehearsal)
{
    return rehearsal->scratch.has_stores_to_image || rehearsal->has_guessed ||
           !rehearsal->has_set_up || rehearsal->ending >= ENDED_MISHAP;
}

static void write_state(struct stage *stage, bool varies)
{
    const struct loop_request *request = stage->request;
    const struct survey *survey = &stage->survey;
    struct buffer *stored = &stage->snippet->state;
    struct machine_state *state = &stage->rehearsal.state;
    struct buffer kept = {0};
    state->kept_gprs = keep_generators(stage, &kept);
    TABLE_EACH(bytes, stage->rehearsal.emulator.first_read_bytes)
        if (stage->snippet->shape == SNIPPET_CALL)
            state->vector_bits = MAX(state->vector_bits, (uint16_t)(8 * *bytes));
    buffer_append(stored, state, sizeof *state);
    bool may_store = survey->stores || survey->is_opaque;
    append_regions(stored, buffer_bytes(&request->start->regions), may_store);
    struct buffer image = {0};
    if (stage->snippet->shape != SNIPPET_STRAIGHT || request->image->has_references ||
        request->body.kind == CODE_REGION)
        image_append_regions(request->image, &image);
    append_regions(stored, buffer_bytes(&image), may_change_image(&stage->rehearsal));
    buffer_free(&image);
    if (stage->slots.size > 0)
        state_append_region_of_kind(stored, REGION_CONSTANT, SLOTS_ADDRESS, stage->slots.size,
                                    buffer_bytes(&stage->slots));
    if (rehearsal_scene_at(&stage->rehearsal, rehearsal_callback.address)) {
        state_append_region_of_kind(stored, REGION_CODE, rehearsal_callback.address,
                                    rehearsal_callback.code.size, rehearsal_callback.code);
        user_snippet_add_note(stage->snippet,
                              "its calls through pointers go to a function that returns 0");
    }
    buffer_append(stored, stage->overlays.data, stage->overlays.size);
    if (survey->uses_memory || survey->is_opaque)
        scratch_append_regions(
            &stage->rehearsal.scratch,
            (struct scratch_use){varies, may_store, stage->rehearsal.ending < ENDED_MISHAP},
            stored);
    buffer_append(stored, kept.data, kept.size);
    buffer_free(&kept);
}

static int32_t choose_loop_register(const struct stage *stage)
{
    uint32_t unused = ~(stage->survey.gprs | 1U << RSP) & ((1U << GPR_COUNT) - 1);
    for (int gpr = 0; gpr < GPR_COUNT; gpr++)
        unused &= stage->start.buffers[gpr].size > 0 ? ~(1U << gpr) : unused;
    if (unused == 0 || stage->survey.is_opaque || stage->snippet->code.traits & JOB_COMPARES_TRIPS)
        return LOOP_IN_MEMORY;
    uint32_t choices = unused & stage->start.loop_registers ? stage->start.loop_registers : unused;
    return 31 - __builtin_clz(choices);
}

/* Other data would leave the rehearsed way through it, beside which there are no nodes. A list has
 * just one link to a node. */
static bool has_tree(const struct rehearsal *rehearsal)
{
    uint64_t first_field = 0;
    bool has_one = false;
    ARRAY_EACH(scene, &rehearsal->scenes) {
        if (scene->cue.origin == NO_ORIGIN || !rehearsal->casting.parts[scene->cue.origin].is_link)
            continue;
        uint64_t field = rehearsal->scratch.newest[scene->cue.origin].address % LINE;
        if (has_one && field != first_field)
            return true;
        first_field = field;
        has_one = true;
    }
    return false;
}

bool stage_finish(struct stage *stage)
{
    struct user_snippet *snippet = stage->snippet;
    struct job_code *code = &snippet->code;
    uint64_t address = 0;
    bool ok = place_setup(stage, &snippet->setup, &address);
    bool varies = stage_needs_new_data(stage);
    if (varies && has_tree(&stage->rehearsal)) {
        user_snippet_add_note(
            snippet, "its way through a made-up tree is always the same, and so well predicted");
        varies = false;
    }
    if (stage->rehearsal.passes == 0 && stage->rehearsal.ending == ENDED_MISHAP &&
        snippet->shape != SNIPPET_STRAIGHT)
        user_snippet_add_note(
            snippet, "made-up inputs may not suit it; --reg, --buffer and --setup give real ones");
    write_state(stage, varies);
    code->state = buffer_bytes(&snippet->state);
    code->setup = buffer_bytes(&snippet->setup);
    code->body = buffer_bytes(&snippet->body);
    code->loop_register = choose_loop_register(stage);
    code->traits |= JOB_MISSES_CACHES | JOB_MISSES_BRANCHES |
                    (code->setup.size > 0 ? JOB_UNTIMED_SETUP : 0) |
                    (varies || stage->walkers.has_more ? JOB_ENTERS_ANEW | JOB_KEEPS_UNROLL : 0);
    if (code->traits & JOB_ENTERS_ANEW)
        code->body_instructions = 0;
    snippet->trace = stage->rehearsal.trace;
    stage->rehearsal.trace = (struct trace){0};
    return ok;
}

void stage_free(struct stage *stage)
{
    rehearsal_close(&stage->rehearsal);
    flow_free(&stage->flow);
    template_free(&stage->setup);
    template_free(&stage->body);
    buffer_free(&stage->placed_setup);
    buffer_free(&stage->placed_body);
    buffer_free(&stage->slots);
    buffer_free(&stage->overlays);
}
