/* Private to this folder: the steps of a prediction, and what they hand to each other. */
#pragma once

#include "machine/predict.h"

#define NO_NODE UINT32_MAX

/* As the core's facts take them. */
enum {
    LINE_SIZE = 64,
    PAGE_SIZE = 4096,
};

enum node_kind {
    NODE_OPERATION, /* the instruction's own uops, and its first result */
    NODE_RESULT,    /* a further one */
    NODE_SYNCHRONISATION,
    NODE_LOAD,
    NODE_STORE_ADDRESS,
    NODE_STORE, /* its data can be forwarded */
};

/* Node `from`, so many passes earlier, finishes at least `cycles` before the edge's own node. */
struct edge {
    uint32_t from;
    uint32_t passes;
    double cycles;
};

/* An event in a pass. */
struct node {
    enum node_kind kind;
    uint32_t instruction;
    uint32_t first_edge, edge_count;
    int result;     /* a register's number, or THROUGH_MEMORY */
    double latency; /* from the issue of its uops */
};

struct workspace {
    const struct machine *machine;
    const struct loop_body *body;
    struct prediction *prediction;
    ARRAY(uint32_t) stores;        /* the instructions that have one */
    ARRAY(uint32_t) stores_before; /* how many of those precede each instruction */
    ARRAY(struct node) nodes;      /* in program order */
    ARRAY(struct edge) edges;
    double load_latency;
    double failed_loads;   /* in a pass, whose forwarding fails */
    int may_be_renamed;    /* a load that is taken not to be, though it walks behind a store; or
                              WHOLE_LOOP */
    bool is_paced;         /* the scheduler is taken not to be full */
    struct buffer scratch; /* for one step at a time */
};

/* Zeroed, and good until the next call. */
void *workspace_scratch(struct workspace *workspace, size_t size);
void workspace_add_limit(struct workspace *workspace, struct limit limit);

/* The steps, in order. */
void costs_find(struct workspace *workspace);
void graph_build(struct workspace *workspace);
void ports_add_limits(struct workspace *workspace);
void front_end_add_limits(struct workspace *workspace);
void memory_add_limits(struct workspace *workspace);
/* The cycles a pass of the slowest chain. */
double chain_find(struct workspace *workspace, bool lists_links);
/* False if a loop whose limits allow so many cycles is too simple to take more. */
bool simulation_can_matter(struct workspace *workspace, double cycles);
/* The cycles of a pass in the steady state, and what held up dispatch most. */
struct limit simulate(struct workspace *workspace, bool records_timeline);
void pressure_spread(struct workspace *workspace);

/* The port time that the integer scheduler wastes in a pass. */
struct port_demand contention_find(const struct workspace *workspace);
/* The node whose result this one has, through any eliminated moves. */
uint32_t graph_origin(const struct workspace *workspace, uint32_t node);
