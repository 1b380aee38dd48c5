#include "planner/user/x86/trips.h"

#include "planner/user/x86/glue.h"
#include "planner/user/x86/rehearsal/branches.h"
#include "planner/user/x86/rehearsal/steering.h"

#include <string.h>
#include <sys/param.h>

enum {
    JUMP_SIZE = 5,
    CHOICES = 2 * STATE_TRIP_JITTERS,
};

uint8_t trips_staying_condition(const struct scene *exit)
{
    /* The last fuses with nothing on some cores, but no comparison of floats or masks sets it. */
    enum {
        EQUAL = 4,
        UNEQUAL = 5,
        OVERFLOW = 0
    };
    const struct branch_record *record = &exit->branch;
    uint8_t flip = !record->leaves_when_taken;
    const uint8_t choices[] = {(uint8_t)((exit->cue.operation.condition ^ flip) & 15), EQUAL,
                               UNEQUAL, OVERFLOW};
    uint8_t best = record->condition.is_guess ? OVERFLOW : choices[0];
    TABLE_EACH(choice, choices)
        if (!record->condition.is_guess && record->holds[*choice] < record->holds[best])
            best = *choice;
    return best ^ flip;
}

static void overlay(struct stage *stage, uint64_t address, const uint8_t *bytes, size_t size)
{
    state_append_region_of_kind(&stage->overlays, REGION_OVERLAY, address, size,
                                (struct bytes){bytes, size});
}

/* Keeps its length and its place. One that is taken to stay becomes a plain jump. */
static void close_exit(struct stage *stage, const struct scene *exit)
{
    const struct branch_record *record = &exit->branch;
    if (record->first_leave == NEVER && !record->condition.is_guess && !record->condition.is_random)
        return;
    uint8_t code[INSTRUCTION_MAX_SIZE];
    size_t size = exit->cue.operation.size;
    memcpy(code, exit->code, size);
    size_t field = size >= 6 && code[size - 6] == 0x0f ? 4 : 1;
    uint8_t *opcode = &code[size - field - 1];
    if (record->leaves_when_taken) {
        *opcode = (field == 1 ? 0x70 : 0x80) | trips_staying_condition(exit);
        memset(opcode + 1, 0, field);
    } else if (field == 1) {
        *opcode = 0xeb;
    } else {
        memcpy(opcode - 1, (const uint8_t[]){0x3e, 0xe9}, 2);
    }
    overlay(stage, exit->cue.address, code, size);
}

static bool has_room_for_jump(const struct stage *stage, uint64_t address)
{
    const struct flow_loop *loop = stage->rehearsal.script.loop;
    const struct image_section *section = image_section_at(stage->request->image, address - 1);
    ARRAY_EACH(member, &loop->members) {
        const struct flow_node *node = &stage->flow.nodes.items[*member];
        if (node->address < address + JUMP_SIZE && address < node->address + node->size)
            return false;
    }
    for (uint64_t i = 0; i < JUMP_SIZE; i++)
        if (rehearsal_scene_at(&stage->rehearsal, address + i))
            return false;
    return section && section->is_code;
}

/* Where the exit can be sent to find a jump back to the job's loop, or 0. */
static uint64_t find_landing(const struct stage *stage, const struct scene *exit)
{
    const struct flow_node *last = &stage->flow.nodes.items[stage->rehearsal.script.loop->last];
    uint64_t next = exit->cue.address + exit->cue.operation.size;
    uint64_t after = last->address + last->size;
    if (!exit->branch.leaves_when_taken)
        return has_room_for_jump(stage, next) ? next : 0;
    if ((after - next <= INT8_MAX || exit->cue.operation.size >= 6) &&
        has_room_for_jump(stage, after))
        return after;
    return has_room_for_jump(stage, exit->cue.operation.target) ? exit->cue.operation.target : 0;
}

static void send_back(struct stage *stage, const struct scene *exit, uint64_t landing,
                      uint64_t back)
{
    uint64_t next = exit->cue.address + exit->cue.operation.size;
    uint64_t distance = landing - next;
    size_t field = exit->cue.operation.size >= 6 ? 4 : 1;
    if (exit->branch.leaves_when_taken)
        overlay(stage, next - field, (const uint8_t *)&distance, field);
    struct template jump = {0};
    struct buffer code = {0};
    template_add_transfer(&jump, false, back);
    template_place(&jump, landing, &code);
    overlay(stage, landing, code.data, code.size);
    buffer_free(&code);
    template_free(&jump);
}

/* Trips end alike, and begin further on when they are shorter. */
struct lengths {
    uint32_t jitter; /* the range of the passes that both kinds leave out */
    uint32_t gap;    /* the passes that a short one leaves out besides */
};

static struct lengths choose_lengths(uint32_t passes)
{
    uint32_t jitter = MIN(passes / 4, STATE_TRIP_JITTERS);
    return (struct lengths){jitter, passes - jitter - passes / 6};
}

static uint64_t add_table(struct stage *stage, size_t walker, struct lengths lengths)
{
    const struct rehearsal *rehearsal = &stage->rehearsal;
    uint64_t table[CHOICES];
    for (uint32_t choice = 0; choice < CHOICES; choice++) {
        uint32_t pass = choice % STATE_TRIP_JITTERS * lengths.jitter / STATE_TRIP_JITTERS +
                        (choice < STATE_TRIP_JITTERS ? lengths.gap : 0);
        table[choice] = rehearsal->watched_values.items[pass * rehearsal->watched_count + walker];
    }
    return stage_add_slot(stage, table, sizeof table);
}

/* The fence keeps one trip from overlapping the next, which would favour the short ones. */
static void write_departure(struct stage *stage, struct lengths lengths)
{
    static const uint8_t lfence[] = {0x0f, 0xae, 0xe8};
    static const uint8_t movzx_eax_from_rax[] = {0x0f, 0xb6, 0x00};
    struct buffer *code = &stage->body.code;
    uint64_t saved = stage_add_slot(stage, NULL, sizeof saved);
    buffer_append(code, lfence, sizeof lfence);
    glue_access(code, GLUE_STORE, RAX, saved, 8);
    glue_add_to_memory(code, STATE_TAPE_ADDRESS, 8, 1);
    for (size_t i = stage->walkers.count; i-- > 0;) {
        const struct location *place = &stage->walkers.items[i].location;
        uint64_t table = add_table(stage, i, lengths);
        glue_access(code, GLUE_LOAD, RAX, STATE_TAPE_ADDRESS, 8);
        buffer_append(code, movzx_eax_from_rax, sizeof movzx_eax_from_rax);
        glue_load_entry(code, place->gpr == NO_REGISTER ? RAX : place->gpr, table);
        if (place->gpr == NO_REGISTER)
            glue_access(code, GLUE_STORE, RAX, place->address, place->bytes);
    }
    if (!(walkers_gprs(&stage->walkers) >> RAX & 1))
        glue_access(code, GLUE_LOAD, RAX, saved, 8);
    template_add_transfer(&stage->body, false,
                          stage->flow.nodes.items[stage->rehearsal.script.loop->head].address);
}

/* A trip that has not ended as it was rehearsed gives no figure. */
static void write_arrival(struct stage *stage, const struct scene *exit)
{
    static const uint8_t trap_unless_equal[] = {0x74, 0x02, 0x0f, 0x0b};
    uint32_t walking = walkers_gprs(&stage->walkers);
    /* `loop` counts down after the point at which the registers were kept. */
    if (exit->cue.operation.condition == CONDITION_ON_RCX)
        return;
    uint32_t certain = walking;
    ARRAY_EACH(scene, &stage->rehearsal.scenes)
        if (branch_is_erratic(&stage->rehearsal, scene) || stage->walkers.has_more)
            certain = origins_carried(&exit->branch.condition.from);
    for (int gpr = 0; gpr < GPR_COUNT; gpr++) {
        const struct datum *last = &stage->rehearsal.leaving_gprs[gpr];
        if (!((certain & walking) >> gpr & 1) || last->is_guess || last->is_random ||
            origins_carried(&last->from) & stage->rehearsal.emulator.written.gprs & ~walking)
            continue;
        glue_access(&stage->body.code, GLUE_COMPARE, gpr, stage_add_slot(stage, &last->bits, 8), 8);
        buffer_append(&stage->body.code, trap_unless_equal, sizeof trap_unless_equal);
    }
}

static void adjust_after_setup(struct stage *stage)
{
    const struct rehearsal *rehearsal = &stage->rehearsal;
    const struct location *place = &rehearsal->adjusted;
    if (place->bytes > 0 && place->gpr != NO_REGISTER)
        glue_access(&stage->setup.code, GLUE_LOAD, place->gpr,
                    stage_add_slot(stage, &rehearsal->adjustment, 8), 8);
    else if (place->bytes > 0)
        glue_store_number(&stage->setup.code, place->address, place->bytes, rehearsal->adjustment);
}

/* An exit whose difference moves in step depends on no other branch. */
static void watch_walkers(struct stage *stage, const struct scene *exit)
{
    struct rehearsal *rehearsal = &stage->rehearsal;
    struct origins needed = exit->branch.condition.from;
    ARRAY_EACH(scene, &rehearsal->scenes)
        if (exit->branch.is_irregular || scene->branch.loop == rehearsal->script.loop)
            origins_merge(&needed, &scene->branch.condition.from);
    struct origins relevant = walkers_relevant_origins(rehearsal);
    origins_merge(&relevant, &needed);
    walkers_find(&stage->walkers, rehearsal, &relevant, &needed);
    for (size_t i = 0; i < stage->walkers.count; i++)
        rehearsal->watched[i] = stage->walkers.items[i].location;
    rehearsal->watched_count = stage->walkers.count;
}

bool trips_build(struct stage *stage)
{
    struct rehearsal *rehearsal = &stage->rehearsal;
    uint64_t address = steering_choose_exit(rehearsal);
    if (address == 0)
        return false;
    const struct scene *exit = rehearsal_scene_at(rehearsal, address);
    uint32_t passes = exit->branch.first_leave + 1;
    rehearsal->last_exit = address;
    watch_walkers(stage, exit);
    rehearsal_run(rehearsal, passes);
    exit = rehearsal_scene_at(rehearsal, address);
    uint64_t landing = find_landing(stage, exit);
    if (landing == 0 || stage->walkers.count == 0 || exit->branch.first_leave + 1 != passes) {
        steering_undo(rehearsal);
        return false;
    }
    struct lengths lengths = choose_lengths(passes);
    adjust_after_setup(stage);
    write_departure(stage, lengths);
    send_back(stage, exit, landing, stage->address + stage->body.code.size);
    write_arrival(stage, exit);
    bool ends_sooner = false;
    ARRAY_EACH(scene, &rehearsal->scenes) {
        if (scene == exit || scene->branch.loop != rehearsal->script.loop)
            continue;
        close_exit(stage, scene);
        ends_sooner |= scene->branch.condition.is_random && scene->branch.first_leave != NEVER;
    }
    if (ends_sooner)
        user_snippet_add_note(stage->snippet, "its data would end it sooner, which is prevented");
    struct user_snippet *snippet = stage->snippet;
    template_place(&stage->body, stage->address, &snippet->body);
    snippet->copies = lengths.gap;
    snippet->code.unroll = 1;
    snippet->code.traits |= JOB_COMPARES_TRIPS;
    return true;
}
