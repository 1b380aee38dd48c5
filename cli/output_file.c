#include "cli/output_file.h"

#include "support/file.h"
#include "support/text.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_database(const char *path)
{
    char start[32];
    return file_read_line(start, sizeof start, "%s", path) && text_equal(start, "SQLite format 3");
}

bool output_file_open(struct output_file *file, const char *path, struct error *error)
{
    *file = (struct output_file){.stream = stdout, .path = path};
    if (!path || text_equal(path, "-"))
        return true;
    struct stat status;
    char resolved[PATH_MAX];
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        file->stream = fopen(path, "we");
    } else if (is_database(path)) {
        return error_set(error, "%s is a database; choose another name for the output", path);
    } else {
        buffer_append_text(&file->target, realpath(path, resolved) ? resolved : path);
        buffer_printf(&file->draft, "%s.%d.part", buffer_text(&file->target), getpid());
        file->stream = fopen(buffer_text(&file->draft), "wxe");
    }
    if (file->stream)
        return true;
    error_set_errno(error, "cannot write %s", path);
    buffer_free(&file->target);
    buffer_free(&file->draft);
    return false;
}

bool output_file_close(struct output_file *file, bool is_whole, struct error *error)
{
    if (file->stream == stdout)
        return is_whole;
    bool is_written = !ferror(file->stream);
    is_written &= fclose(file->stream) == 0;
    if (is_whole && is_written && file->draft.size > 0)
        is_written = rename(buffer_text(&file->draft), buffer_text(&file->target)) == 0;
    if (is_whole && !is_written)
        is_whole = error_set_errno(error, "cannot write %s", file->path);
    if (!is_whole && file->draft.size > 0)
        unlink(buffer_text(&file->draft));
    buffer_free(&file->target);
    buffer_free(&file->draft);
    return is_whole;
}
