#include "cli/output_file.h"

#include "support/file.h"
#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const mode_t anyone_writes = S_IWUSR | S_IWGRP | S_IWOTH;

static bool is_database(const char *path)
{
    char start[32];
    return file_read_line(start, sizeof start, "%s", path) && text_equal(start, "SQLite format 3");
}

/* Root may write anything, but did not mark a file read-only for nothing. */
static bool check_replaceable(const char *path, const struct stat *status, struct error *error)
{
    if (is_database(path))
        return error_set(error, "%s is a database; choose another name for the output", path);
    return (status->st_mode & anyone_writes && access(path, W_OK) == 0) ||
           error_set(error, "%s is read-only; make it writable, or choose another name", path);
}

/* -1 unless the path is one such as /proc/self/fd/1. */
static int descriptor_named(const char *path)
{
    struct buffer folder = {0};
    file_append_folder(&folder, path);
    bool names_one = isdigit((unsigned char)*basename(path)) && access(path, F_OK) == 0 &&
                     file_is_same(buffer_text(&folder), "/proc/self/fd");
    buffer_free(&folder);
    return names_one ? (int)strtol(basename(path), NULL, 10) : -1;
}

/* Also where the last link leads to no file yet. Stops at a descriptor of ours, as /dev/stdout
 * leads to, and returns it: whoever opened that file has other uses for it. Otherwise returns -1.
 */
static int follow_links(const char *path, struct buffer *target)
{
    const int most_links = 40;
    buffer_append_text(target, path);
    for (int links = 0; links < most_links; links++) {
        char next[PATH_MAX];
        int descriptor = descriptor_named(buffer_text(target));
        ssize_t size = readlink(buffer_text(target), next, sizeof next);
        if (descriptor >= 0 || size <= 0)
            return descriptor;
        while (target->size > 0 && (*next == '/' || target->data[target->size - 1] != '/'))
            target->size--;
        buffer_append(target, next, (size_t)size);
    }
    return -1;
}

/* The draft has no name, so nothing is left of it however the program ends. Where the folder's file
 * system cannot do that, it lies elsewhere and is copied in at the end. */
static void open_draft(struct output_file *file)
{
    struct buffer folder = {0};
    file_append_folder(&folder, buffer_text(&file->target));
    int draft = open(buffer_text(&folder), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    file->is_beside = draft >= 0;
    if (draft < 0 && (errno == EOPNOTSUPP || errno == EISDIR))
        draft = file_open_temporary(0);
    file->stream = draft >= 0 ? fdopen(draft, "w+") : NULL;
    buffer_free(&folder);
}

bool output_file_open(struct output_file *file, const char *path, struct error *error)
{
    *file = (struct output_file){.stream = stdout, .path = path};
    if (!path || text_equal(path, "-"))
        return true;
    int descriptor = follow_links(path, &file->target);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (descriptor >= 0 || (exists ? !S_ISREG(status.st_mode) : errno != ENOENT || !*path)) {
        buffer_free(&file->target);
        if (descriptor < 0)
            file->stream = fopen(path, "we");
        else if (descriptor != STDOUT_FILENO)
            file->stream = fdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "w");
    } else if (exists && !check_replaceable(path, &status, error)) {
        buffer_free(&file->target);
        return false;
    } else {
        open_draft(file);
    }
    if (file->stream)
        return true;
    error_set_errno(error, "cannot write %s", path);
    buffer_free(&file->target);
    return false;
}

/* Where the group cannot be kept, the new one must not gain the old one's rights. */
static bool take_rights(int file, const struct stat *old)
{
    if (!old)
        return true;
    bool has_group =
        fchown(file, old->st_uid, old->st_gid) == 0 || fchown(file, (uid_t)-1, old->st_gid) == 0;
    mode_t lost = has_group ? 0 : S_IRWXG & ~(old->st_mode << 3);
    return fchmod(file, old->st_mode & ACCESSPERMS & ~lost) == 0 || errno == EPERM ||
           errno == EOPNOTSUPP; /* as on FAT */
}

static bool copy_draft(int draft, const char *name, const struct stat *old)
{
    int copy = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
    if (copy < 0)
        return false;
    char chunk[1 << 16];
    ssize_t size = 0;
    for (off_t at = 0; (size = pread(draft, chunk, sizeof chunk, at)) > 0 &&
                       file_send(copy, chunk, (size_t)size);)
        at += size;
    bool ok = size == 0 && take_rights(copy, old);
    return close(copy) == 0 && ok;
}

/* Only a file with a name can replace another. Signals wait while it has a passing one. */
static bool put_in_place(const struct output_file *file)
{
    int draft = fileno(file->stream);
    const char *target = buffer_text(&file->target);
    struct stat status;
    const struct stat *old = stat(target, &status) == 0 ? &status : NULL;
    char source[32];
    snprintf(source, sizeof source, "/proc/self/fd/%d", draft);
    struct buffer passing = {0};
    file_append_folder(&passing, target);
    buffer_printf(&passing, "/.opsweep-%d.part", getpid());
    const char *name = buffer_text(&passing);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    unlink(name);
    bool ok = ((file->is_beside && take_rights(draft, old) &&
                linkat(AT_FDCWD, source, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0) ||
               copy_draft(draft, name, old)) &&
              rename(name, target) == 0;
    int failure = errno;
    if (!ok)
        unlink(name);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    buffer_free(&passing);
    errno = failure;
    return ok;
}

bool output_file_close(struct output_file *file, bool is_whole, struct error *error)
{
    if (file->stream == stdout)
        return is_whole;
    if (is_whole && (fflush(file->stream) != 0 || ferror(file->stream) ||
                     (file->target.size > 0 && !put_in_place(file))))
        is_whole = error_set_errno(error, "cannot write %s", file->path);
    fclose(file->stream);
    buffer_free(&file->target);
    return is_whole;
}

bool output_file_check_apart(const char *output, const char *input, struct error *error)
{
    if (!output || !input || text_equal(output, "-"))
        return true;
    struct stat status;
    bool is_same = file_is_same(output, text_equal(input, "-") ? "/dev/stdin" : input) &&
                   stat(output, &status) == 0 && S_ISREG(status.st_mode);
    return !is_same ||
           error_set(error, "%s is also an input; choose another name for the output", output);
}
