/* Shares the cores out among the opsweep processes of a machine, whichever databases they use.
 * Each lists the cores that it wants as locks on one file, which end with the process, and each
 * works out the same division from that list. None waits for another. */
#pragma once

#include "collector/cores.h"

#include <stdint.h>

/* What one process asks for. */
struct core_request {
    int64_t ticket;   /* the earlier, the lower */
    cpu_set_t wanted; /* physical cores */
    size_t limit;
    cpu_set_t given;
};

typedef ARRAY(struct core_request) core_requests;

/* Starts zeroed. A process has at most one. */
struct core_share {
    bool is_open;
    int file;
    struct core_request own;
    cpu_numbers cpus, physical; /* that it wants, and the core of each */
};

/* Asks for `limit` of the CPUs, from one to all, in place of any earlier request. */
void core_share_request(struct core_share *share, const cpu_numbers *cpus, size_t limit);
/* Sets `cpus` to those that are now this process's: at least one, and all if it is alone. */
void core_share_read(const struct core_share *share, cpu_numbers *cpus);
void core_share_close(struct core_share *share);

/* Fills in `given`, and sorts the requests. Two get one core only if one would otherwise get none.
 */
void core_share_divide(core_requests *requests);
