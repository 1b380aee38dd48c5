#include "collector/sandbox_filter.h"

#include "support/memory.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    ANY = -1,
    KEY = 5, /* the last argument, which none of the calls that need the key use */
};

static const struct permission {
    int call;
    int argument; /* that must equal `value`, or ANY, or KEY */
    uint64_t value;
} permissions[] = {
    /* The server, and a child until it is sealed. */
    {SCMP_SYS(clone), KEY},
    {SCMP_SYS(wait4), KEY},
    {SCMP_SYS(kill), KEY},
    {SCMP_SYS(prctl), KEY},
    {SCMP_SYS(prlimit64), KEY},
    {SCMP_SYS(setitimer), KEY},
    {SCMP_SYS(perf_event_open), KEY},
    /* A child holds no descriptors but those of its own counters. */
    {SCMP_SYS(read), ANY},
    {SCMP_SYS(write), 0, RUNNER_SOCKET},
    {SCMP_SYS(close), ANY},
    {SCMP_SYS(ioctl), 1, PERF_EVENT_IOC_ENABLE},
    {SCMP_SYS(ioctl), 1, PERF_EVENT_IOC_DISABLE},
    {SCMP_SYS(ioctl), 1, PERF_EVENT_IOC_RESET},
    {SCMP_SYS(ioctl), 1, PERF_EVENT_IOC_ID},
    /* These reach only the process's own memory and registers. */
    {SCMP_SYS(mmap), ANY},
    {SCMP_SYS(munmap), ANY},
    {SCMP_SYS(mremap), 1, 0},
    {SCMP_SYS(arch_prctl), ANY},
    {SCMP_SYS(getrusage), ANY},
    {SCMP_SYS(rt_sigreturn), ANY},
    {SCMP_SYS(exit_group), ANY},
};

/* Both return 0 or a negative errno. */
static int add_rules(scmp_filter_ctx rules, uint64_t key)
{
    int result = seccomp_attr_set(rules, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_TRAP);
    TABLE_EACH(permission, permissions) {
        struct scmp_arg_cmp condition = {.arg = (unsigned)permission->argument,
                                         .op = SCMP_CMP_EQ,
                                         .datum_a =
                                             permission->argument == KEY ? key : permission->value};
        if (result == 0)
            result = seccomp_rule_add_array(rules, SCMP_ACT_ALLOW, permission->call,
                                            permission->argument != ANY, &condition);
    }
    return result;
}

static int export_rules(scmp_filter_ctx rules, struct sandbox_filter *filter)
{
    int file = memfd_create("filter", MFD_CLOEXEC);
    if (file < 0)
        return -errno;
    int result = seccomp_export_bpf(rules, file);
    ssize_t size = pread(file, filter->program, sizeof filter->program, 0);
    close(file);
    filter->length = (uint16_t)((size_t)size / sizeof filter->program[0]);
    return result == 0 && (size <= 0 || (size_t)size == sizeof filter->program) ? -E2BIG : result;
}

bool sandbox_filter_build(struct sandbox_filter *filter, struct error *error)
{
    *filter = (struct sandbox_filter){0};
    if (getentropy(&filter->key, sizeof filter->key) != 0)
        return error_set_errno(error, "cannot draw the sandbox's key");
    scmp_filter_ctx rules = seccomp_init(SCMP_ACT_TRAP);
    int result = rules ? add_rules(rules, filter->key) : -ENOSYS;
    if (result == 0)
        result = export_rules(rules, filter);
    seccomp_release(rules);
    errno = -result;
    return result == 0 || error_set_errno(error, "cannot build the sandbox's seccomp filter");
}

void sandbox_filter_append_call(struct buffer *text, const struct fault *fault)
{
    char *name = seccomp_syscall_resolve_num_arch(fault->call_architecture, fault->call);
    if (name)
        buffer_append_text(text, name);
    else
        buffer_printf(text, "number %d", fault->call);
    free(name);
}
