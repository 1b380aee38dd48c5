#include "cli/command.h"
#include "support/text.h"

#include <argp.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    LAST_POSITION = 100,
    STACK_SIZE = 8 << 20, /* Linux's default */
};

static void print_help(FILE *stream)
{
    fputs("Usage: opsweep COMMAND [OPTION...]\n"
          "Measures the latency, throughput and port usage of this CPU's instructions.\n\n",
          stream);
    for (int position = 0; position <= LAST_POSITION; position++)
        for (const struct command *const *command = commands; *command; command++)
            if ((*command)->position == position)
                fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\nStart with `opsweep sweep`. `opsweep COMMAND --help` lists a command's options.\n",
          stream);
}

static int run(const char *name, int count, char **arguments)
{
    const struct command *nearest = commands[0];
    for (const struct command *const *command = commands + 1; *command; command++)
        if (text_distance(name, (*command)->name) < text_distance(name, nearest->name))
            nearest = *command;
    if (!text_equal(name, nearest->name)) {
        fprintf(stderr,
                "opsweep: there is no command `%s`; did you mean `%s`? `opsweep --help` "
                "lists them all\n",
                name, nearest->name);
        return EXIT_USAGE;
    }
    char title[32];
    snprintf(title, sizeof title, "opsweep %s", name);
    arguments[0] = title;
    return nearest->run(count, arguments);
}

/* Otherwise a file that we open could take a closed stream's place, and get its output. */
static void fill_standard_streams(void)
{
    int spare = 0;
    while ((spare = open("/dev/null", O_RDWR)) >= 0 && spare <= STDERR_FILENO)
        continue;
    if (spare >= 0)
        close(spare);
}

static void exit_by(int signal)
{
    _exit(128 + signal);
}

/* The kernel drops the signals that a container's first process has no handler for. */
static void heed_signals_as_first_process(void)
{
    static const int signals[] = {SIGINT, SIGTERM};
    TABLE_EACH(number, signals)
        if (getpid() == 1)
            signal(*number, exit_by);
}

static int dispatch(int count, char **arguments)
{
    fill_standard_streams();
    heed_signals_as_first_process();
    argp_err_exit_status = EXIT_USAGE;
    /* A file size limit then fails a write, as a full disk does, and does not kill us. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    if (count > 0 && text_starts_with(basename(arguments[0]), "llvm-exegesis"))
        return run("exegesis", count, arguments);
    const char *first = count > 1 ? arguments[1] : "";
    if (text_equal(first, "--version") || text_equal(first, "-V")) {
        puts("opsweep " OPSWEEP_VERSION);
        return EXIT_SUCCESS;
    }
    if (text_equal(first, "help") && count > 2)
        return run(arguments[2], 2, (char *[]){NULL, "--help", NULL});
    bool wants_help =
        text_equal(first, "--help") || text_equal(first, "-h") || text_equal(first, "help");
    if (wants_help || count < 2) {
        print_help(wants_help ? stdout : stderr);
        return wants_help ? EXIT_SUCCESS : EXIT_USAGE;
    }
    return run(first, count - 1, arguments + 1);
}

static struct {
    int count;
    char **arguments;
} command_line;

static void dispatch_and_exit(void)
{
    exit(dispatch(command_line.count, command_line.arguments));
}

/* `ulimit -s` sizes every thread's stack, and cannot be raised again, so where it is low the
 * program brings its own. */
int main(int count, char **arguments)
{
    pthread_attr_t threads;
    pthread_attr_init(&threads);
    pthread_attr_setstacksize(&threads, STACK_SIZE);
    pthread_setattr_default_np(&threads);
    pthread_attr_destroy(&threads);
    struct rlimit limit;
    static ucontext_t context;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= STACK_SIZE ||
        getcontext(&context) != 0)
        return dispatch(count, arguments);
    command_line.count = count;
    command_line.arguments = arguments;
    context.uc_stack = (stack_t){.ss_sp = memory_allocate(1, STACK_SIZE), .ss_size = STACK_SIZE};
    makecontext(&context, dispatch_and_exit, 0);
    return setcontext(&context);
}
