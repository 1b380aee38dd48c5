#include "collector/runner_link.h"

#include "collector/sandbox_filter.h"
#include "support/asset.h"
#include "support/file.h"
#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NUDGES_PER_SECOND = 10,
    /* The time limit is in CPU time, of which a crowded core gives a job little. */
    MOST_NUDGES = 30 * JOB_TIME_LIMIT_SECONDS * NUDGES_PER_SECOND,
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
    errno = errno == EINVAL ? EMFILE : errno; /* that number is beyond the limit */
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

/* Whenever the socket times out, sends the runner on, in case something has stopped it. */
static bool transfer(const struct runner_link *link, bool is_sending, void *data, size_t size)
{
    int nudges = 0;
    for (size_t done = 0; done < size;) {
        char *rest = (char *)data + done;
        ssize_t moved = is_sending ? send(link->socket, rest, size - done, MSG_NOSIGNAL)
                                   : recv(link->socket, rest, size - done, 0);
        if (moved > 0)
            done += (size_t)moved;
        else if (moved < 0 && errno == EAGAIN && nudges++ < MOST_NUDGES)
            kill(link->pid, SIGCONT);
        else if (moved == 0 || errno != EINTR)
            return false;
    }
    return true;
}

static bool send_all(const struct runner_link *link, void *data, size_t size)
{
    return transfer(link, true, data, size);
}

static bool receive_all(const struct runner_link *link, void *data, size_t size)
{
    return transfer(link, false, data, size);
}

static bool confine(struct runner_link *link, struct error *error)
{
    struct sandbox_filter filter;
    if (!sandbox_filter_build(&filter, error))
        return false;
    int failure = 0;
    if (!send_all(link, &filter, sizeof filter) || !receive_all(link, &failure, sizeof failure)) {
        link->may_recover = true;
        return error_set(error, "the measuring process was killed as it started");
    }
    if (failure == ENOMEM)
        return error_set(error, "the measuring process has too little memory%s",
                         error_remedy(failure));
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
        link->may_recover = failure == EAGAIN || failure == ENOMEM || failure == ENFILE;
        /* posix_spawn's word for a descriptor beyond the limit. */
        errno = failure == EBADF ? EMFILE : failure;
        return error_set_errno(error, "cannot start the measuring process%s",
                               *error_remedy(errno)
                                   ? ""
                                   : ", which needs /proc and leave to run a program from memory "
                                     "(vm.memfd_noexec < 2)");
    }
    link->socket = sockets[0];
    struct timeval patience = {.tv_usec = 1000000 / NUDGES_PER_SECOND};
    setsockopt(link->socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(link->socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (confine(link, error))
        return true;
    runner_link_close(link);
    return false;
}

/* Returns how many of the jobs fit in the order. */
static size_t write_order(struct buffer *message, const struct runner_batch *batch)
{
    static const uint8_t padding[_Alignof(struct runner_request)];
    struct runner_order order = {.patience = *batch->patience};
    if (batch->meter)
        order.meter = *batch->meter;
    buffer_clear(message);
    buffer_append(message, &order, sizeof order);
    for (; order.job_count < MIN(batch->count, ORDER_MAX_JOBS); order.job_count++) {
        const struct runner_request *request = &batch->requests[order.job_count];
        if (order.job_count > 0 && order.size + runner_request_size(request) > ORDER_MAX_SIZE)
            break;
        buffer_append(message, request, sizeof *request);
        const struct job_code *code = &request->code;
        const struct bytes parts[] = {code->state, code->setup, code->body, code->rewind};
        TABLE_EACH(part, parts)
            buffer_append(message, part->data, part->size);
        order.size += (uint32_t)runner_request_size(request);
        buffer_append(message, padding, sizeof order + order.size - message->size);
    }
    memcpy(message->data, &order, sizeof order);
    return order.job_count;
}

static size_t read_replies(struct bytes rest, const struct runner_report *report,
                           struct runner_reply *replies, size_t most)
{
    size_t count = 0;
    for (; count < most && rest.size >= runner_reply_size(0); count++) {
        struct runner_reply *reply = &replies[count];
        memcpy(reply, rest.data, runner_reply_size(0));
        size_t size = runner_reply_size(reply->sample_count);
        if (reply->outcome != OUTCOME_MEASURED || size > MIN(rest.size, sizeof *reply))
            break;
        memcpy(reply, rest.data, size);
        rest = (struct bytes){rest.data + size, rest.size - size};
    }
    if (count == 0 || (count < most && report->ending.outcome != OUTCOME_MEASURED)) {
        replies[count] = report->ending;
        replies[count++].sample_count = 0;
    }
    return count;
}

/* No order earns more than this, whatever a snippet has written. */
static void take_patience(struct patience *patience, const struct patience *reported)
{
    const double most_earned = 1e10;
    patience->ticks = fmin(fmax(reported->ticks, 0), patience->ticks + most_earned);
    patience->reserve = fmin(fmax(reported->reserve, 0), patience->reserve);
}

size_t runner_link_run(struct runner_link *link, const struct runner_batch *batch,
                       struct error *error)
{
    link->may_recover = false;
    if (!link->pid && !start(link, error))
        return 0;
    struct buffer *message = &link->message;
    size_t ordered = write_order(message, batch);
    struct runner_report report;
    if (send_all(link, message->data, message->size) && receive_all(link, &report, sizeof report)) {
        message->data = memory_reserve(message->data, &message->capacity, report.size + 1, 1);
        message->size = report.size;
        if (receive_all(link, message->data, message->size)) {
            take_patience(batch->patience, &report.patience);
            return read_replies(buffer_bytes(message), &report, batch->replies, ordered);
        }
    }
    runner_link_close(link);
    link->may_recover = true;
    error_set(error, "the measuring process was killed or stopped answering");
    return 0;
}

bool runner_link_measure(struct runner_link *link, const struct runner_request *request,
                         struct runner_reply *reply, struct error *error)
{
    struct runner_batch batch = {request, 1, NULL, &(struct patience){0}, reply};
    return runner_link_run(link, &batch, error) == 1;
}

void runner_link_close(struct runner_link *link)
{
    if (link->pid) {
        kill(link->pid, SIGKILL);
        close(link->socket);
        TEMP_FAILURE_RETRY(waitpid(link->pid, NULL, 0));
    }
    buffer_free(&link->message);
    *link = (struct runner_link){.may_recover = link->may_recover};
}
