/* The runner: a small static program that forks once for each order that its worker sends.
 * opsweep carries it inside itself. Forking it costs a fraction of forking a worker, and its
 * children have no database mapped. */
#include "collector/runner/child.h"
#include "collector/runner/sandbox.h"
#include "support/file.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static bool receive_order(struct exchange *exchange)
{
    const struct runner_order *order = &exchange->order;
    return file_receive(RUNNER_SOCKET, &exchange->order, sizeof *order) &&
           order->size <= ORDER_MAX_SIZE && order->job_count <= ORDER_MAX_JOBS &&
           file_receive(RUNNER_SOCKET, exchange->requests, order->size);
}

static bool send_report(struct exchange *exchange)
{
    struct runner_report *report = &exchange->report;
    if (report->size > sizeof exchange->replies)
        report->size = 0;
    return file_send(RUNNER_SOCKET, report, sizeof *report + report->size);
}

/* A child that something has stopped is sent on, and its sample is rejected like any other that was
 * switched out. */
static bool wait_for(long child, int *status, struct rusage *usage)
{
    while (TEMP_FAILURE_RETRY(syscall(SYS_wait4, child, status, (long)WUNTRACED, usage)) >= 0) {
        if (!WIFSTOPPED(*status))
            return true;
        syscall(SYS_kill, child, (long)SIGCONT);
    }
    return false;
}

static void run_child(struct exchange *exchange)
{
    exchange->report.size = 0;
    exchange->report.patience = exchange->order.patience;
    struct runner_reply *reply = &exchange->report.ending;
    memset(reply, 0, runner_reply_size(0));
    long child = syscall(SYS_clone, (long)SIGCHLD, NULL, NULL, NULL, NULL);
    if (child == 0)
        child_run();
    int status = 0;
    struct rusage usage = {0};
    if (child < 0 || !wait_for(child, &status, &usage)) {
        reply->outcome = OUTCOME_NOT_STARTED;
        reply->exit_status = errno;
    } else if (WIFSIGNALED(status)) {
        reply->outcome = OUTCOME_KILLED;
        /* The limit on CPU time sends the same signal as an outsider would. */
        bool is_spent = usage.ru_utime.tv_sec + usage.ru_stime.tv_sec >= JOB_TIME_LIMIT_SECONDS;
        reply->fault.signal = is_spent ? SIGXCPU : WTERMSIG(status);
    } else {
        reply->exit_status = WEXITSTATUS(status);
        /* That outcome stops the worker, so it is not the child's to give. */
        reply->outcome = reply->outcome == OUTCOME_NOT_STARTED ? OUTCOME_EXITED : reply->outcome;
    }
}

int main(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* These may reach the whole process group, and it is for the worker to decide when to stop. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "opsweep-runner");

    struct exchange *exchange = mmap(NULL, sizeof *exchange, PROT_READ | PROT_WRITE,
                                     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    int failure = exchange != MAP_FAILED && child_prepare(exchange) ? sandbox_enter() : errno;
    if (!file_send(RUNNER_SOCKET, &failure, sizeof failure) || failure)
        return EXIT_FAILURE;
    while (receive_order(exchange)) {
        run_child(exchange);
        if (!send_report(exchange))
            break;
    }
    return EXIT_SUCCESS;
}
