/* Users' code on one CPU: the prediction, how far it can be trusted, and what it means. */
#pragma once

#include "isa/x86/trace.h"
#include "machine/predict.h"
#include "support/text.h"

/* What `measure` found. */
struct subject_timing {
    const char *status; /* NULL if the code was not run */
    const char *remark; /* why it failed or did not settle, or NULL */
    double cycles;
};

/* A loop, a block or a call. It owns nothing. */
struct subject {
    const char *name;
    const char *note;    /* how it was read, or NULL */
    const char *problem; /* why there is no code, or NULL */
    struct bytes code;
    const struct trace *trace;
    bool is_call;
    size_t line;      /* in a file of blocks, or 0 */
    double frequency; /* of a block, or NAN */
    struct subject_timing timing;
};

/* An instruction of the code, which a call may run many times. */
struct analysis_line {
    size_t instruction; /* of the body: the first time that it runs */
    size_t times;
    bool is_critical;
    bool is_limiting; /* it has a part in the bottleneck */
};

/* A link of the critical chain. In a call, one for all the times that its line runs. */
struct analysis_link {
    size_t line;
    double cycles;
    const char *through; /* a register, or "memory" */
    unsigned passes;     /* since the link before */
};

struct analysis {
    /* The CPU: */
    struct machine machine;
    struct translator *translator;
    char *uarch, *cpu;
    char label[48];  /* short, and unlike that of any CPU beside it; for the caller to set */
    bool is_partial; /* its sweep is unfinished, or left out a mode */
    bool is_host;    /* timings are of this CPU; for the caller to set */
    /* The last subject: */
    const struct subject *subject;
    const char *status; /* ok, uncertain, unstable, skipped or failed */
    double predicted;   /* NAN if there is no prediction, and then `error` says why */
    struct buffer error, note;
    text_list missing_forms; /* those that a sweep could add */
    struct loop_body body;
    struct prediction prediction;
    /* From DETAIL_REASONS on: */
    ARRAY(struct analysis_line) lines; /* in the order in which they first run */
    ARRAY(size_t) line_of;             /* each instruction of the body */
    ARRAY(struct analysis_link) links;
};

/* False, with nothing to close, unless the run is a sweep. It must not move while it is open. */
bool analysis_open_cpu(struct analysis *analysis, struct database *database, int64_t run_id);
/* The results last until the next call, and the subject must too. */
void analysis_make(struct analysis *analysis, const struct subject *subject, enum detail detail);
void analysis_close_cpu(struct analysis *analysis);

/* Adds the names of the subject's forms that the list lacks. It needs no sweep. */
void subject_list_forms(const struct subject *subject, struct database *database, text_list *names);

/* The address and the bytes of an instruction of the body. */
const struct trace_step *analysis_step(const struct analysis *analysis, size_t instruction);
/* Whether it is the call of a function, and so not in the user's code. */
bool analysis_is_callers(const struct analysis *analysis, size_t instruction);
/* The subject's, if it was measured on this CPU; else NAN. */
double analysis_measured(const struct analysis *analysis);
/* Whether the figure would be another, were this assumption wrong or this gap filled. */
bool assumption_is_doubt(const struct assumption *assumption);
