#include "planner/user/x86/pass.h"

#include "planner/user/x86/addresses.h"
#include "planner/user/x86/copies.h"
#include "planner/user/x86/glue.h"
#include "planner/user/x86/trips.h"

#include <string.h>

/* A branch in the copy, whose target is known once all nodes have their place. */
struct link {
    size_t end;
    int32_t node;
};

struct straightening {
    struct stage *stage;
    const struct flow_loop *loop;
    ARRAY(struct link) links;
};

/* What leads up to the loop sets its constants and pointers, so it joins the set-up. It goes one
 * way without branching, and each call in it just returns something. */
static void add_prelude(struct stage *stage, const struct flow_loop *loop)
{
    int32_t *way = memory_allocate(stage->flow.nodes.count, sizeof *way);
    size_t length = flow_find_way(&stage->flow, loop->head, way);
    for (size_t i = 0; i < length; i++) {
        const struct flow_node *node = &stage->flow.nodes.items[way[i]];
        if (node->action == ACTION_CALL)
            glue_access(&stage->setup.code, GLUE_LOAD, RAX, RESULTS_ADDRESS + 8 * i, 8);
        else if (node->action != ACTION_JUMP && node->action != ACTION_BRANCH)
            template_add_instruction(&stage->setup, stage->request, node->address, node->size);
        stage->survey.uses_memory |= node->action == ACTION_CALL;
    }
    free(way);
}

/* The way that the prelude takes may be one that no real call could, and then fault. */
static void open_rehearsal(struct stage *stage, const struct flow_loop *loop)
{
    size_t size = stage->setup.code.size;
    size_t fixed = stage->setup.fixed.count;
    add_prelude(stage, loop);
    stage_open_rehearsal(stage, SNIPPET_LOOP, loop);
    if (!stage->request->is_function || stage->setup.code.size == size)
        return;
    rehearsal_run(&stage->rehearsal, 2);
    if (stage->rehearsal.ending != ENDED_MISHAP || stage->rehearsal.passes > 0)
        return;
    stage->setup.code.size = size;
    stage->setup.fixed.count = fixed;
    stage_open_rehearsal(stage, SNIPPET_LOOP, loop);
}

static void add_link(struct straightening *work, struct bytes opcode, int32_t node)
{
    struct buffer *code = &work->stage->body.code;
    buffer_append(code, opcode.data, opcode.size);
    buffer_append(code, &(int32_t){0}, sizeof(int32_t));
    if (flow_loop_holds(work->loop, node))
        *ARRAY_PUSH(&work->links) = (struct link){code->size, node};
}

/* `following` is the node that comes next in the copy. */
static void add_node(struct straightening *work, int32_t position, int32_t following)
{
    struct stage *stage = work->stage;
    const struct flow_node *node = &stage->flow.nodes.items[position];
    int32_t next = node->next;
    if (node->action == ACTION_BRANCH) {
        const struct scene *scene = rehearsal_scene_at(&stage->rehearsal, node->address);
        uint8_t condition = scene && scene->branch.loop == work->loop
                                ? trips_staying_condition(scene)
                                : node->condition;
        add_link(work, (struct bytes){(const uint8_t[]){0x0f, 0x80 | (condition & 15)}, 2},
                 node->target);
        next = flow_loop_holds(work->loop, next) ? next : node->target;
    } else if (node->action == ACTION_JUMP) {
        if (node->target_address == 0)
            stage->snippet->refusal = "this loop jumps through a table and has no counter that can "
                                      "be set; time its function";
        next = node->target;
    } else {
        template_add_instruction(&stage->body, stage->request, node->address, node->size);
    }
    if (next != following || node->action == ACTION_JUMP)
        add_link(work, (struct bytes){(const uint8_t[]){0xe9}, 1}, next);
}

/* Makes the body one pass from the head on, whose exits stay and whose way back leads onwards. */
static void straighten(struct stage *stage, const struct flow_loop *loop)
{
    struct straightening work = {stage, loop};
    size_t count = loop->members.count;
    size_t head = 0;
    while (loop->members.items[head] != loop->head)
        head++;
    size_t *offsets = memory_allocate(stage->flow.nodes.count, sizeof *offsets);
    for (size_t i = 0; i < count; i++) {
        int32_t node = loop->members.items[(head + i) % count];
        offsets[node] = stage->body.code.size;
        add_node(&work, node, loop->members.items[(head + i + 1) % count]);
    }
    offsets[loop->head] = stage->body.code.size;
    ARRAY_EACH(link, &work.links) {
        int32_t distance = (int32_t)(offsets[link->node] - link->end);
        memcpy(stage->body.code.data + link->end - sizeof distance, &distance, sizeof distance);
    }
    free(offsets);
    free(work.links.items);
}

static bool build_from_copies(struct stage *stage, const struct flow_loop *loop)
{
    uint32_t instructions = (uint32_t)loop->members.count;
    uint32_t wanted = copies_wanted(stage, instructions, stage->snippet->original.size);
    uint32_t period = copies_rehearse(stage, wanted);
    straighten(stage, loop);
    if (!stage->request->loop_instructions && !stage->start.code_address)
        user_snippet_add_note(stage->snippet,
                              "its passes cannot be counted out, so copies of it run in a row");
    return copies_lay_out(stage, wanted, period, instructions);
}

bool pass_build(struct stage *stage, const struct flow_loop *loop, struct error *error)
{
    const struct loop_request *request = stage->request;
    struct user_snippet *snippet = stage->snippet;
    buffer_clear(&snippet->original);
    ARRAY_EACH(member, &loop->members) {
        const struct flow_node *node = &stage->flow.nodes.items[*member];
        buffer_append(&snippet->original,
                      image_bytes(request->image, node->address, node->size).data, node->size);
    }
    snippet->instructions = (uint32_t)loop->members.count;
    template_mend_in_place(request);
    open_rehearsal(stage, loop);
    bool may_stay = !request->loop_instructions && !stage->start.code_address;
    return (may_stay && trips_build(stage)) || build_from_copies(stage, loop) ||
           error_set(error, TOO_FAR);
}
