#include "collector/runner/child.h"

#include "collector/runner/sampler.h"
#include "collector/runner/sandbox.h"
#include "support/memory.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    SIGNAL_STACK_SIZE = 128 << 10, /* the frame holds every register, AMX tiles included */
    /* No job starts later than this, so each has nearly all of the time limit. */
    LAST_START_TICKS = 200000000,
};

static const int caught_signals[] = {SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGTRAP, SIGSYS, SIGPROF};
static struct exchange *exchange;
static struct harness harness;

/* Runs on its own stack, and perhaps with the snippet's fs: nothing here uses thread storage. */
static void handle_fault(int signal, siginfo_t *information, void *context)
{
    harness_enter_handler();
    if (signal == SIGSEGV && information->si_code == SEGV_MAPERR &&
        harness_map_on_demand((uint64_t)information->si_addr))
        return;
    struct runner_reply *reply = &exchange->report.ending;
    reply->fault = (struct fault){.signal = signal,
                                  .code = information->si_code,
                                  .data_address = (uint64_t)information->si_addr,
                                  .call = signal == SIGSYS ? information->si_syscall : 0,
                                  .call_architecture = signal == SIGSYS ? information->si_arch : 0};
    harness_locate(&harness, signal, context, &reply->fault);
    reply->outcome = OUTCOME_FAULTED;
    _exit(0);
}

bool child_prepare(struct exchange *shared)
{
    exchange = shared;
    harness_prepare_process();
    stack_t stack = {.ss_size = SIGNAL_STACK_SIZE,
                     .ss_sp = mmap(NULL, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    if (stack.ss_sp == MAP_FAILED || sigaltstack(&stack, NULL) != 0)
        return false;
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    TABLE_EACH(signal, caught_signals)
        if (sigaction(*signal, &action, NULL) != 0)
            return false;
    return true;
}

static struct job_code locate_code(const struct runner_request *request)
{
    struct job_code code = request->code;
    code.state.data = (const uint8_t *)(request + 1);
    code.setup.data = code.state.data + code.state.size;
    code.body.data = code.setup.data + code.setup.size;
    code.rewind.data = code.body.data + code.body.size;
    return code;
}

/* In CPU time, so that a stopped or starved process is not taken for a hung one. The timer's signal
 * tells where the snippet was; the limit ends one that has found a way to block it. */
static void limit_life(void)
{
    const struct itimerval timer = {.it_value.tv_sec = JOB_TIME_LIMIT_SECONDS};
    const struct rlimit limit = {JOB_TIME_LIMIT_SECONDS + 1, JOB_TIME_LIMIT_SECONDS + 1};
    syscall(SYS_prctl, PR_SET_PDEATHSIG, (long)SIGKILL);
    syscall(SYS_setitimer, ITIMER_PROF, &timer, NULL);
    syscall(SYS_prlimit64, 0, RLIMIT_CPU, &limit, NULL);
}

static _Noreturn void end(const char *problem)
{
    struct runner_reply *ending = &exchange->report.ending;
    if (problem)
        strncpy(ending->problem, problem, sizeof ending->problem - 1);
    ending->outcome = problem ? OUTCOME_REFUSED : OUTCOME_MEASURED;
    _exit(0);
}

static void measure(struct sampler *sampler, const struct runner_request *request)
{
    /* Not in the exchange, where a first write amid the samples would be a page fault. */
    static struct runner_reply reply;
    struct job_code code = locate_code(request);
    /* Branch records would time the harness's loop, and not tell a long trip from a short one. */
    if (sampler->meter == &lbr_meter && harness_has_trips(&code))
        sampler->meter = &clock_meter_with_events;
    const struct meter *meter = sampler->meter;
    const char *problem = meter ? harness_open(&harness, &code) : "its meter is unknown";
    if (problem)
        end(problem);
    if (!sampler->has_run && meter->open)
        problem = meter->open(&exchange->order.meter, &harness);
    else if (meter->restart)
        meter->restart();
    sandbox_seal();
    if (problem)
        end(problem);
    sampler_run(sampler, &harness, request, &reply);
    size_t size = runner_reply_size(reply.sample_count);
    memcpy(exchange->replies + exchange->report.size, &reply, size);
    exchange->report.size += (uint32_t)size;
}

_Noreturn void child_run(void)
{
    close(RUNNER_SOCKET);
    limit_life();
    struct sampler sampler = {meter_of_kind(exchange->order.meter.kind), &exchange->report.patience,
                              exchange->bursts};
    uint64_t start = reference_ticks();
    const uint8_t *next = exchange->requests;
    for (uint32_t left = exchange->order.job_count; left > 0; left--) {
        const struct runner_request *request = (const struct runner_request *)next;
        measure(&sampler, request);
        if (left == 1 || reference_ticks() - start > LAST_START_TICKS || !harness_close(&harness))
            break;
        next += runner_request_size(request);
    }
    end(NULL);
}
