#include "machine/facts.h"

const char *const fact_names[FACT_COUNT] = {
    [FACT_DISPATCH_WIDTH] = "dispatch_width",
    [FACT_ACCESSES_PER_CYCLE] = "accesses_per_cycle",
    [FACT_STORES_PER_CYCLE] = "stores_per_cycle",
    [FACT_SCATTERED_STORES_PER_CYCLE] = "scattered_stores_per_cycle",
    [FACT_STORE_COMMIT_BLOCK] = "store_commit_block",
    [FACT_TAKEN_BRANCHES_PER_CYCLE] = "taken_branches_per_cycle",
    [FACT_REORDER_BUFFER] = "reorder_buffer",
    [FACT_L1_LATENCY] = "l1_latency",
    [FACT_STORE_FORWARDING] = "store_forwarding",
    [FACT_STORE_FORWARDING_FAILURE] = "store_forwarding_failure",
    [FACT_MEMORY_RENAMING] = "memory_renaming",
};
