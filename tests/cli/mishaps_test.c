/* The program under signals, limits and mitigations. */
#include "collector/cores.h"
#include "schema/job.h"
#include "support/file.h"
#include "support/timer.h"
#include "tests/harness/results.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define DB "opsweep.db"
#define SMALL "--filter", "bswap r64", "--modes", "throughput"
#define SMALL_WORDS "--filter 'bswap r64' --modes throughput"
#define START(program, ...)                                                                        \
    REQUIRE(program_start(program, (const char *[]){OPSWEEP_PROGRAM, __VA_ARGS__, NULL},           \
                          (struct bytes){0}, &error))

static struct error error;

static const struct program *shell(const char *command)
{
    return test_run((const char *[]){"sh", "-c", command, OPSWEEP_PROGRAM, NULL}, "");
}

static bool is_running(const struct program *program)
{
    siginfo_t ending = {0};
    return waitid(P_PID, (id_t)program->pid, &ending, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           !ending.si_pid;
}

static void finish(struct program *program)
{
    CHECK(program_wait(program, &error));
    CHECK_THAT(program->exit_status == 0, "%s", ERRORS(program));
    program_free(program);
}

/* Not one that is yet to become the runner, whose parent is waiting in vfork. */
static bool is_runner(long pid)
{
    char name[32];
    return file_read_line(name, sizeof name, "/proc/%ld/comm", pid) &&
           text_equal(name, "opsweep-runner");
}

/* One measuring child of each of its threads. Returns how many. */
static size_t find_children(pid_t parent, pid_t children[CPU_SETSIZE])
{
    char text[64];
    glob_t lists = {0};
    size_t count = 0;
    snprintf(text, sizeof text, "/proc/%d/task/*/children", parent);
    glob(text, 0, NULL, &lists);
    for (size_t i = 0; i < lists.gl_pathc; i++)
        if (file_read_line(text, sizeof text, "%s", lists.gl_pathv[i]) &&
            is_runner(strtol(text, NULL, 10)))
            children[count++] = (pid_t)strtol(text, NULL, 10);
    globfree(&lists);
    return count;
}

/* Returns how many of them it signalled: at most `most`. Runners are at depth 1. */
static int sweep_under_signals(int signal, int depth, int most)
{
    struct program sweep;
    int hits = 0;
    unlink(DB);
    START(&sweep, "sweep", "--isa", "bmi1,i486");
    for (; hits < most && is_running(&sweep); timer_sleep(2e-4)) {
        pid_t found[CPU_SETSIZE] = {sweep.pid};
        bool exists = true;
        for (int level = 0; exists && level < depth; level++)
            exists = find_children(found[0], found) > 0;
        hits += exists && kill(found[0], signal) == 0;
    }
    for (double deadline = timer_now() + 40; is_running(&sweep) && timer_now() < deadline;)
        timer_sleep(0.01);
    if (!CHECK_THAT(!is_running(&sweep), "signal %d at depth %d held it up", signal, depth))
        kill(sweep.pid, SIGKILL);
    finish(&sweep);
    CHECK_TEXT(test_sql(DB, "SELECT form, reason FROM failures WHERE job_id NOTNULL"), "");
    return hits;
}

static void signals_to_the_measuring_processes_cost_no_job(void)
{
    if (access("/proc/thread-self/children", F_OK) != 0) {
        test_skip("this kernel does not list a process's children");
        return;
    }
    CHECK(sweep_under_signals(SIGKILL, 2, 100) > 0);
    CHECK(sweep_under_signals(SIGSEGV, 2, 100) > 0);
    CHECK(sweep_under_signals(SIGSTOP, 2, 20) > 0);
    CHECK(sweep_under_signals(SIGKILL, 1, 100) > 0);
    CHECK(sweep_under_signals(SIGSTOP, 1, 1) > 0);
}

static void add_cores_in_use(const struct program *program, cpu_set_t *cores)
{
    pid_t runners[CPU_SETSIZE];
    cpu_set_t own;
    for (size_t i = find_children(program->pid, runners); i-- > 0;)
        if (sched_getaffinity(runners[i], sizeof own, &own) == 0)
            CPU_OR(cores, cores, &own);
}

static void two_sweeps_measure_on_different_cores(void)
{
    core_groups groups;
    REQUIRE(cores_find(NULL, &groups, &error));
    size_t core_count = groups.items[0].cores.count;
    cores_free(&groups);
    if (core_count < 2 || access("/proc/thread-self/children", F_OK) != 0) {
        test_skip("this needs two cores, and a kernel that lists a process's children");
        return;
    }
    test_write_file("cores", "");
    setenv("OPSWEEP_CORES_FILE", "cores", true);
    struct program sweeps[2];
    START(&sweeps[0], "sweep", "--db", "a.db", "--isa", "sse2", "--repeat", "1000");
    START(&sweeps[1], "sweep", "--db", "b.db", "--isa", "sse2", "--repeat", "1000");
    int together = 0;
    int clashes = 0;
    for (; together < 200 && is_running(&sweeps[0]) && is_running(&sweeps[1]); timer_sleep(5e-3)) {
        cpu_set_t cores[2] = {0};
        add_cores_in_use(&sweeps[0], &cores[0]);
        add_cores_in_use(&sweeps[1], &cores[1]);
        together += CPU_COUNT(&cores[0]) > 0 && CPU_COUNT(&cores[1]) > 0;
        CPU_AND(&cores[0], &cores[0], &cores[1]);
        clashes += CPU_COUNT(&cores[0]) > 0;
    }
    CHECK_THAT(together == 200 && clashes < 50, "%d clashes in %d", clashes, together);
    TABLE_EACH(sweep, sweeps)
        program_free(sweep);
    unsetenv("OPSWEEP_CORES_FILE");
}

static const char *series(void)
{
    return test_sql(DB,
                    "SELECT group_concat(coalesce(number, '-'), '') FROM runs LEFT JOIN repeats ON "
                    "run_id = id WHERE cpu_signature = (SELECT min(cpu_signature) FROM runs)");
}

static void an_interrupted_series_ends_with_as_many_runs_as_were_asked_for(void)
{
    static const char *const stops[] = {
        "BEFORE UPDATE OF finished_at ON runs WHEN (SELECT max(number) FROM repeats) = 3",
        "BEFORE INSERT ON runs WHEN (SELECT max(number) FROM repeats JOIN runs ON id = run_id "
        "WHERE finished_at NOTNULL) = 3"};
    TABLE_EACH(stop, stops) {
        unlink(DB);
        EXPECT(0, "sweep", SMALL);
        CHECK_TEXT(
            test_sql(DB, "CREATE TRIGGER stop %s BEGIN SELECT raise(ABORT, 'cut'); END", *stop),
            "");
        EXPECT(1, "sweep", SMALL, "--repeat", "5");
        CHECK_TEXT(series(), "-123");
        test_sql(DB, "DROP TRIGGER stop");
        const struct program *rest = EXPECT(0, "sweep", SMALL, "--repeat", "5", "--format", "csv");
        CHECK_CONTAINS(ERRORS(rest), "repeat 5 of 5");
        text_list rows = {0};
        text_list_split(&rows, OUTPUT(rest), "\n");
        CHECK_INTEGER(rows.count - 1, SQL_NUMBER(DB, "SELECT count(*) FROM repeats"));
        text_list_free(&rows);
        CHECK_TEXT(series(), "-12345");
    }
    EXPECT(0, "sweep", SMALL, "--repeat", "5");
    CHECK_TEXT(series(), "-1234512345");
    EXPECT(0, "merge", "--db", "all.db", DB);
    CHECK_TEXT(test_sql("all.db", "SELECT max(number) FROM repeats"), "5");
}

/* An open connection makes the sweep spend a tenth of a second on closing the file. */
static void a_signal_after_the_last_run_is_no_interruption(void)
{
    struct database *other = database_open(DB, DATABASE_CREATE, &error);
    database_integer(other, "run/exists", VALUES(1));
    struct program sweep;
    START(&sweep, "sweep", SMALL, "--repeat", "2");
    for (struct stat output = {0}; output.st_size == 0 && is_running(&sweep); timer_sleep(1e-3))
        fstat(sweep.output_file, &output);
    kill(sweep.pid, SIGTERM);
    finish(&sweep);
    database_close(other);
}

static void another_host_s_unfinished_run_is_mentioned(void)
{
    EXPECT(0, "plan", SMALL);
    test_sql(DB, "UPDATE runs SET host = 'earlier-container'");
    CHECK_CONTAINS(ERRORS(EXPECT(0, "sweep", SMALL)),
                   "unfinished too, but of the host earlier-container");
}

static void errors_name_their_cause(void)
{
    static const char *const cases[][2] = {
        {"$0 sweep --db . " SMALL_WORDS, ". is a folder"},
        {"$0 sweep --cpus 1000", "in --cpus, only "},
        {"$0 status --db .", ". is a folder"},
        {"mkfifo pipe; $0 status --db pipe", "pipe is a pipe"},
        {"$0 sweep --db missing/a.db " SMALL_WORDS, "check that its folder exists"},
        {"ulimit -f 8; $0 sweep --db small.db " SMALL_WORDS, "ulimit -f"},
        {"ulimit -f 8; $0 measure --hex 90", "ulimit -f"}};
    TABLE_EACH(pair, cases) {
        const struct program *result = shell((*pair)[0]);
        CHECK_INTEGER(result->exit_status, 1);
        CHECK_CONTAINS(ERRORS(result), (*pair)[1]);
    }
}

static void too_few_descriptors_are_named_and_cost_no_job(void)
{
    static const char *const commands[] = {"sweep " SMALL_WORDS, "measure nop"};
    TABLE_EACH(command, commands) {
        int status = 1;
        for (int limit = 4; status != 0 && limit < 64; limit++) {
            char line[200];
            snprintf(line, sizeof line, "ulimit -n %d; ASAN_OPTIONS=detect_leaks=0 exec $0 %s",
                     limit, *command);
            const struct program *result = shell(line);
            status = result->exit_status;
            const char *complaint = strstr(ERRORS(result), "opsweep: ");
            const int cannot_load = 127;
            CHECK_THAT(status == 0 || status == cannot_load ||
                           (complaint && strstr(complaint, "ulimit -n")),
                       "%s: %s", line, ERRORS(result));
        }
        CHECK_INTEGER(status, 0);
    }
    CHECK_TEXT(test_sql(DB, "SELECT count(*) FROM failures"), "0");
}

static void a_small_stack_limit_does_no_harm(void)
{
    const struct program *result = shell("ulimit -s 64; $0 sweep --filter bswap && $0 measure "
                                         "'imul rax, rax' && $0 report --html a.html");
    CHECK_THAT(result->exit_status == 0, "%s", ERRORS(result));
}

static bool set_ssbd(unsigned long state)
{
    return prctl(PR_SET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS, state, 0L, 0L) == 0;
}

static void runs_with_ssbd_are_marked_and_kept_apart(void)
{
    if (!set_ssbd(PR_SPEC_ENABLE)) {
        test_skip("this kernel does not let a process choose");
        return;
    }
    CHECK(!strstr(ERRORS(EXPECT(0, "sweep", SMALL)), "Store Bypass"));
    EXPECT(0, "plan", SMALL);
    REQUIRE(set_ssbd(PR_SPEC_DISABLE));
    CHECK_CONTAINS(ERRORS(EXPECT(1, "collect")), "Store Bypass");
    CHECK_CONTAINS(ERRORS(EXPECT(0, "sweep", SMALL)), "Store Bypass Disable is on");
    CHECK_CONTAINS(ERRORS(EXPECT(0, "measure", "nop")), "Store Bypass Disable is on");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "doctor")), "Store Bypass Disable is on");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "core", "--db", "core.db")), "with SSBD on");
    set_ssbd(PR_SPEC_ENABLE);
    CHECK_TEXT(test_sql(DB, "SELECT DISTINCT ssbd, finished_at NOTNULL FROM runs ORDER BY id"),
               "0|1\n0|0\n1|1");
    CHECK_TEXT(test_sql(DB, "SELECT DISTINCT ssbd FROM latest ORDER BY 1"), "0\n1");
    test_sql(DB, "UPDATE runs SET ssbd = NULL, finished_at = started_at");
    CHECK_CONTAINS(ERRORS(EXPECT(0, "sweep", SMALL)), "earlier runs did not record");
    CHECK(!strstr(ERRORS(EXPECT(0, "sweep", SMALL)), "earlier runs did not record"));
}

static void jobs_say_what_the_collector_must_allow_for(void)
{
    static const char locked[] =
        "SELECT DISTINCT form FROM snippets JOIN jobs ON jobs.id = job_id JOIN forms ON "
        "forms.id = form_id WHERE traits & %d ORDER BY 1";
    EXPECT(0, "sweep", "--filter", "*xadd m32, r32", "--filter", "xchg ?32, r32", "--modes",
           "throughput");
    EXPECT(0, "measure", "--db", DB, "lock inc dword ptr [rdi]", "inc dword ptr [rdi]");
    CHECK_TEXT(test_sql(DB, locked, JOB_LOCKS_MEMORY),
               "lock inc dword ptr [rdi]\nlock xadd m32, r32\nxchg m32, r32");
}

const struct test tests[] = {TEST(jobs_say_what_the_collector_must_allow_for),
                             TEST(signals_to_the_measuring_processes_cost_no_job),
                             TEST(two_sweeps_measure_on_different_cores),
                             TEST(an_interrupted_series_ends_with_as_many_runs_as_were_asked_for),
                             TEST(a_signal_after_the_last_run_is_no_interruption),
                             TEST(another_host_s_unfinished_run_is_mentioned),
                             TEST(errors_name_their_cause),
                             TEST(too_few_descriptors_are_named_and_cost_no_job),
                             TEST(a_small_stack_limit_does_no_harm),
                             TEST(runs_with_ssbd_are_marked_and_kept_apart),
                             {0}};
