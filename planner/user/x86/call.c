#include "planner/user/x86/call.h"

#include "planner/user/x86/copies.h"
#include "planner/user/x86/glue.h"

#include <inttypes.h>
#include <sys/param.h>

enum {
    CALLS_IN_LOOP = 16,
    LONG_CALL = 512, /* instructions, beside which the loop around it costs nothing */
    VECTOR_ARGUMENTS = 8,
    ARGUMENT_GPRS = 1 << RDI | 1 << RSI | 1 << RDX | 1 << RCX | 1 << R8 | 1 << R9,
    PRESERVED_GPRS = 1 << RBX | 1 << RSP | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
};

static bool has_guessed_anything(const struct rehearsal *rehearsal)
{
    ARRAY_EACH(scene, &rehearsal->scenes)
        if (scene->branch.condition.is_guess)
            return true;
    return false;
}

/* Those that it reads and changes. Where the real call may go another way, any that it might. */
static uint32_t arguments_to_renew(const struct stage *stage)
{
    const struct rehearsal *rehearsal = &stage->rehearsal;
    const struct emulator *emulator = &rehearsal->emulator;
    uint32_t renewed = emulator->first_read_gprs & emulator->written.gprs;
    if (rehearsal->passes == 0 || has_guessed_anything(rehearsal) || stage_needs_new_data(stage))
        renewed |= emulator->first_read_gprs |
                   ((ARGUMENT_GPRS | start_given_gprs(&stage->start)) & stage->survey.gprs);
    for (int gpr = 0; gpr < GPR_COUNT; gpr++)
        if (PRESERVED_GPRS >> gpr & 1 &&
            (rehearsal->ending >= ENDED_MISHAP ||
             emulator->registers.gprs[gpr].bits == rehearsal->first_gprs[gpr].bits))
            renewed &= ~(1U << gpr);
    return renewed;
}

static void renew_arguments(struct stage *stage, struct buffer *code)
{
    const struct emulator *emulator = &stage->rehearsal.emulator;
    uint32_t gprs = arguments_to_renew(stage);
    for (int gpr = 0; gpr < GPR_COUNT; gpr++)
        if (gprs >> gpr & 1)
            glue_access(code, GLUE_LOAD, gpr, stage_save_register(stage, gpr), 8);
    bool is_avx = stage->survey.vector_bits > 128;
    for (unsigned number = 0; number < VECTOR_ARGUMENTS; number++) {
        unsigned bytes = emulator->first_read_bytes[number];
        if (bytes == 0 ||
            !(emulator->written.vectors >> number & 1 || stage->rehearsal.passes == 0))
            continue;
        uint64_t slot = stage_add_slot(stage, NULL, MAX(bytes, 16));
        glue_move_vector(&stage->setup.code, true, number, bytes, is_avx, slot);
        glue_move_vector(code, false, number, bytes, is_avx, slot);
    }
}

/* The length of a call is the user's to choose, so say what was chosen for them. */
static void note_assumptions(const struct stage *stage)
{
    const struct rehearsal *rehearsal = &stage->rehearsal;
    struct origins steering = {0};
    ARRAY_EACH(scene, &rehearsal->scenes)
        origins_merge(&steering, &scene->branch.condition.from);
    struct buffer counts = {0};
    bool has_random = false;
    bool has_steady = rehearsal->scratch.pin_count > 0;
    ORIGINS_EACH(origin, &steering, &rehearsal->casting.open)
    {
        enum role role = rehearsal->casting.parts[origin].role;
        const struct datum *value = &rehearsal->first_gprs[origin % GPR_COUNT];
        has_steady |= origin >= ORIGIN_LOADS && (role == ROLE_STEADY || role == ROLE_END ||
                                                 rehearsal->casting.parts[origin].runs_out);
        has_random |= origin >= ORIGIN_LOADS && role != ROLE_STEADY && role < ROLE_BASE;
        if (origin < GPR_COUNT && (role == ROLE_END || role == ROLE_FAR_END))
            buffer_printf(&counts, "%s%s %d bytes after its start", counts.size ? ", " : "",
                          gpr_name((unsigned)origin), ASSUMED_SPAN);
        else if (origin < GPR_COUNT && role < ROLE_POINTER && role != ROLE_BASE)
            buffer_printf(&counts, "%s%s=%" PRIu64, counts.size ? ", " : "",
                          gpr_name((unsigned)origin), value->bits);
    }
    if (counts.size > 0)
        user_snippet_add_note(stage->snippet, "assumes %s, which --reg changes",
                              buffer_text(&counts));
    if (has_random || has_steady)
        user_snippet_add_note(stage->snippet,
                              "it branches on %s data that is made up, which --buffer changes",
                              !has_steady  ? "random"
                              : has_random ? "random and constant"
                                           : "constant");
    buffer_free(&counts);
}

static bool check_buffers(const struct stage *stage, struct error *error)
{
    const struct rehearsal *rehearsal = &stage->rehearsal;
    if (rehearsal->ending != ENDED_MISHAP || rehearsal->emulator.mishap != MISHAP_OVERRUN ||
        rehearsal->passes > 0 || has_guessed_anything(rehearsal))
        return true;
    int gpr = rehearsal->emulator.overrun_register;
    return error_set(error,
                     "the function goes outside the %" PRIu64 " bytes of the buffer in %s; make "
                     "that larger, or its count smaller with --reg",
                     stage->start.buffers[gpr].size, gpr_name((unsigned)gpr));
}

bool call_build(struct stage *stage, struct error *error)
{
    const struct loop_request *request = stage->request;
    template_add_transfer(&stage->body, true, request->body.address);
    stage_open_rehearsal(stage, SNIPPET_CALL, NULL);
    uint32_t wanted = request->loop_instructions ? request->loop_instructions : CALLS_IN_LOOP;
    copies_rehearse(stage, wanted);
    if (!check_buffers(stage, error))
        return false;
    /* What it changes further on is not known, and beside so long a call restoring costs nothing.
     */
    stage->walkers.has_more |= stage->rehearsal.passes == 0;
    template_free(&stage->body);
    renew_arguments(stage, &stage->body.code);
    template_add_transfer(&stage->body, true, request->body.address);
    if (stage_needs_new_data(stage) ||
        (!request->loop_instructions && stage->rehearsal.trace.pass_ends.items[0] > LONG_CALL))
        wanted = 1;
    user_snippet_add_note(stage->snippet, "measured as a function, with its call and return");
    note_assumptions(stage);
    stage->snippet->instructions = 1;
    return copies_lay_out(stage, wanted, 1, 1) || error_set(error, TOO_FAR);
}
