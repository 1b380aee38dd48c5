#include "support/file.h"

#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

bool file_read(const char *path, size_t limit, struct buffer *content, struct error *error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    FILE *file = is_stdin ? stdin : fopen(path, "rbe");
    if (!file)
        return error_set_errno(error, "cannot open %s", path);
    size_t total = 0;
    while (total <= limit && !feof(file) && !ferror(file)) {
        char chunk[16384];
        size_t size = fread(chunk, 1, sizeof chunk, file);
        buffer_append(content, chunk, size);
        total += size;
    }
    bool ok = !ferror(file) || error_set_errno(error, "cannot read %s", path);
    if (!is_stdin)
        fclose(file);
    return ok && (total <= limit ||
                  error_set(error, "%s is larger than the limit of %zu bytes", path, limit));
}

bool file_read_line(char *line, size_t size, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    line[0] = 0;
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool ok = fgets(line, (int)size, file) != NULL;
    fclose(file);
    line[ok ? strcspn(line, "\n") : 0] = 0;
    return ok;
}

int file_open_temporary(uint64_t size)
{
    const char *const folders[] = {getenv("TMPDIR"), "/var/tmp", "/tmp"};
    TABLE_EACH(folder, folders) {
        struct statvfs system;
        if (!*folder || statvfs(*folder, &system) != 0 || system.f_bavail * system.f_frsize <= size)
            continue;
        int file = open(*folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
        if (file >= 0)
            return file;
    }
    return memfd_create("opsweep", MFD_CLOEXEC);
}

void file_append_folder(struct buffer *folder, const char *path)
{
    buffer_printf(folder, "%.*s.", (int)(basename(path) - path), path);
}

bool file_is_same(const char *left, const char *right)
{
    struct stat first;
    struct stat second;
    return stat(left, &first) == 0 && stat(right, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool file_send(int descriptor, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = write(descriptor, (const char *)data + done, size - done);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool file_receive(int descriptor, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t received = read(descriptor, (char *)data + done, size - done);
        if (received == 0 || (received < 0 && errno != EINTR))
            return false;
        done += received > 0 ? (size_t)received : 0;
    }
    return true;
}
