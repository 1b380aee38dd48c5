#include "collector/runner_link.h"

#include "collector/sandbox_filter.h"
#include "support/asset.h"
#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    REPLY_PATIENCE_SECONDS = 10 * JOB_TIME_LIMIT_SECONDS,
    MEMFD_EXECUTABLE = 0x10, /* MFD_EXEC, which kernels before 6.3 refuse */
    PROGRAM_DESCRIPTOR = RUNNER_SOCKET + 1,
};

static int open_program(void)
{
    const struct asset *program = asset_get("collector/runner");
    int file = memfd_create("opsweep-runner", MFD_CLOEXEC | MEMFD_EXECUTABLE);
    if (file < 0 && errno == EINVAL)
        file = memfd_create("opsweep-runner", MFD_CLOEXEC);
    if (file < 0)
        return -1;
    /* Above the descriptors that the runner is given, so that giving them cannot replace it. */
    int moved = file_send(file, program->data, asset_size(program))
                    ? fcntl(file, F_DUPFD_CLOEXEC, PROGRAM_DESCRIPTOR + 1)
                    : -1;
    close(file);
    return moved;
}

/* The runner gets its socket, and no terminal, environment or other descriptor of ours. With
 * restartable sequences, the kernel would write to a page of both processes after every fork. */
static int spawn(pid_t *pid, int program, int socket)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", PROGRAM_DESCRIPTOR);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, RUNNER_SOCKET);
    posix_spawn_file_actions_adddup2(&actions, program, PROGRAM_DESCRIPTOR);
    posix_spawn_file_actions_addclosefrom_np(&actions, PROGRAM_DESCRIPTOR + 1);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addclose(&actions, stream);
    int failure = posix_spawn(pid, path, &actions, NULL, (char *[]){"opsweep-runner", NULL},
                              (char *[]){"GLIBC_TUNABLES=glibc.pthread.rseq=0", NULL});
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static bool confine(struct runner_link *link, struct error *error)
{
    struct sandbox_filter filter;
    if (!sandbox_filter_build(&filter, error))
        return false;
    int failure = 0;
    if (!file_send(link->socket, &filter, sizeof filter) ||
        !file_receive(link->socket, &failure, sizeof failure))
        return error_set(error, "the measuring process was killed as it started");
    errno = failure;
    return !failure || error_set_errno(error, "cannot enter the sandbox, which needs seccomp "
                                              "filters and Linux 4.17 or later");
}

static bool start(struct runner_link *link, struct error *error)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return error_set_errno(error, "cannot connect to the measuring process");
    int program = open_program();
    int failure = program < 0 ? errno : spawn(&link->pid, program, sockets[1]);
    if (program >= 0)
        close(program);
    close(sockets[1]);
    if (failure) {
        close(sockets[0]);
        link->pid = 0;
        errno = failure;
        return error_set_errno(error, "cannot start the measuring process, which needs /proc and "
                                      "leave to run a program from memory (vm.memfd_noexec < 2)");
    }
    link->socket = sockets[0];
    struct timeval patience = {.tv_sec = REPLY_PATIENCE_SECONDS};
    setsockopt(link->socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(link->socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (confine(link, error))
        return true;
    runner_link_close(link);
    return false;
}

bool runner_link_measure(struct runner_link *link, const struct runner_request *request,
                         struct runner_reply *reply, struct error *error)
{
    if (!link->pid && !start(link, error))
        return false;
    const struct job_code *code = &request->code;
    buffer_clear(&link->message);
    buffer_append(&link->message, request, sizeof *request);
    buffer_append(&link->message, code->state.data, code->state.size);
    buffer_append(&link->message, code->setup.data, code->setup.size);
    buffer_append(&link->message, code->body.data, code->body.size);
    buffer_append(&link->message, code->rewind.data, code->rewind.size);
    if (file_send(link->socket, link->message.data, link->message.size) &&
        file_receive(link->socket, reply, sizeof *reply))
        return true;
    runner_link_close(link);
    return error_set(error, "the measuring process was killed or stopped answering");
}

void runner_link_close(struct runner_link *link)
{
    if (link->pid) {
        kill(link->pid, SIGKILL);
        close(link->socket);
        TEMP_FAILURE_RETRY(waitpid(link->pid, NULL, 0));
    }
    buffer_free(&link->message);
    *link = (struct runner_link){0};
}
