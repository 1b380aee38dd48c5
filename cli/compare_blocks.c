#include "cli/compare_blocks.h"

#include "planner/x86/trapped.h"
#include "reports/model/predictions.h"

#include <stdio.h>

enum {
    ROWS_IN_A_TABLE = 30,
};

/* The columns of predictions/totals. */
enum total {
    TOTAL_JUDGED,
    TOTAL_LEFT_OUT,
    TOTAL_MEAN,
    TOTAL_MEDIAN,
    TOTAL_CLOSE,
    TOTAL_WEIGHTED,
    TOTAL_FIRST_PROBLEM,
};

bool compare_blocks_choose(struct block_comparison *comparison, struct database *database,
                           int64_t run_id, bool is_asked_for)
{
    enum {
        ID,
        UARCH
    };
    struct query *runs =
        database_query(database, "predictions/choose_run", VALUES(value_id(run_id), is_asked_for));
    comparison->run_id = 0;
    while (query_next(runs)) {
        comparison->run_id = query_integer(runs, ID);
        text_copy(comparison->mcpu, sizeof comparison->mcpu, query_text(runs, UARCH));
    }
    return comparison->run_id != 0;
}

/* Their time says nothing of the CPU, and is so long that one of them would decide a mean. */
static void mark_trapped(struct database *database)
{
    enum {
        FORM_ID,
        ENCODING
    };
    struct target target;
    struct buffer code = {0};
    target_open(&target, NULL);
    struct query *blocks = database_query(database, "predictions/in_virtual_machine", NO_VALUES);
    while (query_next(blocks)) {
        buffer_clear(&code);
        buffer_append_unhex(&code, query_text_or(blocks, ENCODING, ""));
        const char *mnemonic = trapped_find(&target, buffer_bytes(&code));
        if (mnemonic)
            database_execute(database, "predictions/set_trapped",
                             VALUES(query_integer(blocks, FORM_ID), mnemonic));
    }
    buffer_free(&code);
    target_close(&target);
}

static bool print_totals(const struct block_comparison *comparison, const struct query *totals,
                         struct error *error)
{
    long long judged = query_integer(totals, TOTAL_JUDGED);
    long long left_out = query_integer(totals, TOTAL_LEFT_OUT);
    if (judged == 0)
        return error_set(error, "run %lld has no block with both a result and a prediction%s%s",
                         (long long)comparison->run_id, left_out ? ": " : "",
                         query_text_or(totals, TOTAL_FIRST_PROBLEM, ""));
    fprintf(stderr,
            "llvm-mca %s for %s%s, over %lld blocks of run %lld: mean error %.1f%%, median %.1f%%",
            comparison->llvm.version, comparison->mcpu,
            llvm_is_built(&comparison->llvm) ? " as built" : "", judged,
            (long long)comparison->run_id, query_real(totals, TOTAL_MEAN),
            query_real(totals, TOTAL_MEDIAN));
    if (!isnan(query_real(totals, TOTAL_WEIGHTED)))
        fprintf(stderr, ", %.1f%% weighted by time", query_real(totals, TOTAL_WEIGHTED));
    fprintf(stderr, "; %.1f%% of them are within 10%%.\n", query_real(totals, TOTAL_CLOSE));
    if (left_out > 0)
        fprintf(stderr,
                "Left out: %lld that llvm-mca refuses or a hypervisor may trap; --format csv lists "
                "the reasons.\n",
                left_out);
    return true;
}

static bool print(const struct block_comparison *comparison, struct database *database,
                  struct error *error)
{
    bool is_table = comparison->format == FORMAT_TABLE;
    long top = comparison->top ? comparison->top : is_table ? ROWS_IN_A_TABLE : -1;
    mark_trapped(database);
    database_execute(database, "predictions/create_errors", NO_VALUES);
    rows_print_query(database_query(database,
                                    is_table ? "predictions/brief_errors" : "predictions/errors",
                                    VALUES(top)),
                     comparison->format, "");
    fflush(stdout);
    bool ok = true;
    struct query *totals = database_query(database, "predictions/totals", NO_VALUES);
    while (query_next(totals))
        ok = print_totals(comparison, totals, error);
    return ok && database_check(database, error);
}

bool compare_blocks(const struct block_comparison *comparison, struct database *database,
                    struct error *error)
{
    struct mca mca = {0};
    bool ok = mca_open(&mca, &comparison->llvm, comparison->mcpu, error) &&
              predictions_make(database, comparison->run_id, &mca, error) &&
              print(comparison, database, error);
    mca_close(&mca);
    return ok;
}
