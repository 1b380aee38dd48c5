#include "planner/user/x86/flow.h"

enum {
    MOST_TABLES = 32,
};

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

static bool is_indirect(const struct flow_node *node)
{
    return node->action == ACTION_JUMP && node->target_address == 0;
}

/* The nodes that may follow. `pair` lends its room. */
struct successors {
    const int32_t *nodes;
    size_t count;
};

static struct successors successors_of(const struct flow *flow, int32_t position, int32_t pair[2])
{
    const struct flow_node *node = &flow->nodes.items[position];
    if (node->case_count > 0)
        return (struct successors){flow->cases.items + node->first_case, node->case_count};
    size_t count = 0;
    if (node->next != FLOW_NOWHERE)
        pair[count++] = node->next;
    if (node->target != FLOW_NOWHERE)
        pair[count++] = node->target;
    return (struct successors){pair, count};
}

static struct predecessors find_predecessors(const struct flow *flow)
{
    int32_t count = (int32_t)flow->nodes.count;
    struct predecessors edges = {
        memory_allocate((size_t)count + 2, sizeof(int32_t)),
        memory_allocate(2 * (size_t)count + flow->cases.count, sizeof(int32_t))};
    int32_t pair[2];
    for (int32_t node = 0; node < count; node++) {
        struct successors next = successors_of(flow, node, pair);
        for (size_t i = 0; i < next.count; i++)
            edges.starts[next.nodes[i] + 2]++;
    }
    for (int32_t node = 0; node < count; node++)
        edges.starts[node + 2] += edges.starts[node + 1];
    for (int32_t node = 0; node < count; node++) {
        struct successors next = successors_of(flow, node, pair);
        for (size_t i = 0; i < next.count; i++)
            edges.sources[edges.starts[next.nodes[i] + 1]++] = node;
    }
    return edges;
}

/* Code that nothing is known to reach is searched from its first instruction. */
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
            int32_t pair[2];
            struct successors all = successors_of(flow, stack[depth - 1], pair);
            int32_t next = FLOW_NOWHERE;
            for (size_t i = all.count; i-- > 0;)
                next = search.entered[all.nodes[i]] ? next : all.nodes[i];
            if (next == FLOW_NOWHERE) {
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

/* Those that nothing leads to, but for padding. */
static bool *find_orphans(const struct flow *flow, const struct predecessors *edges)
{
    bool *is_orphan = memory_allocate(flow->nodes.count, sizeof *is_orphan);
    bool follows_padding = false;
    for (size_t i = 1; i < flow->nodes.count; i++) {
        enum action action = flow->nodes.items[i].action;
        bool is_unreached = edges->starts[i + 1] - edges->starts[i] == follows_padding;
        bool is_padding = is_unreached && (action == ACTION_NOTHING || action == ACTION_TRAP);
        is_orphan[i] = is_unreached && !is_padding;
        follows_padding = is_padding && action == ACTION_NOTHING;
    }
    return is_orphan;
}

/* Marks what leads to the node within one pass of a loop. Returns whether a loop's head does. */
static bool mark_way_to(const struct flow *flow, const struct predecessors *edges, int32_t goal,
                        bool *marks)
{
    int32_t *queue = memory_allocate(flow->nodes.count + 1, sizeof *queue);
    bool meets_head = false;
    queue[0] = goal;
    for (size_t done = 0, queued = 1; done < queued; done++) {
        int32_t node = queue[done];
        bool is_head = false;
        ARRAY_EACH(loop, &flow->loops)
            is_head |= loop->head == node;
        meets_head |= is_head;
        for (int32_t i = edges->starts[node]; !is_head && i < edges->starts[node + 1]; i++) {
            if (!marks[edges->sources[i]])
                queue[queued++] = edges->sources[i];
            marks[edges->sources[i]] = true;
        }
    }
    free(queue);
    return meets_head;
}

/* Code that nothing leads to is taken for the cases of jump tables. Of several tables, only those
 * in a known loop get any, and none that leads to them, or there would be loops where none are. */
static void find_cases(struct flow *flow)
{
    size_t tables = 0;
    ARRAY_EACH(node, &flow->nodes)
        tables += is_indirect(node);
    if (tables == 0 || tables > MOST_TABLES)
        return;
    struct predecessors edges = find_predecessors(flow);
    bool *is_orphan = find_orphans(flow, &edges);
    ARRAY_EACH(node, &flow->nodes) {
        if (!is_indirect(node))
            continue;
        bool *leads_to_it = memory_allocate(flow->nodes.count, sizeof *leads_to_it);
        bool is_known = tables == 1 ||
                        mark_way_to(flow, &edges, (int32_t)(node - flow->nodes.items), leads_to_it);
        node->first_case = flow->cases.count;
        for (size_t i = 0; is_known && i < flow->nodes.count; i++)
            if (is_orphan[i] && !leads_to_it[i])
                *ARRAY_PUSH(&flow->cases) = (int32_t)i;
        node->case_count = flow->cases.count - node->first_case;
        free(leads_to_it);
    }
    free(is_orphan);
    free(edges.starts);
    free(edges.sources);
}

static void forget_loops(struct flow *flow)
{
    ARRAY_EACH(loop, &flow->loops)
        free(loop->members.items);
    flow->loops.count = 0;
}

void flow_read(struct flow *flow, struct bytes code, uint64_t address)
{
    read_nodes(flow, code, address);
    if (flow->nodes.count == 0)
        return;
    find_loops(flow);
    find_cases(flow);
    if (flow->cases.count == 0)
        return;
    forget_loops(flow);
    find_loops(flow);
}

bool flow_loop_holds(const struct flow_loop *loop, int32_t node)
{
    return bsearch(&node, loop->members.items, loop->members.count, sizeof node, compare_nodes);
}

bool flow_is_nested(const struct flow *flow, const struct flow_loop *loop)
{
    ARRAY_EACH(other, &flow->loops)
        if (other != loop && flow_loop_holds(other, loop->head))
            return true;
    return false;
}

bool flow_is_exit(const struct flow *flow, const struct flow_loop *loop, int32_t node)
{
    return flow_loop_holds(loop, node) && flow->nodes.items[node].action == ACTION_BRANCH &&
           flow_loop_holds(loop, flow->nodes.items[node].next) !=
               flow_loop_holds(loop, flow->nodes.items[node].target);
}

size_t flow_find_way(const struct flow *flow, int32_t goal, int32_t *way)
{
    int32_t *before = memory_allocate(flow->nodes.count, sizeof *before); /* counted from 1 */
    size_t queued = 1;
    way[0] = 0;
    for (size_t done = 0; done < queued; done++) {
        int32_t pair[2];
        struct successors all = successors_of(flow, way[done], pair);
        for (size_t i = 0; i < all.count; i++) {
            int32_t next = all.nodes[i];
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
    forget_loops(flow);
    free(flow->loops.items);
    free(flow->nodes.items);
    free(flow->cases.items);
    *flow = (struct flow){0};
}
