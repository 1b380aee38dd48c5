#include "planner/user/x86/flow.h"

/* The edges into each node: those of node n are sources[starts[n]] up to sources[starts[n + 1]]. */
struct predecessors {
    int32_t *starts, *sources;
};

/* A depth-first search. A node's descendants were entered after it and before it was left. */
struct search {
    int32_t *entered, *left;
};

int32_t flow_node_at(const struct flow *flow, uint64_t address)
{
    size_t low = 0;
    for (size_t high = flow->nodes.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (flow->nodes.items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < flow->nodes.count && flow->nodes.items[low].address == address ? (int32_t)low
                                                                                : FLOW_NOWHERE;
}

static void read_nodes(struct flow *flow, struct bytes code, uint64_t address)
{
    for (size_t offset = 0; offset < code.size;) {
        struct operation operation;
        operation_decode(&operation, (struct bytes){code.data + offset, code.size - offset},
                         address + offset);
        *ARRAY_PUSH(&flow->nodes) = (struct flow_node){.address = address + offset,
                                                       .size = operation.size,
                                                       .condition = operation.condition,
                                                       .action = operation.action,
                                                       .target_address = operation.target};
        offset += operation.size;
    }
    ARRAY_EACH(node, &flow->nodes) {
        bool jumps = node->action == ACTION_JUMP || node->action == ACTION_BRANCH;
        bool ends = node->action == ACTION_JUMP || node->action == ACTION_RETURN ||
                    node->action == ACTION_TRAP;
        node->next = ends ? FLOW_NOWHERE : flow_node_at(flow, node->address + node->size);
        node->target = jumps ? flow_node_at(flow, node->target_address) : FLOW_NOWHERE;
    }
}

static int32_t successor(const struct flow *flow, int32_t node, int which)
{
    return which == 0 ? flow->nodes.items[node].next : flow->nodes.items[node].target;
}

static struct predecessors find_predecessors(const struct flow *flow)
{
    int32_t count = (int32_t)flow->nodes.count;
    struct predecessors edges = {memory_allocate((size_t)count + 2, sizeof(int32_t)),
                                 memory_allocate(2 * (size_t)count, sizeof(int32_t))};
    for (int32_t edge = 0; edge < 2 * count; edge++)
        if (successor(flow, edge / 2, edge % 2) != FLOW_NOWHERE)
            edges.starts[successor(flow, edge / 2, edge % 2) + 2]++;
    for (int32_t node = 0; node < count; node++)
        edges.starts[node + 2] += edges.starts[node + 1];
    for (int32_t edge = 0; edge < 2 * count; edge++)
        if (successor(flow, edge / 2, edge % 2) != FLOW_NOWHERE)
            edges.sources[edges.starts[successor(flow, edge / 2, edge % 2) + 1]++] = edge / 2;
    return edges;
}

/* Code that only a jump table reaches is searched from its first instruction. */
static struct search search_all(const struct flow *flow)
{
    size_t count = flow->nodes.count;
    struct search search = {memory_allocate(count, sizeof(int32_t)),
                            memory_allocate(count, sizeof(int32_t))};
    int32_t *stack = memory_allocate(count, sizeof *stack);
    int32_t time = 0;
    for (int32_t root = 0; root < (int32_t)count; root++) {
        if (search.entered[root])
            continue;
        search.entered[root] = ++time;
        stack[0] = root;
        for (size_t depth = 1; depth > 0;) {
            int32_t node = stack[depth - 1];
            int32_t next = successor(flow, node, 0);
            if (next == FLOW_NOWHERE || search.entered[next])
                next = successor(flow, node, 1);
            if (next == FLOW_NOWHERE || search.entered[next]) {
                search.left[stack[--depth]] = time;
            } else {
                search.entered[next] = ++time;
                stack[depth++] = next;
            }
        }
    }
    free(stack);
    return search;
}

static int compare_nodes(const void *left, const void *right)
{
    return *(const int32_t *)left - *(const int32_t *)right;
}

/* A loop is the descendants of its head from which the head is reached again. `marks` holds, for
 * each node, one more than the last head that took it. */
static void gather_loop(struct flow *flow, int32_t head, const struct predecessors *edges,
                        const struct search *search, int32_t *marks)
{
    struct flow_loop loop = {.head = head, .is_innermost = true};
    for (size_t done = 0; done <= loop.members.count; done++) {
        int32_t node = done == 0 ? head : loop.members.items[done - 1];
        for (int32_t i = edges->starts[node]; i < edges->starts[node + 1]; i++) {
            int32_t source = edges->sources[i];
            if (marks[source] != head + 1 && search->entered[source] >= search->entered[head] &&
                search->entered[source] <= search->left[head]) {
                marks[source] = head + 1;
                *ARRAY_PUSH(&loop.members) = source;
            }
        }
    }
    if (loop.members.count == 0)
        return;
    qsort(loop.members.items, loop.members.count, sizeof(int32_t), compare_nodes);
    loop.first = loop.members.items[0];
    loop.last = loop.members.items[loop.members.count - 1];
    *ARRAY_PUSH(&flow->loops) = loop;
}

static int compare_loops(const void *left, const void *right)
{
    const struct flow_loop *one = left;
    const struct flow_loop *other = right;
    return one->first != other->first ? one->first - other->first : one->head - other->head;
}

static void find_loops(struct flow *flow)
{
    struct predecessors edges = find_predecessors(flow);
    struct search search = search_all(flow);
    int32_t *marks = memory_allocate(flow->nodes.count, sizeof *marks);
    for (int32_t head = 0; head < (int32_t)flow->nodes.count; head++)
        gather_loop(flow, head, &edges, &search, marks);
    ARRAY_EACH(loop, &flow->loops)
        marks[loop->head] = FLOW_NOWHERE;
    ARRAY_EACH(loop, &flow->loops)
        ARRAY_EACH(member, &loop->members)
            loop->is_innermost &= *member == loop->head || marks[*member] != FLOW_NOWHERE;
    if (flow->loops.count > 0)
        qsort(flow->loops.items, flow->loops.count, sizeof *flow->loops.items, compare_loops);
    free(marks);
    free(search.entered);
    free(search.left);
    free(edges.starts);
    free(edges.sources);
}

void flow_read(struct flow *flow, struct bytes code, uint64_t address)
{
    read_nodes(flow, code, address);
    if (flow->nodes.count > 0)
        find_loops(flow);
}

bool flow_loop_holds(const struct flow_loop *loop, int32_t node)
{
    return bsearch(&node, loop->members.items, loop->members.count, sizeof node, compare_nodes);
}

bool flow_is_exit(const struct flow *flow, const struct flow_loop *loop, int32_t node)
{
    return flow_loop_holds(loop, node) && flow->nodes.items[node].action == ACTION_BRANCH &&
           flow_loop_holds(loop, successor(flow, node, 0)) !=
               flow_loop_holds(loop, successor(flow, node, 1));
}

size_t flow_find_way(const struct flow *flow, int32_t goal, int32_t *way)
{
    int32_t *before = memory_allocate(flow->nodes.count, sizeof *before); /* counted from 1 */
    size_t queued = 1;
    way[0] = 0;
    for (size_t done = 0; done < queued; done++) {
        for (int which = 0; which < 2; which++) {
            int32_t next = successor(flow, way[done], which);
            if (next > 0 && !before[next]) {
                before[next] = way[done] + 1;
                way[queued++] = next;
            }
        }
    }
    size_t length = 0;
    for (int32_t node = goal; before[node]; node = before[node] - 1)
        length++;
    size_t left = length;
    for (int32_t node = goal; before[node]; node = before[node] - 1)
        way[--left] = before[node] - 1;
    free(before);
    return length;
}

void flow_free(struct flow *flow)
{
    ARRAY_EACH(loop, &flow->loops)
        free(loop->members.items);
    free(flow->loops.items);
    free(flow->nodes.items);
    *flow = (struct flow){0};
}
