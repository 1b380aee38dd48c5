/* A database's results as llvm-exegesis's benchmarks. */
#pragma once

#include "reports/exegesis/benchmark.h"
#include "reports/llvm/tools.h"
#include "schema/database.h"

/* One of llvm-exegesis's validation counters, and the event that was counted for it. */
struct results_counter {
    const char *name, *event;
};

struct results_request {
    struct database *database; /* with `scope` chosen */
    const struct llvm *llvm;
    const char *mcpu; /* NULL for the CPU that was measured */
    enum benchmark_mode mode;
    const text_list *forms; /* to cover, in this order; NULL for all */
    bool keeps_failures;    /* a form without a result becomes a benchmark with an error */
    bool keeps_skipped;     /* and so does one that was not run */
    bool is_unmeasured;     /* the jobs were only planned */
    const struct results_counter *counters;
    size_t counter_count;
};

/* What was left out. */
struct results_omissions {
    size_t without_result, without_opcode;
};

/* Fails if `scope` has several CPUs. Free the list in any case. */
bool results_to_benchmarks(const struct results_request *request, benchmarks *list,
                           struct results_omissions *omissions, struct error *error);
