/* A figure that belongs to no instruction: the code for each point of its curve, and the method by
 * which the solver reads the figure from that curve. */
#pragma once

#include "planner/plan.h"
#include "schema/core.h"

struct core_fact;

/* One point's job, being built. */
struct core_point {
    const struct core_fact *fact;
    unsigned x;
    bool is_baseline; /* on the curve that some methods compare with */
    struct filler_choice filler;
    struct snippet *snippet;
    double scale; /* from cycles per copy to the curve's cycles; starts as 1 */
};

struct core_axis {
    const char *unit;
    const unsigned *points; /* to begin with; a baseline has only the first */
    size_t count;
    unsigned step; /* unless 0, the solver may ask for any multiple of it */
};

#define AXIS(unit, step, ...)                                                                      \
    {                                                                                              \
        unit, (const unsigned[]){__VA_ARGS__},                                                     \
            sizeof((const unsigned[]){__VA_ARGS__}) / sizeof(unsigned), step                       \
    }
#define ONE_POINT AXIS("none", 0, 0)
/* For an effect that is too small to repeat within a few percent of itself. */
#define WITHOUT_AND_WITH AXIS("without or with", 0, 0, 1)

struct core_fact {
    const char *name, *unit;
    enum core_method method;
    /* A `problem` in the snippet leaves the point out. */
    void (*build)(struct core_point *point);
    struct core_axis axis;
    double parameter;    /* of the method */
    const char *if_flat; /* what it means if the curve has no knee */
    const char *ceiling; /* a fact that this one's experiment cannot see beyond */
    /* For `build`, where it serves several facts: */
    const char *forms[2];
    unsigned sizes[2];
};

/* Each ends with an empty one. */
extern const struct core_fact width_facts[], access_facts[], buffer_facts[], cache_facts[],
    branch_facts[], front_end_facts[], fusion_facts[], bypass_facts[], forwarding_facts[],
    crossing_facts[], stack_facts[], splitting_facts[], loop_facts[], scheduling_facts[];
