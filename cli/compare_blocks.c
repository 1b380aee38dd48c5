#include "cli/compare_blocks.h"

#include "reports/model/predictions.h"

#include <stdio.h>

enum {
    ROWS_IN_A_TABLE = 30,
};

bool compare_blocks_choose(struct block_comparison *comparison, struct database *database,
                           int64_t run_id, bool is_asked_for)
{
    struct query *runs =
        database_query(database, "predictions/choose_run", VALUES(value_id(run_id), is_asked_for));
    comparison->run_id = 0;
    while (query_next(runs)) {
        comparison->run_id = query_integer(runs, 0);
        text_copy(comparison->mcpu, sizeof comparison->mcpu, query_text(runs, 1));
    }
    return comparison->run_id != 0;
}

static bool print_totals(const struct block_comparison *comparison, const struct llvm *llvm,
                         const struct query *totals, struct error *error)
{
    long long predicted = query_integer(totals, 0);
    long long refused = query_integer(totals, 1);
    if (predicted == 0)
        return error_set(error, "run %lld has no block with both a result and a prediction%s%s",
                         (long long)comparison->run_id, refused ? ": " : "",
                         query_text_or(totals, 6, ""));
    fprintf(stderr,
            "llvm-mca %s for %s, over %lld blocks of run %lld: mean error %.1f%%, median %.1f%%",
            llvm->version, comparison->mcpu, predicted, (long long)comparison->run_id,
            query_real(totals, 2), query_real(totals, 3));
    if (!isnan(query_real(totals, 5)))
        fprintf(stderr, ", %.1f%% weighted by time", query_real(totals, 5));
    fprintf(stderr, "; %.1f%% of them are within 10%%.\n", query_real(totals, 4));
    if (refused > 0)
        fprintf(stderr, "It has no prediction for %lld more; --format csv lists the reasons.\n",
                refused);
    return true;
}

static bool print(const struct block_comparison *comparison, const struct llvm *llvm,
                  struct database *database, struct error *error)
{
    bool is_table = comparison->format == FORMAT_TABLE;
    long top = comparison->top ? comparison->top : is_table ? ROWS_IN_A_TABLE : -1;
    database_execute(database, "predictions/create_errors", NO_VALUES);
    rows_print_query(database_query(database,
                                    is_table ? "predictions/brief_errors" : "predictions/errors",
                                    VALUES(top)),
                     comparison->format, "");
    fflush(stdout);
    bool ok = true;
    struct query *totals = database_query(database, "predictions/totals", NO_VALUES);
    while (query_next(totals))
        ok = print_totals(comparison, llvm, totals, error);
    return ok && database_check(database, error);
}

bool compare_blocks(const struct block_comparison *comparison, struct database *database,
                    struct error *error)
{
    struct llvm llvm;
    struct mca mca = {0};
    bool ok = llvm_find(&llvm, comparison->llvm_bin, error) &&
              mca_open(&mca, &llvm, comparison->mcpu, error) &&
              predictions_make(database, comparison->run_id, &mca, error) &&
              print(comparison, &llvm, database, error);
    mca_close(&mca);
    return ok;
}
