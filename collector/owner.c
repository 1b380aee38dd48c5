#include "collector/owner.h"

#include "support/file.h"
#include "support/text.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct process_status {
    char state;
    int64_t start;
};

static bool read_status(int64_t pid, struct process_status *status)
{
    const int fields_from_state_to_start = 19;
    char line[1024];
    const char *field = file_read_line(line, sizeof line, "/proc/%lld/stat", (long long)pid)
                            ? strrchr(line, ')')
                            : NULL;
    if (!field || strlen(field) < 3)
        return false;
    status->state = field[2];
    for (int i = 0; field && i <= fields_from_state_to_start; i++)
        field = strchr(field + 1, ' ');
    status->start = field ? strtoll(field, NULL, 10) : 0;
    return true;
}

void owner_identify(struct claim_owner *self)
{
    char boot[48];
    struct stat namespace = {0};
    struct process_status status = {0};
    file_read_line(boot, sizeof boot, "/proc/sys/kernel/random/boot_id");
    stat("/proc/self/ns/pid", &namespace);
    read_status(getpid(), &status);
    *self = (struct claim_owner){.pid = getpid(), .pid_start = status.start};
    snprintf(self->pid_space, sizeof self->pid_space, "%s/%llu", boot,
             (unsigned long long)namespace.st_ino);
}

bool owner_is_gone(const struct claim_owner *owner)
{
    static _Thread_local struct claim_owner self;
    if (!self.pid)
        owner_identify(&self);
    /* A database in WAL mode is open on one machine at a time, so another boot is an earlier one.
     */
    if (!text_equal(owner->pid_space, self.pid_space))
        return strncmp(owner->pid_space, self.pid_space, strcspn(self.pid_space, "/")) != 0;
    if (owner->pid == self.pid)
        return owner->pid_start != self.pid_start;
    struct process_status status;
    if (!read_status(owner->pid, &status))
        return kill((pid_t)owner->pid, 0) != 0 && errno == ESRCH;
    return status.start != owner->pid_start || strchr("ZXT", status.state);
}
