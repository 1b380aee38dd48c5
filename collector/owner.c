#include "collector/owner.h"

#include "support/file.h"
#include "support/text.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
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

static bool is_halted(const struct process_status *status)
{
    return strchr("ZXT", status->state);
}

void owner_identify(struct claim_owner *self)
{
    char boot[48];
    struct stat namespace = {0};
    struct process_status status = {0};
    file_read_line(boot, sizeof boot, "/proc/sys/kernel/random/boot_id");
    stat("/proc/self/ns/pid", &namespace);
    read_status(getpid(), &status);
    struct utsname names = {0};
    uname(&names);
    *self = (struct claim_owner){.pid = getpid(), .pid_start = status.start};
    snprintf(self->pid_space, sizeof self->pid_space, "%s/%llu %s", boot,
             (unsigned long long)namespace.st_ino, names.nodename);
}

bool owner_is_gone(const struct claim_owner *owner)
{
    static _Thread_local struct claim_owner self;
    if (!self.pid)
        owner_identify(&self);
    /* A pid space is "BOOT/NAMESPACE HOST". This host's other boots are earlier ones. */
    const char *host = strchr(owner->pid_space, ' ');
    if (strncmp(owner->pid_space, self.pid_space, strcspn(self.pid_space, "/") + 1) != 0)
        return !host || text_equal(host, strchr(self.pid_space, ' '));
    if (strncmp(owner->pid_space, self.pid_space, strcspn(self.pid_space, " ") + 1) != 0)
        return false;
    if (owner->pid == self.pid)
        return owner->pid_start != self.pid_start;
    struct process_status status;
    if (!read_status(owner->pid, &status))
        return kill((pid_t)owner->pid, 0) != 0 && errno == ESRCH;
    return status.start != owner->pid_start || is_halted(&status);
}

bool owner_is_halted(int64_t pid)
{
    struct process_status status;
    return read_status(pid, &status) && is_halted(&status);
}
