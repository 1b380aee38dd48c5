/* `compare` over a run of `measure`: llvm-mca's error on each block or snippet, worst first. */
#pragma once

#include "cli/rows.h"
#include "reports/llvm/tools.h"

struct block_comparison {
    int64_t run_id;
    char mcpu[64];
    struct llvm llvm;
    long top; /* 0 for the default */
    enum format format;
};

/* Sets the run and its CPU's name, and returns whether there is such a run: the one that `run_id`
 * names or, with 0, the newest if `is_asked_for` or if the database has nothing else. */
bool compare_blocks_choose(struct block_comparison *comparison, struct database *database,
                           int64_t run_id, bool is_asked_for);
bool compare_blocks(const struct block_comparison *comparison, struct database *database,
                    struct error *error);
