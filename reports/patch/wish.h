/* What one form asks of the patched model: that the chosen faults be mended, and that no verdict
 * get worse. */
#pragma once

#include "reports/patch/resources.h"
#include "reports/tablegen/profile.h"

/* What `latencies` calls each of an opcode's uses and defs; empty if nothing. */
struct end_names {
    struct end_name uses[TIMING_MOST_USES], defs[TIMING_MOST_DEFS];
};

struct wished_pair {
    size_t use, def;
    int cycles;
    double measured, shift;
    bool is_address, stays_wrong;
};

/* A figure that was not judged is NAN, and the form does not mind what becomes of it. */
struct wish {
    const struct sample *sample;     /* or NULL */
    const struct sched_write *write; /* its first; of a variant, the case that it takes */
    double share;
    bool is_plain;                   /* it is no special case of another form */
    bool is_chosen;                  /* a chosen finding is about it */
    int idiom, elimination;          /* 1 if the model is to gain it, and -1 if to lose it */
    struct timing timing;            /* that would do */
    ARRAY(struct wished_pair) pairs; /* those of the main source first */
    double uops, throughput;         /* as measured */
    bool minds_ports, keeps_wrong_uops;
};

struct wish_setting {
    struct database *database; /* with the table `chosen` */
    int64_t model_id;
    const struct resources *resources;
    double dispatch_width; /* as patched */
};

/* `stock` is what the unpatched model says of the form. False if the form was not compared. Free
 * `pairs` afterwards. */
bool wish_load(struct wish *wish, const struct wish_setting *setting, const char *form,
               const struct end_names *names, const struct timing *stock);
/* Changes only what the wish contradicts. */
void wish_fit(const struct wish *wish, const struct wish_setting *setting, struct timing *timing);
/* How many of the latencies, the uops and the resources it would change. */
unsigned wish_count_unmet(const struct wish *wish, const struct wish_setting *setting,
                          const struct timing *timing);
/* The defs that took as long as the first go on doing so. */
void timing_set_cost(struct timing *timing, const struct cost *cost);
