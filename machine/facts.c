#include "machine/facts.h"

#include <math.h>

const char *const fact_names[FACT_COUNT] = {
    [FACT_DISPATCH_WIDTH] = "dispatch_width",
    [FACT_VECTOR_DISPATCH_WIDTH] = "vector_dispatch_width",
    [FACT_ACCESSES_PER_CYCLE] = "accesses_per_cycle",
    [FACT_INDEXED_ACCESSES_PER_CYCLE] = "indexed_accesses_per_cycle",
    [FACT_VECTOR_ACCESSES_PER_CYCLE] = "vector_accesses_per_cycle",
    [FACT_STREAMING_STORE_PENALTY] = "streaming_store_cycles",
    [FACT_STORES_PER_CYCLE] = "stores_per_cycle",
    [FACT_SCATTERED_STORES_PER_CYCLE] = "scattered_stores_per_cycle",
    [FACT_STORE_COMMIT_BLOCK] = "store_commit_block",
    [FACT_TAKEN_BRANCHES_PER_CYCLE] = "taken_branches_per_cycle",
    [FACT_MISPREDICT_PENALTY] = "mispredict_penalty",
    [FACT_REORDER_BUFFER] = "reorder_buffer",
    [FACT_INTEGER_REGISTERS] = "integer_registers",
    [FACT_VECTOR_REGISTERS] = "vector_registers",
    [FACT_STORE_QUEUE] = "store_queue",
    [FACT_INTEGER_SCHEDULER] = "integer_scheduler",
    [FACT_VECTOR_SCHEDULER] = "vector_scheduler",
    [FACT_VECTOR_BACKLOG] = "vector_backlog",
    [FACT_LOAD_SCHEDULER] = "load_scheduler",
    [FACT_L1_LATENCY] = "l1_latency",
    [FACT_STORE_FORWARDING] = "store_forwarding",
    [FACT_STORE_FORWARDING_FAILURE] = "store_forwarding_failure",
    [FACT_STORE_FORWARDING_FAILURE_INTERVAL] = "store_forwarding_failure_interval",
    [FACT_STORE_FORWARDING_SAME_ADDRESS] = "store_forwarding_same_address",
    [FACT_STORE_FORWARDING_UPDATE] = "store_forwarding_update",
    [FACT_PAGE_ALIASING_PENALTY] = "page_aliasing_penalty",
    [FACT_LOAD_ACROSS_LINE] = "load_across_line",
    [FACT_VECTOR_LOAD_ACROSS_LINE] = "vector_load_across_line",
    [FACT_LOAD_LATENCY_ACROSS_LINE] = "load_latency_across_line",
    [FACT_STORE_ACROSS_LINE] = "store_across_line",
    [FACT_VECTOR_STORE_ACROSS_LINE] = "vector_store_across_line",
    [FACT_STORE_ACROSS_PAGE] = "store_across_page",
    [FACT_LATER_LINK_PENALTY] = "later_link_cycles",
    [FACT_MIXED_LATENCY_PENALTY] = "mixed_latency_cycles",
    [FACT_LOADED_PAIR_PENALTY] = "loaded_pair_cycles",
    [FACT_BYPASS_INTEGER_FADD] = "bypass_integer_fadd",
    [FACT_BYPASS_INTEGER_FMUL] = "bypass_integer_fmul",
    [FACT_BYPASS_SHUFFLE_FADD] = "bypass_shuffle_fadd",
    [FACT_BYPASS_SHUFFLE_FMUL] = "bypass_shuffle_fmul",
    [FACT_BYPASS_LOGIC_FADD] = "bypass_logic_fadd",
    [FACT_BYPASS_FADD_FMUL] = "bypass_fadd_fmul",
    [FACT_BYPASS_INTEGER_SHUFFLE] = "bypass_integer_shuffle",
    [FACT_BYPASS_INTEGER_IMUL] = "bypass_integer_imul",
};

const char *const curve_names[CURVE_COUNT] = {
    [CURVE_LINE] = "line_cycles",
    [CURVE_LOOP] = "loop_cycles",
    [CURVE_SPLIT_LOOP] = "split_loop_cycles",
    [CURVE_INNER_LOOP] = "inner_loop_cycles",
    [CURVE_STORE_LINE] = "store_line_cycles",
    [CURVE_DEPENDENT_PAIR] = "dependent_pair_cycles",
    [CURVE_CONSTANT_CHAIN] = "constant_chain_cycles",
};

double measured_curve_at(const struct measured_curve *curve, double x)
{
    if (curve->count == 0)
        return NAN;
    size_t above = 0;
    while (above + 1 < curve->count && curve->x[above] < x)
        above++;
    if (above == 0 || x >= curve->x[above])
        return curve->cycles[above];
    double share = (curve->x[above] - x) / (curve->x[above] - curve->x[above - 1]);
    return curve->cycles[above] + share * (curve->cycles[above - 1] - curve->cycles[above]);
}
