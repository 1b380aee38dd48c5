#include "collector/core_share.h"

#include "collector/owner.h"

#include <assert.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

/* A process locks the byte at `ticket * SLOTS + core` for each core, and one after those for its
 * limit. Shared locks need only the right to read. */
enum {
    LIMIT_SLOT = CPU_SETSIZE,
    SLOTS = 4 * CPU_SETSIZE,
    MOST_LOCKS = 1 << 16,
};

/* Nothing else in the process may open these, since closing one would drop the locks. */
static const char usual_path[] = "/sys/devices/system/cpu/kernel_max";
static const char path_without_sysfs[] = "/proc/version";

static void set_lock(const struct core_share *share, short type, size_t slot, size_t count)
{
    fcntl(share->file, F_SETLK,
          &(struct flock){.l_type = type,
                          .l_start = share->own.ticket * SLOTS + (off_t)slot,
                          .l_len = (off_t)count});
}

static void open_share(struct core_share *share)
{
    const char *path = getenv("OPSWEEP_CORES_FILE");
    if (!path || !*path)
        path = access(usual_path, R_OK) == 0 ? usual_path : path_without_sysfs;
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    share->is_open = true;
    share->file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    share->own.ticket = now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

void core_share_request(struct core_share *share, const cpu_numbers *cpus, size_t limit)
{
    assert(limit >= 1 && limit <= cpus->count);
    if (!share->is_open)
        open_share(share);
    if (limit == share->own.limit && cores_are_same(cpus, &share->cpus))
        return;
    set_lock(share, F_UNLCK, 0, SLOTS);
    share->own = (struct core_request){.ticket = share->own.ticket, .limit = limit};
    share->cpus.count = share->physical.count = 0;
    ARRAY_EACH(cpu, cpus) {
        int core = cores_physical(*cpu, "/sys");
        *ARRAY_PUSH(&share->cpus) = *cpu;
        *ARRAY_PUSH(&share->physical) = core;
        CPU_SET((size_t)core, &share->own.wanted);
        set_lock(share, F_RDLCK, (size_t)core, 1);
    }
    set_lock(share, F_RDLCK, LIMIT_SLOT + limit, 1);
}

/* Neighbouring bytes of one process come as one lock. A stopped process uses no cores. */
static void add_lock(core_requests *requests, const struct flock *lock)
{
    struct core_request *request = NULL;
    ARRAY_EACH(known, requests)
        if (known->ticket == lock->l_start / SLOTS)
            request = known;
    if (!request) {
        request = ARRAY_PUSH(requests);
        *request = (struct core_request){.ticket = lock->l_start / SLOTS};
    }
    size_t slot = (size_t)(lock->l_start % SLOTS);
    if (slot > LIMIT_SLOT && !owner_is_halted(lock->l_pid))
        request->limit = slot - LIMIT_SLOT;
    for (off_t i = 0; i < lock->l_len && slot < LIMIT_SLOT; i++, slot++)
        CPU_SET(slot, &request->wanted);
}

struct range {
    off_t start, end;
};

/* The kernel names any one lock in a range, and never the asker's own. */
static void read_requests(int file, core_requests *requests)
{
    ARRAY(struct range) ranges = {0};
    *ARRAY_PUSH(&ranges) = (struct range){0, INT64_MAX};
    for (int asked = 0; ranges.count > 0 && asked < MOST_LOCKS; asked++) {
        struct range range = ranges.items[--ranges.count];
        struct flock lock = {
            .l_type = F_WRLCK, .l_start = range.start, .l_len = range.end - range.start};
        if (lock.l_len <= 0 || fcntl(file, F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK ||
            lock.l_len <= 0)
            continue;
        add_lock(requests, &lock);
        *ARRAY_PUSH(&ranges) = (struct range){range.start, lock.l_start};
        *ARRAY_PUSH(&ranges) = (struct range){lock.l_start + lock.l_len, range.end};
    }
    free(ranges.items);
}

/* Those with the least choice go first. */
static int by_turn(const void *left, const void *right)
{
    const struct core_request *first = left;
    const struct core_request *second = right;
    int choice = CPU_COUNT(&first->wanted) - CPU_COUNT(&second->wanted);
    return choice ? choice : (first->ticket > second->ticket) - (first->ticket < second->ticket);
}

/* Gives it the least used of its cores, unless that has more than `most_users` already. Of equal
 * ones, that which fewest want, and then the highest. */
static bool give_one(struct core_request *request, unsigned *users, const unsigned *demand,
                     unsigned most_users)
{
    size_t best = CPU_SETSIZE;
    for (size_t core = CPU_SETSIZE; core-- > 0;)
        if (CPU_ISSET(core, &request->wanted) &&
            (best == CPU_SETSIZE || users[core] < users[best] ||
             (users[core] == users[best] && demand[core] < demand[best])))
            best = core;
    if (best == CPU_SETSIZE || users[best] > most_users ||
        (size_t)CPU_COUNT(&request->given) >= request->limit)
        return false;
    CPU_SET(best, &request->given);
    users[best]++;
    return true;
}

void core_share_divide(core_requests *requests)
{
    unsigned users[CPU_SETSIZE] = {0};
    unsigned demand[CPU_SETSIZE] = {0};
    qsort(requests->items, requests->count, sizeof *requests->items, by_turn);
    ARRAY_EACH(request, requests) {
        CPU_ZERO(&request->given);
        for (size_t core = 0; core < CPU_SETSIZE && request->limit > 0; core++)
            demand[core] += CPU_ISSET(core, &request->wanted) != 0;
    }
    ARRAY_EACH(request, requests)
        give_one(request, users, demand, UINT32_MAX);
    for (bool has_given = true; has_given;) {
        has_given = false;
        ARRAY_EACH(request, requests)
            has_given |= give_one(request, users, demand, 0);
    }
}

void core_share_read(const struct core_share *share, cpu_numbers *cpus)
{
    core_requests requests = {0};
    read_requests(share->file, &requests);
    struct core_request own = share->own;
    *ARRAY_PUSH(&requests) = own;
    core_share_divide(&requests);
    ARRAY_EACH(request, &requests)
        if (request->ticket == own.ticket && request->limit == own.limit &&
            CPU_EQUAL(&request->wanted, &own.wanted))
            own = *request;
    cpus->count = 0;
    for (size_t i = 0; i < share->cpus.count; i++)
        if (CPU_ISSET((size_t)share->physical.items[i], &own.given))
            *ARRAY_PUSH(cpus) = share->cpus.items[i];
    free(requests.items);
}

void core_share_close(struct core_share *share)
{
    if (share->is_open && share->file >= 0)
        close(share->file);
    free(share->cpus.items);
    free(share->physical.items);
    *share = (struct core_share){0};
}
