/* Whole sweeps of simulated cores, whose true ports the planner and the solver must find. */
#include "solver/solver.h"
#include "tests/harness/simulated_cpu.h"
#include "tests/harness/test.h"

#define DB "simulated.db"
#define SQL(...) test_sql(DB, __VA_ARGS__)
#define AVX2 "sse sse2 sse3 ssse3 sse4_1 sse4_2 popcnt lzcnt avx avx2 fma bmi1 bmi2"
#define AVX512 AVX2 " avx512f avx512vl avx512bw avx512dq"

static const struct simulated_form intel_forms[] = {{"rorx *", 1, 1, "06"},
                                                    {"shr *", 1, 1, "06"},
                                                    {"bt *", 1, 1, "06"},
                                                    {"cmov*", 1, 1, "06"},
                                                    {"jz *", 1, 1, "06"},
                                                    {"pdep *", 1, 3, "1"},
                                                    {"imul *", 1, 3, "1"},
                                                    {"lzcnt *", 1, 3, "1"},
                                                    {"mul *", 2, 3, "1 5"},
                                                    {"andn *", 1, 1, "15"},
                                                    {"blsi *", 1, 1, "15"},
                                                    {"bextr *", 2, 2, "06 15"},
                                                    {"vpmulld *", 2, 10, "01 01"},
                                                    {"vhaddps *", 3, 6, "01 5 5"},
                                                    {"vsqrtpd *", 1, 13, "0*4"},
                                                    {"vrcpps *", 1, 4, "0"},
                                                    {"v???ps *", 1, 4, "01"},
                                                    {"vfmadd*", 1, 4, "01"},
                                                    {"vpmadd*", 1, 5, "01"},
                                                    {"vpavg*", 1, 1, "01"},
                                                    {"vpadds*", 1, 1, "01"},
                                                    {"vpsll*", 1, 1, "01"},
                                                    {"vcvt*", 1, 4, "01"},
                                                    {"vpack*", 1, 3, "5"},
                                                    {"vperm*", 1, 3, "5"},
                                                    {"vpshufb *", 1, 1, "15"},
                                                    {"vpunpck*", 1, 1, "15"},
                                                    {"vmovd r32, *", 1, 3, "0"},
                                                    {"vmovd xmm, r32", 1, 3, "5"},
                                                    {"paddd mm, *", 1, 1, "05"},
                                                    {0}};

static const struct simulated_cpu intel = {"icelake-server", AVX2,       5, "0156", "015", "23",
                                           "49 78",          intel_forms};

/* Ports 0 to 3 are FP0 to FP3, 4 to 7 are ALU0 to ALU3, and D is a branch unit. */
static const struct simulated_form zen_forms[] = {
    {"rorx *", 1, 1, "56"},
    {"shr *", 1, 1, "56"},
    {"bt *", 1, 1, "56"},
    {"bextr *", 1, 1, "56"},
    {"cmov*", 1, 1, "47"},
    {"jz *", 1, 1, "4D"},
    {"pdep *", 1, 3, "5"},
    {"imul *", 1, 3, "5"},
    {"mul *", 2, 3, "5 5"},
    {"lea r64, m [base+index*scale+disp8]", 2, 2, "4567 4567"},
    {"vpbroadcastd ymm, *", 1, 5, ""},
    {"vpmulld *", 1, 3, "01"},
    {"vhaddps *", 3, 4, "123 123 23"},
    {"vsqrtpd *", 1, 21, "1*8"},
    {"vmulps *", 1, 3, "01"},
    {"vfmadd*", 1, 4, "01"},
    {"vpmadd*", 1, 3, "01"},
    {"vpadds*", 1, 1, "01"},
    {"vrcp*", 1, 3, "01"},
    {"vaddps *", 1, 3, "23"},
    {"vmaxps *", 1, 2, "23"},
    {"vpsll*", 1, 1, "23"},
    {"vcvt*", 1, 3, "23"},
    {"kand*", 1, 1, "23"},
    {"vpack*", 1, 1, "12"},
    {"vperm*", 1, 3, "12"},
    {"vpshufb *", 1, 2, "12"},
    {"vpunpck*", 1, 1, "123"},
    {"vmovd r32, *", 1, 3, "EF"},
    {"vmovd xmm, r32", 1, 3, "4 3"},
    {"paddd mm, *", 1, 1, "0123"},
    {0}};

static const struct simulated_cpu zen = {"znver4",
                                         AVX512,
                                         6,
                                         "4567",
                                         "0123",
                                         "89A",
                                         "BC",
                                         zen_forms,
                                         .takes_ports_twice_at_512_bits = true,
                                         .fuses_no_ops = true};

struct answer {
    const char *form, *intel, *zen; /* uops and ports */
};

static const struct answer answers[] = {
    {"add r64, r64", "1|1*p0156", "1|1*ALU0123"},
    {"add r64, m64", "1|1*p0156+1*p23", "1|1*ALU0123+1*LD012"},
    {"mul r64", "2|1*p1+1*p5", "2|2*ALU1"},
    {"imul r64, r64", "1|1*p1", "1|1*ALU1"},
    {"bextr r32, r32, r32", "2|1*p06+1*p15", "1|1*ALU12"},
    {"vaddps ymm, ymm, ymm", "1|1*p01", "1|1*FP23"},
    {"vaddps xmm, xmm, xmm", "1|1*p01", "1|1*FP23"},
    {"vfmadd231ps ymm, ymm, ymm", "1|1*p01", "1|1*FP01"},
    {"vpmulld ymm, ymm, ymm", "2|2*p01", "1|1*FP01"},
    {"vpackuswb ymm, ymm, ymm", "1|1*p5", "1|1*FP12"},
    {"vpackuswb xmm, xmm, xmm", "1|1*p5", "1|1*FP12"},
    {"vpunpckhdq ymm, ymm, ymm", "1|1*p15", "1|1*FP123"},
    {"vpxor ymm, ymm, ymm", "1|1*p015", "1|1*FP0123"},
    {"vpbroadcastd ymm, m32", NULL, "1|1*LD012"},
    {"vpbroadcastd ymm{k}, m32", NULL, "1|1*FP0123+1*LD012"},
    {"vhaddps xmm, xmm, xmm", "3|1*p01+2*p5", "3|2*FP123+1*FP23"},
    {"vsqrtpd xmm, xmm", "1|1*p0", "1|1*FP1"},
    {"vfmadd231ps zmm, zmm, zmm", NULL, "1|1*FP01"},
    {"vpavgw zmm, zmm, zmm", NULL, "1|1*FP0123"},
};

static void sweep(const struct simulated_cpu *cpu)
{
    struct selection selection = {.modes = MODE_PORTS | MODE_THROUGHPUT};
    TABLE_EACH(answer, answers)
        selection_add_filter(&selection, answer->form);
    simulated_cpu_sweep(cpu, DB, &selection);
    selection_free(&selection);
}

/* Whatever is ok must be right. Returns how many are not ok. */
static int check_answers(const struct simulated_cpu *cpu)
{
    int doubtful = 0;
    TABLE_EACH(answer, answers) {
        const char *expected = cpu->forms == intel_forms ? answer->intel : answer->zen;
        const char *found = SQL("SELECT CAST(uops AS INTEGER), ports FROM summary WHERE form = "
                                "'%s' AND ports_status = 'ok' "
                                "AND run_id = (SELECT max(id) FROM runs)",
                                answer->form);
        CHECK_THAT(!expected || !*found || text_equal(found, expected), "%s: %s", answer->form,
                   found);
        doubtful += expected && !*found;
    }
    return doubtful;
}

static const char *chosen_filler(void)
{
    return SQL("SELECT candidate FROM instruments WHERE role = 'filler' AND is_chosen");
}

static void finds_the_ports_of_a_core_without_move_elimination(void)
{
    struct simulated_cpu cpu = intel;
    cpu.executes_moves = true;
    sweep(&cpu);
    CHECK_TEXT(chosen_filler(), "nop");
    CHECK_CONTAINS(SQL("SELECT reason FROM instruments WHERE candidate = 'mov r15, r15'"),
                   "as far as");
    CHECK_INTEGER(check_answers(&cpu), 0);
    CHECK_TEXT(SQL("SELECT check_error < 6, count(contradiction) FROM runs, form_ports"), "1|0");
}

static void finds_the_ports_of_a_core_that_fuses_no_ops(void)
{
    sweep(&zen);
    CHECK_TEXT(chosen_filler(), "mov r15, r15");
    CHECK_INTEGER(check_answers(&zen), 0);
    CHECK_TEXT(SQL("SELECT ports FROM port_blockers WHERE form IN ('vpavgb zmm, zmm, zmm', 'vmovd "
                   "xmm, r32') ORDER BY form"),
               "\nFP0123");
    CHECK_TEXT(SQL("SELECT count(*) FROM port_set_members WHERE port IN ('ALU4', 'FP6', 'VEC0')"),
               "0");
}

static void falls_back_on_zeroing_as_the_filler(void)
{
    struct simulated_cpu cpu = zen;
    cpu.executes_moves = true;
    sweep(&cpu);
    CHECK_TEXT(chosen_filler(), "xor r32, r32");
    CHECK_INTEGER(check_answers(&cpu), 0);
}

static void trusts_nothing_without_a_filler(void)
{
    struct simulated_cpu cpu = zen;
    cpu.executes_moves = cpu.executes_zeroing = true;
    sweep(&cpu);
    CHECK_TEXT(chosen_filler(), "");
    CHECK_TEXT(SQL("SELECT DISTINCT ports_status, throughput_status, ports_reason LIKE 'no "
                   "filler%%' FROM summary"),
               "unstable|ok|1");
}

/* Neutral ports may be numbered in any way, so only sizes and overlaps can be compared. */
static const char *overlap(const char *left, const char *right)
{
    return SQL(
        "SELECT count(*) FROM port_pressure AS a JOIN port_pressure AS b USING (run_id, port) "
        "WHERE (a.form, b.form, run_id) = ('%s', '%s', (SELECT max(id) FROM runs))",
        left, right);
}

static void lays_out_a_core_that_has_no_names(void)
{
    const char *const pack = "vpackuswb ymm, ymm, ymm";
    const char *const multiply = "vfmadd231ps ymm, ymm, ymm";
    struct simulated_cpu cpu = zen;
    cpu.uarch = "generic";
    sweep(&cpu);
    CHECK_TEXT(SQL("SELECT ports FROM summary WHERE form IN ('add r64, r64', 'vpavgw zmm, zmm, "
                   "zmm') ORDER BY form"),
               "1*INT0123\n1*VEC0123");
    CHECK_TEXT(SQL("SELECT count(DISTINCT port) FROM port_set_members WHERE port LIKE 'INT%%'"),
               "4");
    CHECK_TEXT(overlap(multiply, "vfmadd231ps zmm, zmm, zmm"), "2");
    CHECK_TEXT(overlap(multiply, pack), "1");
    CHECK_TEXT(overlap(multiply, "vaddps ymm, ymm, ymm"), "0");
    cpu = intel;
    cpu.uarch = "generic";
    sweep(&cpu);
    CHECK_TEXT(overlap("add r64, r64", "vpxor ymm, ymm, ymm"), "3");
    CHECK_TEXT(overlap("imul r64, r64", multiply), "1");
    CHECK_TEXT(overlap(multiply, pack), "0");
}

static void a_lost_blocker_moves_no_form_to_other_ports(void)
{
    static const char *const losses[] = {"vpavgb xmm, *", "vpunpckldq *", "movsxd *"};
    TABLE_EACH(loss, losses) {
        struct simulated_cpu cpu = zen;
        cpu.restless = *loss;
        sweep(&cpu);
        CHECK(check_answers(&cpu) <= 4);
    }
    CHECK_CONTAINS(SQL("SELECT ports_reason FROM summary WHERE (run_id, form) = (2, 'vpunpckhdq "
                       "ymm, ymm, ymm')"),
                   "blocker");
}

static void bursts_of_a_busy_sibling_make_nothing_wrong(void)
{
    struct simulated_cpu cpu = zen;
    cpu.busy_percent = 8;
    int doubtful = 0;
    for (int run = 0; run < 3; run++) {
        sweep(&cpu);
        doubtful += check_answers(&cpu);
    }
    CHECK_THAT(doubtful < 12, "%d are not ok", doubtful);
}

static void the_self_check_withholds_what_the_mixes_contradict(void)
{
    struct simulated_cpu cpu = intel;
    cpu.two_faced = "vhaddps *";
    sweep(&cpu);
    CHECK_INTEGER(check_answers(&cpu), 1);
    CHECK_TEXT(SQL("SELECT form, ports_status, ports, uops, substr(ports_reason, 1, 8), "
                   "throughput_status FROM summary WHERE status = 'unstable'"),
               "vhaddps xmm, xmm, xmm|unstable|||withheld|ok");
    CHECK_TEXT(SQL("SELECT count(*) FROM port_usage WHERE form LIKE 'vhaddps%%'"), "0");
    CHECK_TEXT(SQL("SELECT count(*) > 0 FROM jobs JOIN forms ON forms.id = form_id WHERE form LIKE "
                   "'vhaddps%%' AND label = 'again'"),
               "1");
}

/* Eleven fillers and a jump make 61 bytes, so here every jump of that trial needs a nop. */
static void padding_is_not_taken_for_a_branch_s_own_slot(void)
{
    struct simulated_cpu skylake = intel;
    skylake.uarch = "skylake";
    skylake.width = 4;
    struct selection selection = {.modes = MODE_PORTS | MODE_THROUGHPUT};
    selection_add_filter(&selection, "jz rel32");
    simulated_cpu_sweep(&skylake, DB, &selection);
    selection_free(&selection);
    CHECK_CONTAINS(SQL("SELECT reason FROM instruments WHERE candidate = 'jz rel32'"),
                   "it takes one slot");
    CHECK_TEXT(SQL("SELECT DISTINCT ports_status, uops, ports FROM summary"), "ok|1.0|1*p06");
}

static void a_form_with_a_failed_experiment_is_not_ok(void)
{
    struct error error;
    sweep(&intel);
    CHECK_TEXT(SQL("UPDATE jobs SET state = 'failed', error = 'injected' WHERE id = (SELECT "
                   "max(jobs.id) FROM jobs "
                   "JOIN forms ON forms.id = form_id WHERE kind = 'ports' AND form = 'mul r64')"),
               "");
    struct database *database = database_open(DB, DATABASE_WRITE, &error);
    CHECK_THAT(solver_update(database, 1, &error), "%s", error.message);
    database_close(database);
    CHECK_TEXT(SQL("SELECT status, ports, ports_reason FROM summary WHERE form = 'mul r64'"),
               "unstable||one of its experiments could not be run");
}

const struct test tests[] = {TEST(padding_is_not_taken_for_a_branch_s_own_slot),
                             TEST(a_form_with_a_failed_experiment_is_not_ok),
                             TEST(finds_the_ports_of_a_core_without_move_elimination),
                             TEST(finds_the_ports_of_a_core_that_fuses_no_ops),
                             TEST(falls_back_on_zeroing_as_the_filler),
                             TEST(trusts_nothing_without_a_filler),
                             TEST(lays_out_a_core_that_has_no_names),
                             TEST(a_lost_blocker_moves_no_form_to_other_ports),
                             TEST(bursts_of_a_busy_sibling_make_nothing_wrong),
                             TEST(the_self_check_withholds_what_the_mixes_contradict),
                             {0}};
