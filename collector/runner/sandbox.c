#include "collector/runner/sandbox.h"

#include "collector/x86/system_call.h"
#include "support/file.h"
#include "support/memory.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* A job's largest payload, code and memory, with room for the runner and its counters. */
    ADDRESS_SPACE =
        JOB_MAX_PAYLOAD + JOB_MAX_CODE + JOB_MAX_MEMORY + JOB_MAX_ON_DEMAND + (32 << 20),
    LOW_HALF = offsetof(struct seccomp_data, instruction_pointer),
    HIGH_HALF = LOW_HALF + 4,
};

extern const char __executable_start[], etext[];
static struct sandbox_filter filter;

long __wrap_syscall(long call, long first, long second, long third, long fourth, long fifth);
long __wrap_syscall(long call, long first, long second, long third, long fourth, long fifth)
{
    const long highest_errno = 4095;
    long result = system_call(call, (long[]){first, second, third, fourth, fifth}, &filter.key);
    if (result >= 0 || result < -highest_errno)
        return result;
    errno = (int)-result;
    return -1;
}

/* Without the flag, kernels before 5.16 turn on two speculation mitigations, which slow loads. */
static bool load(struct sock_filter *program, size_t length)
{
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                   &(struct sock_fprog){(unsigned short)length, program}) == 0;
}

/* Stops every call from outside the runner's own code, so that a snippet's call is reported even
 * if it is one that the runner may make. libseccomp cannot test the instruction pointer. */
static bool load_origin_filter(void)
{
    uint64_t start = (uint64_t)__executable_start;
    uint64_t end = (uint64_t)etext;
    struct sock_filter program[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, HIGH_HALF),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, (uint32_t)(start >> 32), 3, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)(start >> 32), 0, 8),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, LOW_HALF),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, (uint32_t)start, 0, 6),
        /* At or above the start. */
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, HIGH_HALF),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, (uint32_t)(end >> 32), 4, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)(end >> 32), 0, 2),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, LOW_HALF),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, (uint32_t)end, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
    };
    return load(program, COUNT_OF(program));
}

static bool lower_limit(__rlimit_resource_t resource, rlim_t most)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 &&
           (limit.rlim_max <= most || setrlimit(resource, &(struct rlimit){most, most}) == 0);
}

int sandbox_enter(void)
{
    closefrom(RUNNER_SOCKET + 1);
    /* A process that is not dumpable also starts no program through kernel.core_pattern. */
    bool ok = file_receive(RUNNER_SOCKET, &filter, sizeof filter) && lower_limit(RLIMIT_CORE, 0) &&
              lower_limit(RLIMIT_AS, ADDRESS_SPACE) && prctl(PR_SET_DUMPABLE, 0L) == 0 &&
              prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 && load_origin_filter() &&
              load(filter.program, filter.length);
    explicit_bzero(filter.program, sizeof filter.program);
    return ok ? 0 : errno ? errno : EIO;
}

void sandbox_seal(void)
{
    explicit_bzero(&filter.key, sizeof filter.key);
}
