/* A pair's latency, from its chains and their helpers. */
#pragma once

#include "schema/database.h"

/* One chain's result, per copy of the form. */
struct chain_result {
    int64_t job_id; /* 0 if there is no such chain */
    double total;   /* NAN if it or a helper failed or is unfinished */
    double helpers; /* their measured share of the total */
    double spread;
    bool is_settled; /* its helpers too */
};

struct pair_evidence {
    struct chain_result direct, stretched;
    double throughput;     /* of the form on the same data, or NAN */
    double assumed_cycles; /* the least that its unmeasurable helpers take */
    bool is_upper_bound, is_same_register;
};

struct latency {
    double cycles; /* NAN if there is none */
    const struct chain_result *chain;
    const char *quality, *reason;
    bool is_hidden; /* the direct chain cannot tell the latency from the throughput */
    bool is_eliminated, is_upper_bound;
};

struct latency latency_judge(const struct pair_evidence *evidence);
/* Judges and stores every pair of the run. */
void latency_solve(struct database *database, int64_t run_id);
