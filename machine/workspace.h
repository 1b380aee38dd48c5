/* Private to this folder: the steps of a prediction, and what they hand to each other. */
#pragma once

#include "machine/predict.h"

enum {
    NO_NODE = UINT32_MAX,
};

enum node_kind {
    NODE_LOAD,
    NODE_OPERATION, /* the instruction's own uops, and its first result */
    NODE_RESULT,    /* a further one */
    NODE_STORE,     /* its data can be forwarded */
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
    ARRAY(struct node) nodes; /* in program order */
    ARRAY(struct edge) edges;
    struct buffer scratch; /* for one step at a time */
};

/* Zeroed, and good until the next call. */
void *workspace_scratch(struct workspace *workspace, size_t size);
void workspace_add_limit(struct workspace *workspace, struct limit limit);

/* The steps, in order. */
void costs_find(struct workspace *workspace);
void limits_add_throughputs(struct workspace *workspace);
void graph_build(struct workspace *workspace);
void chain_find(struct workspace *workspace, bool lists_links);
/* The cycles of a pass in the steady state. */
double simulate(struct workspace *workspace, bool records_timeline);
void pressure_spread(struct workspace *workspace);
