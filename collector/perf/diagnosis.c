#include "collector/perf/diagnosis.h"

#include "collector/perf/system.h"
#include "support/file.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

enum {
    PARANOID_KERNEL_MODE = 1, /* the highest levels that allow each */
    PARANOID_USER_MODE = 2,
};

static long kernel_setting(const char *name)
{
    char line[32];
    file_read_line(line, sizeof line, "%s/proc/sys/kernel/%s", perf_system->root, name);
    return strtol(line, NULL, 10);
}

static bool diagnose_refusal(long highest_level, struct error *error)
{
    long level = kernel_setting("perf_event_paranoid");
    if (level > highest_level)
        return error_set(error,
                         "perf_event_paranoid is %ld, which forbids counting%s; run "
                         "`sudo sysctl kernel.perf_event_paranoid=%ld`",
                         level, highest_level == PARANOID_KERNEL_MODE ? " in kernel mode" : "",
                         highest_level);
    return error_set(error, "a container or a security policy blocks perf_event_open; start the "
                            "container with `--cap-add PERFMON`");
}

bool diagnose_counters(int failure, struct error *error)
{
    switch (failure) {
    case EACCES:
    case EPERM:
        return diagnose_refusal(PARANOID_USER_MODE, error);
    case ENOSYS:
        return error_set(error, "this kernel or container has no perf_event_open; use a kernel "
                                "with CONFIG_PERF_EVENTS, outside the sandbox");
    case ENOENT:
    case ENODEV:
    case ENXIO:
    case EOPNOTSUPP:
        return error_set(error, "the kernel has no PMU for this CPU, as in most virtual machines; "
                                "use bare metal or a VM that passes the PMU through");
    case EBUSY:
        if (kernel_setting("nmi_watchdog"))
            return error_set(error, "too few counters are free, and the NMI watchdog holds one; "
                                    "run `sudo sysctl kernel.nmi_watchdog=0`");
        return error_set(error, "another program holds the counters; stop any system-wide "
                                "profiler");
    case ENOSPC:
        return error_set(error, "the CPU has too few debug registers for so many breakpoints; "
                                "share them among several runs");
    case EMFILE:
        return error_set(error, "too many files are open; raise `ulimit -n`");
    default:
        return error_set(error, "perf_event_open failed: %s", strerror(failure));
    }
}

bool diagnose_event(const struct event *event, int failure, struct error *error)
{
    bool is_refused = failure == EACCES || failure == EPERM;
    if (is_refused && event->counter.needs_kernel)
        return diagnose_refusal(PARANOID_KERNEL_MODE, error);
    if (is_refused || failure == ENOSYS || failure == EBUSY || failure == EMFILE ||
        (event->is_core && !*event->pmu))
        return diagnose_counters(failure, error);
    if (event->counter.type == PERF_TYPE_BREAKPOINT)
        return error_set(error,
                         "the kernel refuses this breakpoint (%s); it needs a user address that is "
                         "a multiple of its length, and on many CPUs rw in place of r",
                         strerror(failure));
    return error_set(error, "the PMU %s cannot count it for one thread in user mode (%s)",
                     event->pmu, strerror(failure));
}
