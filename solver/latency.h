/* A pair's latency, from its chains and their helpers. */
#pragma once

#include "schema/database.h"

enum {
    LATENCY_DOUBT_SIZE = 200,
};

/* One chain's result, per copy of the form. */
struct chain_result {
    int64_t job_id; /* 0 if there is no such chain, and then the rest means nothing */
    double total;   /* NAN if it or a helper failed or is unfinished */
    double helpers; /* their share of the total */
    double memory;  /* the part of that share that is loads and stores */
    double spread;
    char doubt[LATENCY_DOUBT_SIZE]; /* why it or a helper cannot be trusted, or empty */
};

enum pair_class {
    PAIR_PLAIN,
    PAIR_SAME_REGISTER,
    PAIR_FALSE_DEPENDENCY, /* its direct chain is stretched from the start */
    PAIR_PACED,
};

struct pair_evidence {
    struct chain_result direct, stretched, detour;
    /* Stretched chains are averaged. Net of helpers: the first, and the most that another lacks of
     * it. */
    double first_stretched, stretched_loss;
    unsigned stretched_count;
    double throughput; /* of the form on the same data, or NAN */
    enum pair_class class;
    bool is_upper_bound, is_through_memory;
};

/* Borrows the evidence. */
struct latency {
    double cycles; /* NAN if there is none */
    const struct chain_result *chain;
    const char *quality, *reason;
    bool is_hidden;     /* the direct chain does not prove a dependency: it needs stretching */
    bool is_fractional; /* it may have waited for a port or the front end: it needs another */
    bool is_eliminated, is_upper_bound;
};

/* Adds a chain, by its job's label. Stretched chains come from the shortest to the longest. Start
 * with evidence that has no chains. */
void latency_add_chain(struct pair_evidence *evidence, const char *label,
                       const struct chain_result *chain);
/* Chooses the chain that speaks for the pair, and takes its helpers off. `quality` is NULL only
 * while there is no result and no doubt, and a doubt of that chain's makes it unstable. */
struct latency latency_judge(const struct pair_evidence *evidence);
/* Whether noise explains all that lies between `cycles`, found in a loop of `total`, and a whole
 * number. */
bool latency_is_whole(double cycles, double total);

/* Judges and stores every helper of the run, and its choice among them. Returns the least job id
 * of those that changed, or INT64_MAX. */
int64_t latency_solve_helpers(struct database *database, int64_t run_id);
/* That, and then the pairs of every form that has new evidence. */
void latency_solve(struct database *database, int64_t run_id);
