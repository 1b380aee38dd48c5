#include "planner/user/x86/loop.h"

#include "planner/user/limits.h"
#include "planner/user/x86/call.h"
#include "planner/user/x86/copies.h"
#include "planner/user/x86/pass.h"

#include <sys/param.h>

static struct bytes bytes_of(const struct image *image, const struct piece *piece)
{
    return image_bytes(image, piece->address, piece->size);
}

bool loop_is_function(const struct image *image, const struct piece *piece, bool is_declared)
{
    struct survey survey = {0};
    reference_sites sites = {0};
    survey_add(&survey, bytes_of(image, piece));
    survey_find_sites(bytes_of(image, piece), &sites);
    bool goes_on = false;
    ARRAY_EACH(site, &sites)
        goes_on |= site->target == (int64_t)piece->size;
    free(sites.items);
    return piece->kind != CODE_REGION && survey.returns && !goes_on &&
           (survey.ends_in_return || survey.ends_in_jump || is_declared);
}

static bool check_size(const struct loop_request *request, struct error *error)
{
    if (request->body.size == 0)
        return error_set(error, "there are no instructions to measure");
    return MAX(request->body.size, request->setup.size) <= USER_MAX_CODE ||
           error_set(error, "the code is larger than the limit of %d MiB", USER_MAX_CODE >> 20);
}

static bool build_straight(struct stage *stage, struct error *error)
{
    struct user_snippet *snippet = stage->snippet;
    /* A rehearsal has been made by now if the code has loops, whose passes all count. */
    uint32_t wanted = copies_wanted(
        stage, MAX(snippet->instructions, (uint32_t)stage->rehearsal.trace.steps.count),
        stage->body.code.size);
    if (stage->body.closes_loop)
        user_snippet_add_note(snippet, "its last branch goes on to the next copy");
    if (stage->body.leaves)
        user_snippet_add_note(snippet,
                              "branches that leave the snippet go to the next instruction");
    uint32_t period = copies_rehearse(stage, wanted);
    return copies_lay_out(stage, wanted, period, MAX(snippet->instructions, 1)) ||
           error_set(error, TOO_FAR);
}

/* Whether the snippet's own lines give each of its loops a count, anew every time. */
static bool counts_its_own_loops(struct stage *stage)
{
    struct rehearsal *rehearsal = &stage->rehearsal;
    rehearsal_run(rehearsal, 1);
    bool is_counted = !stage->body.closes_loop;
    ARRAY_EACH(scene, &rehearsal->scenes) {
        const struct origins *from = &scene->branch.condition.from;
        if (scene->branch.loop)
            is_counted &= origins_next(from, &rehearsal->casting.open, 0) == ORIGIN_COUNT &&
                          !(origins_carried(from) & rehearsal->emulator.written.gprs);
    }
    return is_counted;
}

/* The loops that have a way out and lie in no other. Returns the first, and counts them. */
static const struct flow_loop *find_outer_loops(const struct flow *flow, size_t *count)
{
    const struct flow_loop *first = NULL;
    ARRAY_EACH(loop, &flow->loops) {
        bool is_outer = false;
        ARRAY_EACH(member, &loop->members)
            is_outer |= flow_is_exit(flow, loop, *member);
        is_outer &= !flow_is_nested(flow, loop);
        first = first || !is_outer ? first : loop;
        *count += is_outer;
    }
    return first;
}

static void read_flow(struct stage *stage, uint64_t address)
{
    flow_free(&stage->flow);
    flow_read(&stage->flow, bytes_of(stage->request->image, &stage->request->body), address);
}

static bool build_loop_at(struct stage *stage, uint64_t head, struct error *error)
{
    read_flow(stage, stage->request->body.address);
    template_free(&stage->body);
    ARRAY_EACH(loop, &stage->flow.loops)
        if (stage->flow.nodes.items[loop->head].address == head)
            return pass_build(stage, loop, error);
    return error_set(error, "no loop begins at 0x%llx", (unsigned long long)head);
}

/* Code that is neither a function nor a chosen loop may still be a loop, with lines around it. */
static bool build_as_written(struct stage *stage, bool may_loop, struct error *error)
{
    const struct loop_request *request = stage->request;
    if (may_loop)
        read_flow(stage, stage->address);
    size_t count = 0;
    const struct flow_loop *loop = find_outer_loops(&stage->flow, &count);
    template_add_piece(&stage->body, request, &request->body);
    stage_open_rehearsal(stage, SNIPPET_STRAIGHT, NULL);
    if (!loop)
        return build_straight(stage, error);
    if (counts_its_own_loops(stage)) {
        user_snippet_add_note(
            stage->snippet,
            "all of it, with every pass that it counts out; --loops times one pass");
        return build_straight(stage, error);
    }
    if (count > 1)
        return error_set(error,
                         "it has %zu loops, and does not say how often they run; time each with "
                         "--loops, or mark one with # LLVM-MCA-BEGIN and # LLVM-MCA-END",
                         count);
    size_t others = stage->flow.nodes.count - loop->members.count;
    user_snippet_add_note(stage->snippet,
                          others == 0 ? "one pass of the loop"
                                      : "one pass of the loop, without the lines around it");
    return build_loop_at(
        stage, stage->flow.nodes.items[loop->head].address - stage->address + request->body.address,
        error);
}

static bool build(struct stage *stage, struct error *error)
{
    const struct loop_request *request = stage->request;
    survey_add(&stage->survey, bytes_of(request->image, &request->body));
    if (request->body.kind == CODE_BYTES && stage->survey.is_cut_short)
        return error_set(error, "the bytes end in the middle of an instruction");
    stage->snippet->instructions = stage->survey.instructions;
    bool may_loop = stage->survey.branches && !request->start->flushes_subnormals;
    survey_add(&stage->survey, bytes_of(request->image, &request->setup));
    template_add_piece(&stage->setup, request, &request->setup);
    if (request->loop_head)
        return build_loop_at(stage, request->loop_head, error);
    if (!request->is_function)
        return build_as_written(stage, may_loop, error);
    stage->survey.is_opaque = true;
    template_mend_in_place(request);
    read_flow(stage, request->body.address);
    return call_build(stage, error);
}

bool loop_build(const struct loop_request *request, struct user_snippet *snippet,
                struct error *error)
{
    if (!check_size(request, error))
        return false;
    struct bytes original = bytes_of(request->image, &request->body);
    buffer_append(&snippet->original, original.data, original.size);
    struct stage *stage = memory_allocate(1, sizeof *stage);
    stage->request = request;
    stage->snippet = snippet;
    stage->start = *request->start;
    stage->address = stage->start.code_address ? stage->start.code_address : STATE_CODE_ADDRESS;
    bool ok = build(stage, error) && (stage_finish(stage) || error_set(error, TOO_FAR));
    stage_free(stage);
    free(stage);
    return ok;
}
