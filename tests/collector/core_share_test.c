#include "collector/core_share.h"
#include "tests/harness/test.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CORES = 12,
    FIRST_CPU = 900, /* which no machine here has, so that each is a core of its own */
};

static struct core_request ask(int64_t ticket, uint64_t mask, size_t limit)
{
    struct core_request request = {.ticket = ticket, .limit = limit};
    for (size_t core = 0; core < CORES; core++)
        if (mask >> core & 1)
            CPU_SET(core, &request.wanted);
    return request;
}

static void equal_processes_get_equal_shares(void)
{
    for (size_t count = 1; count <= CORES + 2; count++) {
        core_requests requests = {0};
        for (size_t i = 0; i < count; i++)
            *ARRAY_PUSH(&requests) = ask((int64_t)i, UINT64_MAX, CORES);
        core_share_divide(&requests);
        size_t given = 0;
        ARRAY_EACH(request, &requests) {
            CHECK_NEAR(CPU_COUNT(&request->given), (double)CORES / (double)count, 0.99);
            given += (size_t)CPU_COUNT(&request->given);
        }
        CHECK_INTEGER(given, count > CORES ? count : CORES);
        free(requests.items);
    }
}

static void any_division_is_within_wishes_and_wastes_no_core(void)
{
    for (int round = 0; round < 500; round++) {
        core_requests requests = {0};
        for (uint64_t i = test_random(5) + 1; i > 0; i--)
            *ARRAY_PUSH(&requests) =
                ask((int64_t)i, 1 + test_random((1 << CORES) - 1), 1 + test_random(CORES));
        core_share_divide(&requests);
        unsigned users[CORES] = {0};
        ARRAY_EACH(request, &requests)
            for (size_t core = 0; core < CORES; core++)
                users[core] += CPU_ISSET(core, &request->given) != 0;
        ARRAY_EACH(request, &requests) {
            size_t count = (size_t)CPU_COUNT(&request->given);
            CHECK(count >= 1 && count <= request->limit);
            for (size_t core = 0; core < CORES; core++) {
                bool is_wanted = CPU_ISSET(core, &request->wanted);
                CHECK(is_wanted || !CPU_ISSET(core, &request->given));
                CHECK(!is_wanted || users[core] > 0 || count == request->limit);
                CHECK(users[core] < 2 ||
                      requests.count > (size_t)CPU_COUNT(&requests.items->wanted));
            }
        }
        free(requests.items);
    }
}

static void request_four(struct core_share *share, size_t limit)
{
    int cpus[] = {FIRST_CPU + 4, FIRST_CPU + 3, FIRST_CPU + 1, FIRST_CPU};
    core_share_request(share, &(cpu_numbers){cpus, COUNT_OF(cpus)}, limit);
}

static const char *share_of(const struct core_share *share)
{
    static char text[8];
    cpu_numbers cpus = {0};
    core_share_read(share, &cpus);
    for (size_t i = 0; i < cpus.count; i++)
        text[i] = (char)('0' + cpus.items[i] - FIRST_CPU);
    text[cpus.count] = 0;
    free(cpus.items);
    return text;
}

/* Gives what the other process takes for its own share. */
static pid_t start_another(size_t limit, char its_share[8])
{
    int channel[2];
    REQUIRE(pipe(channel) == 0);
    pid_t other = fork();
    if (other == 0) {
        struct core_share share = {0};
        request_four(&share, limit);
        alarm(60);
        _exit(write(channel[1], share_of(&share), 8) == 8 && pause());
    }
    REQUIRE(read(channel[0], its_share, 8) == 8);
    close(channel[0]);
    close(channel[1]);
    return other;
}

static void signal_and_wait(pid_t other, int signal)
{
    kill(other, signal);
    waitpid(other, NULL, WUNTRACED | WCONTINUED);
}

static void processes_agree_and_follow_each_other(void)
{
    test_write_file("cores", "");
    setenv("OPSWEEP_CORES_FILE", "cores", true);
    struct core_share share = {0};
    char other_share[8];
    request_four(&share, 4);
    CHECK_TEXT(share_of(&share), "4310");
    pid_t other = start_another(4, other_share);
    CHECK_TEXT(share_of(&share), "41");
    CHECK_TEXT(other_share, "30");
    signal_and_wait(other, SIGSTOP);
    CHECK_TEXT(share_of(&share), "4310");
    signal_and_wait(other, SIGCONT);
    CHECK_TEXT(share_of(&share), "41");
    signal_and_wait(other, SIGKILL);
    CHECK_TEXT(share_of(&share), "4310");
    other = start_another(1, other_share);
    CHECK_TEXT(share_of(&share), "410");
    CHECK_TEXT(other_share, "3");
    signal_and_wait(other, SIGKILL);
    core_share_close(&share);
}

static void without_the_file_a_process_has_all_that_it_asks_for(void)
{
    setenv("OPSWEEP_CORES_FILE", "missing", true);
    struct core_share share = {0};
    request_four(&share, 3);
    CHECK_TEXT(share_of(&share), "431");
    core_share_close(&share);
}

const struct test tests[] = {TEST(equal_processes_get_equal_shares),
                             TEST(any_division_is_within_wishes_and_wastes_no_core),
                             TEST(processes_agree_and_follow_each_other),
                             TEST(without_the_file_a_process_has_all_that_it_asks_for),
                             {0}};
