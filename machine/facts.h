/* The core facts that the predictor reads. docs/core.md defines them. */
#pragma once

enum fact {
    FACT_DISPATCH_WIDTH,
    FACT_ACCESSES_PER_CYCLE,
    FACT_STORES_PER_CYCLE,
    FACT_SCATTERED_STORES_PER_CYCLE,
    FACT_STORE_COMMIT_BLOCK,
    FACT_TAKEN_BRANCHES_PER_CYCLE,
    FACT_REORDER_BUFFER,
    FACT_L1_LATENCY,
    FACT_STORE_FORWARDING,
    FACT_STORE_FORWARDING_FAILURE,
    FACT_MEMORY_RENAMING,
    FACT_COUNT,
};

extern const char *const fact_names[FACT_COUNT];
