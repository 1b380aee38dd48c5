#include "cli/output_file.h"
#include "support/file.h"
#include "tests/harness/results.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct error error;
static bool has_nameless_files = true;

/* Takes the place of the C library's, to act a file system such as NFS. */
int fake_open(const char *path, int flags, ...) __asm__("open");
int fake_open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = is_nameless || flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    errno = EOPNOTSUPP;
    return is_nameless && !has_nameless_files ? -1 : openat(AT_FDCWD, path, flags, mode);
}

static bool write_out(const char *path, const char *text, bool is_whole)
{
    struct output_file file;
    return output_file_open(&file, path, &error) &&
           output_file_close(&file, fputs(text, file.stream) >= 0 && is_whole, &error);
}

static const char *shell(const char *command)
{
    return OUTPUT(test_run((const char *[]){"sh", "-c", command, NULL}, ""));
}

static void on_both_kinds_of_file_system(void (*check)(void))
{
    umask(022);
    for (int kind = 0; kind < 2; kind++) {
        has_nameless_files = kind;
        shell("rm -rf ./*");
        check();
    }
}

static void check_rights(void)
{
    CHECK(write_out("a", "one", true));
    CHECK_TEXT(shell("stat -c %a a; chmod 600 a"), "644\n");
    CHECK(write_out("a", "two", true));
    CHECK_TEXT(shell("stat -c %a a; cat a; chmod 444 a"), "600\ntwo");
    CHECK(!write_out("a", "three", true));
    CHECK_CONTAINS(error.message, "a is read-only");
    CHECK_TEXT(shell("ls -A; cat a"), "a\ntwo");
}

static void a_file_keeps_its_rights(void)
{
    on_both_kinds_of_file_system(check_rights);
}

static void check_leftovers(void)
{
    CHECK(write_out("a", "one", true) && !write_out("a", "two", false));
    pid_t writer = fork();
    if (writer == 0) {
        struct output_file file;
        output_file_open(&file, "a", &error);
        fputs("three", file.stream);
        fflush(file.stream);
        raise(SIGKILL);
    }
    waitpid(writer, NULL, 0);
    CHECK_TEXT(shell("ls -A; cat a"), "a\none");
}

static void a_failed_or_killed_writer_leaves_nothing(void)
{
    on_both_kinds_of_file_system(check_leftovers);
}

static void links_are_followed(void)
{
    shell("mkdir sub; ln -s real sub/link; ln -s sub/link top");
    CHECK(write_out("top", "one", true) && write_out("top", "two", true));
    CHECK_TEXT(shell("cat sub/real; readlink top sub/link"), "twosub/link\nreal\n");
    CHECK(!output_file_check_apart("top", "./sub/real", &error));
    CHECK(output_file_check_apart("other", "top", &error));
    CHECK(output_file_check_apart("/dev/null", "/dev/null", &error));
}

static void a_bad_path_is_refused_before_the_work(void)
{
    struct output_file file;
    CHECK(!output_file_open(&file, "missing/a", &error));
    CHECK_CONTAINS(error.message, "No such file");
    CHECK(!output_file_open(&file, ".", &error));
    CHECK_CONTAINS(error.message, "Is a directory");
    CHECK(!write_out("/dev/full", "one", true));
    CHECK_CONTAINS(error.message, "No space");
}

static void a_name_for_a_descriptor_is_written_through_it(void)
{
    results_create("opsweep.db");
    const char *script = "echo before >log; { for name in /dev/stdout /dev/stderr /dev/fd/3; do "
                         "$0 export --to csv -o $name; done; echo after; } >>log 2>&1 3>&1; "
                         "head -1 log; grep -c ^run_id, log; tail -1 log";
    CHECK_TEXT(OUTPUT(test_run((const char *[]){"sh", "-c", script, OPSWEEP_PROGRAM, NULL}, "")),
               "before\n3\nafter\n");
}

const struct test tests[] = {
    TEST(a_name_for_a_descriptor_is_written_through_it), TEST(a_file_keeps_its_rights),
    TEST(a_failed_or_killed_writer_leaves_nothing),      TEST(links_are_followed),
    TEST(a_bad_path_is_refused_before_the_work),         {0}};
