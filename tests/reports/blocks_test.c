#include "tests/harness/results.h"

#define DB "opsweep.db"

/* Three chains of `imul`, which take llvm-mca 3 cycles each, and a `cpuid` on line 6. */
static void measure_blocks(const char *hypervisor)
{
    test_write_file("blocks.csv",
                    "480fafc0,1\n480fafdb,3\nnonsense\n0f0b,1\n480fafc9,1\n31c00fa2,1\n");
    EXPECT(0, "measure", "--blocks", "blocks.csv", "--db", DB);
    CHECK_TEXT(
        test_sql(DB,
                 "UPDATE form_results SET throughput = CASE line WHEN 1 THEN 3 WHEN 2 THEN 6 "
                 "WHEN 5 THEN 1.5 ELSE 50000 END FROM blocks WHERE blocks.form_id = "
                 "form_results.form_id AND throughput NOTNULL; UPDATE runs SET hypervisor = %s",
                 hypervisor),
        "");
}

static void blocks_are_ranked_by_their_error_in_the_steady_state(void)
{
    measure_blocks("'KVM'");
    const struct program *program = EXPECT(0, "compare", "--mcpu", "znver3", "--format", "json");
    CHECK_TEXT(test_sql(DB,
                        "SELECT value ->> 'line', value ->> 'error_percent', value ->> 'problem' "
                        "FROM json_each('%s')",
                        OUTPUT(program)),
               "5|100|\n2|-50|\n1|0|\n6||a hypervisor may trap its cpuid");
    CHECK_CONTAINS(ERRORS(program), "3 blocks of run 1: mean error 50.0%, median 50.0%, 46.7%");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "compare", "--blocks", "--mcpu", "znver3", "--top", "1")),
                   "imul rcx, rcx");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "compare", "--differences")), "only");
    results_create("s.db");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "compare", "--db", "s.db", "--blocks")), "measure --blocks");
}

static void nothing_is_trapped_on_bare_metal(void)
{
    measure_blocks("NULL");
    CHECK_CONTAINS(ERRORS(EXPECT(0, "compare", "--mcpu", "znver3")), "4 blocks of run 1");
}

const struct test tests[] = {TEST(blocks_are_ranked_by_their_error_in_the_steady_state),
                             TEST(nothing_is_trapped_on_bare_metal),
                             {0}};
