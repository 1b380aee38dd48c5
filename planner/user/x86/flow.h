/* The control flow of a stretch of machine code, and its loops. */
#pragma once

#include "isa/x86/operation.h"
#include "planner/user/x86/image.h"

enum {
    FLOW_NOWHERE = -1,
};

struct flow_node {
    uint64_t address;
    uint8_t size, condition;
    enum action action;
    int32_t next, target; /* the nodes that may follow it, or FLOW_NOWHERE */
    uint64_t target_address;
    size_t first_case, case_count; /* of a jump through a table, among the flow's cases */
};

struct flow_loop {
    int32_t head, first, last; /* nodes: where each pass begins; the lowest and the highest */
    ARRAY(int32_t) members;    /* in address order */
    bool is_innermost;
};

/* Starts zeroed. */
struct flow {
    ARRAY(struct flow_node) nodes; /* in address order */
    ARRAY(int32_t) cases;
    ARRAY(struct flow_loop) loops; /* by their lowest address */
};

/* `address` is that of the code's first byte, where it is entered. */
void flow_read(struct flow *flow, struct bytes code, uint64_t address);
/* The node that starts at the address, or FLOW_NOWHERE. */
int32_t flow_node_at(const struct flow *flow, uint64_t address);
bool flow_loop_holds(const struct flow_loop *loop, int32_t node);
bool flow_is_nested(const struct flow *flow, const struct flow_loop *loop);
/* Whether it is a conditional branch with one way in the loop and one out of it. */
bool flow_is_exit(const struct flow *flow, const struct flow_loop *loop, int32_t node);
/* Writes the nodes of a shortest way from the entry to the goal, without the goal. `way` has room
 * for every node. Returns their number, which is 0 if there is no way. */
size_t flow_find_way(const struct flow *flow, int32_t goal, int32_t *way);
void flow_free(struct flow *flow);
