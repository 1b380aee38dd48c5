#include "collector/perf/system.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_event(struct perf_event_attr *attributes, int leader)
{
    return (int)syscall(SYS_perf_event_open, attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

static int control_event(int descriptor, unsigned long request)
{
    return ioctl(descriptor, request, 0);
}

/* Writable, which makes the kernel respect the reader's position instead of overwriting. */
static void *map_event(int descriptor, size_t size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
}

const struct perf_system perf_kernel = {.root = "",
                                        .open = open_event,
                                        .control = control_event,
                                        .read = read,
                                        .close = close,
                                        .map = map_event,
                                        .unmap = munmap};
const struct perf_system *perf_system = &perf_kernel;
