#include "support/program.h"

#include "support/file.h"
#include "support/text.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Both return 0 or an errno. */
static int spawn(struct program *program, const char *const *arguments, int input_file)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input_file, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, program->output_file, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, program->errors_file, STDERR_FILENO);
    int failure = posix_spawnp(&program->pid, arguments[0], &actions, NULL,
                               (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* nasm takes options from the environment, and lets its input read any variable. */
static void keep_only_paths(void)
{
    char **kept = environ;
    for (char **variable = environ; variable && *variable; variable++)
        if (text_starts_with(*variable, "PATH=") || text_starts_with(*variable, "LD_LIBRARY_PATH="))
            *kept++ = *variable;
    if (kept)
        *kept = NULL;
}

/* Setting a limit fails only if it is lower already. */
static int spawn_limited(struct program *program, const char *const *arguments, int input_file,
                         const struct program_limits *limits)
{
    program->pid = fork();
    if (program->pid != 0)
        return program->pid < 0 ? errno : 0;
    dup2(input_file, STDIN_FILENO);
    dup2(program->output_file, STDOUT_FILENO);
    dup2(program->errors_file, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    keep_only_paths();
    signal(SIGXFSZ, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){limits->cpu_seconds, limits->cpu_seconds});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){limits->file_size, limits->file_size});
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limits->descriptors, limits->descriptors});
    setrlimit(RLIMIT_AS, &(struct rlimit){limits->memory, limits->memory});
    execvp(arguments[0], (char *const *)arguments);
    _exit(PROGRAM_NOT_FOUND);
}

/* The three streams are files in memory: unlike pipes, they never fill up and block. */
static bool start(struct program *program, const char *const *arguments, struct bytes input,
                  const struct program_limits *limits, struct error *error)
{
    *program = (struct program){.output_file = memfd_create("stdout", MFD_CLOEXEC),
                                .errors_file = memfd_create("stderr", MFD_CLOEXEC)};
    int input_file = memfd_create("stdin", MFD_CLOEXEC);
    bool ok = input_file >= 0 && program->output_file >= 0 && program->errors_file >= 0 &&
              file_send(input_file, input.data, input.size) && lseek(input_file, 0, SEEK_SET) == 0;
    if (ok) {
        errno = limits ? spawn_limited(program, arguments, input_file, limits)
                       : spawn(program, arguments, input_file);
        ok = errno == 0;
    }
    if (!ok) {
        error_set_errno(error, "cannot run %s", arguments[0]);
        program->pid = 0;
    }
    if (input_file >= 0)
        close(input_file);
    return ok;
}

bool program_start(struct program *program, const char *const *arguments, struct bytes input,
                   struct error *error)
{
    return start(program, arguments, input, NULL, error);
}

static bool read_stream(int file, struct buffer *content)
{
    char chunk[65536];
    ssize_t size = 0;
    while ((size = pread(file, chunk, sizeof chunk, (off_t)content->size)) > 0)
        buffer_append(content, chunk, (size_t)size);
    return size == 0;
}

bool program_wait(struct program *program, struct error *error)
{
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(program->pid, &status, 0)) < 0)
        return error_set_errno(error, "cannot wait for a program");
    program->pid = 0;
    program->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return (read_stream(program->output_file, &program->output) &&
            read_stream(program->errors_file, &program->errors)) ||
           error_set_errno(error, "cannot read a program's output");
}

bool program_run(struct program *program, const char *const *arguments, struct bytes input,
                 struct error *error)
{
    return program_start(program, arguments, input, error) && program_wait(program, error);
}

bool program_run_limited(struct program *program, const char *const *arguments, struct bytes input,
                         const struct program_limits *limits, struct error *error)
{
    return start(program, arguments, input, limits, error) && program_wait(program, error);
}

void program_free(struct program *program)
{
    if (program->pid > 0) {
        kill(program->pid, SIGKILL);
        waitpid(program->pid, NULL, 0);
    }
    if (program->output_file > 0)
        close(program->output_file);
    if (program->errors_file > 0)
        close(program->errors_file);
    buffer_free(&program->output);
    buffer_free(&program->errors);
    *program = (struct program){0};
}

void program_find_newest(struct buffer *path, const char *name)
{
    const char *variable = getenv("PATH");
    text_list folders = {0};
    text_list_split(&folders, variable ? variable : "/usr/bin", ":");
    glob_t found = {0};
    ARRAY_EACH(folder, &folders) {
        struct buffer pattern = {0};
        buffer_printf(&pattern, "%s/%s{,-[0-9]*}", *folder, name);
        glob(buffer_text(&pattern), GLOB_BRACE | (found.gl_pathv ? GLOB_APPEND : 0), NULL, &found);
        buffer_free(&pattern);
    }
    const char *newest = NULL;
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (access(found.gl_pathv[i], X_OK) == 0 &&
            (!newest || strverscmp(basename(found.gl_pathv[i]), basename(newest)) > 0))
            newest = found.gl_pathv[i];
    buffer_append_text(path, newest ? newest : "");
    globfree(&found);
    text_list_free(&folders);
}
