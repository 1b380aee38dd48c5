#include "collector/runner/child.h"

#include "collector/runner/sampler.h"
#include "support/memory.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    SIGNAL_STACK_SIZE = 128 << 10, /* the frame holds every register, AMX tiles included */
};

static const int caught_signals[] = {SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGTRAP, SIGSYS, SIGPROF};
static struct runner_reply *reply;
static struct harness harness;

/* Runs on its own stack, and perhaps with the snippet's fs: nothing here uses thread storage. */
static void report_fault(int signal, siginfo_t *information, void *context)
{
    reply->fault = (struct fault){.signal = signal,
                                  .code = information->si_code,
                                  .data_address = (uint64_t)information->si_addr};
    harness_locate(&harness, signal, context, &reply->fault);
    reply->outcome = OUTCOME_FAULTED;
    _exit(0);
}

bool child_prepare(struct runner_reply *shared_reply)
{
    reply = shared_reply;
    harness_prepare_process();
    stack_t stack = {.ss_size = SIGNAL_STACK_SIZE,
                     .ss_sp = mmap(NULL, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    if (stack.ss_sp == MAP_FAILED || sigaltstack(&stack, NULL) != 0)
        return false;
    struct sigaction action = {.sa_sigaction = report_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    TABLE_EACH(signal, caught_signals)
        if (sigaction(*signal, &action, NULL) != 0)
            return false;
    return true;
}

static struct job_code locate_code(struct job_code code, const uint8_t *payload)
{
    code.state.data = payload;
    code.setup.data = code.state.data + code.state.size;
    code.body.data = code.setup.data + code.setup.size;
    code.rewind.data = code.body.data + code.body.size;
    return code;
}

_Noreturn void child_run(const struct runner_request *request, const uint8_t *payload)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(RUNNER_SOCKET);
    /* CPU time, so that a stopped or starved process is not taken for a hung one. */
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = JOB_TIME_LIMIT_SECONDS}, NULL);

    struct job_code code = locate_code(request->code, payload);
    const struct meter *meter = meter_of_kind(request->meter.kind);
    const char *problem = meter ? harness_open(&harness, &code) : "its meter is unknown";
    if (!problem && meter->open)
        problem = meter->open(&request->meter, &harness);
    if (problem)
        strncpy(reply->problem, problem, sizeof reply->problem - 1);
    else
        sampler_run(&harness, meter, request->quiet_probe, reply);
    reply->outcome = problem ? OUTCOME_REFUSED : OUTCOME_MEASURED;
    _exit(0);
}
