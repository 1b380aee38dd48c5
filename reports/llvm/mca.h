/* One CPU's scheduling model, as llvm-mca shows it. */
#pragma once

#include "reports/llvm/tools.h"
#include "schema/database.h"
#include "support/text.h"

struct mca_group {
    char *name;
    char *members; /* the names of resources, separated by ", " */
};

struct mca {
    const struct llvm *llvm;
    char cpu_option[80];
    int dispatch_width;
    double start_seconds; /* of CPU time for a call that does nothing: how quick this build is */
    text_list units; /* such as Zn3FP1; those of a resource that has several are Zn3Load.0, ... */
    ARRAY(struct mca_group) groups; /* only LLVM 22 and later name them */
    struct database *json;          /* in memory, to read the tool's output */
};

/* Entries; NAN for one that the model leaves without a limit. */
struct mca_buffers {
    double reorder_buffer, integer_registers, vector_registers, load_queue, store_queue;
};

/* The cycle in which an instruction reached each stage. */
struct mca_timing {
    int dispatched, ready, issued, executed;
};

/* A question and its answer. Set the first four fields and zero the rest. */
struct mca_snippet {
    char *text;        /* owned; one instruction a line, as llvm_append_tidy leaves it */
    const char *class; /* or NULL; a model that lacks one snippet of a class lacks them all */
    bool is_typical;   /* its class alone decides its tables, so one snippet can answer for all */
    bool may_crash;    /* a hint, which saves time */
    char *problem;     /* why there is no answer, or NULL */
    /* From mca_describe: */
    double latency, uops, throughput;
    double *pressure; /* cycles on each of the model's units */
    /* From mca_simulate: */
    double cycles; /* per iteration */
    /* From mca_trace: */
    ARRAY(struct mca_timing) timings;
};

/* Fails if this LLVM has no model of the CPU. Call mca_close even after a failure. */
bool mca_open(struct mca *mca, const struct llvm *llvm, const char *cpu, struct error *error);
void mca_close(struct mca *mca);
/* Another CPU's model, for mca_trace alone. It borrows from `mca`, and needs no closing. */
struct mca mca_for_cpu(const struct mca *mca, const char *cpu);
bool mca_read_buffers(const struct mca *mca, struct mca_buffers *buffers, struct error *error);

/* Each leaves out the snippets that have a problem or no text, and gives one to those that llvm-mca
 * refuses, crashes on or never finishes. */

/* The model's tables, for snippets of one instruction. */
bool mca_describe(struct mca *mca, struct mca_snippet *snippets, size_t count, struct error *error);
/* Simulates each snippet once, with no limit on dispatch. From LLVM 22 on, its first instruction
 * takes longer than any ReadAdvance, whatever the model says. */
bool mca_trace(struct mca *mca, struct mca_snippet *snippets, size_t count, struct error *error);
/* Simulates each snippet as a loop. Its cycles are of the steady state, without the pipeline's
 * fill. */
bool mca_simulate(struct mca *mca, struct mca_snippet *snippets, size_t count, struct error *error);
void mca_snippet_free(struct mca_snippet *snippet);
