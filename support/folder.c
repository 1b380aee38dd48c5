#include "support/folder.h"

#include "support/file.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OPEN_FOLDERS = 16,
};

struct path path_join(const char *folder, const char *name)
{
    struct path path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= PATH_MAX)
        *path.text = 0;
    return path;
}

bool path_exists(const char *folder, const char *name)
{
    return access(path_join(folder, name).text, F_OK) == 0;
}

static bool make_parent(const char *path, struct error *error)
{
    struct path copy;
    text_copy(copy.text, sizeof copy.text, path);
    return folder_make(dirname(copy.text), error);
}

bool folder_make(const char *folder, struct error *error)
{
    if (access(folder, F_OK) == 0)
        return true;
    return make_parent(folder, error) && (mkdir(folder, S_IRWXU) == 0 || errno == EEXIST ||
                                          error_set_errno(error, "cannot make %s", folder));
}

bool folder_write(const char *folder, const char *name, struct bytes content, struct error *error)
{
    struct path path = path_join(folder, name);
    if (!make_parent(path.text, error))
        return false;
    int file = open(path.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool ok = file >= 0 && file_send(file, content.data, content.size);
    if (file >= 0)
        ok &= close(file) == 0;
    return ok || error_set_errno(error, "cannot write %s", path.text);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *folder)
{
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
