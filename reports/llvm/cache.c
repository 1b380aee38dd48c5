#include "reports/llvm/cache.h"

#include "support/memory.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

enum {
    ENTRIES_KEPT = 24,
    SECONDS_IN_USE = 3600, /* an entry that was asked for since then may still be */
};

void cache_key_add(struct cache_key *key, struct bytes bytes)
{
    key->crc = crc32_z(key->crc, (const uint8_t *)&bytes.size, sizeof bytes.size);
    if (bytes.size == 0)
        return;
    key->crc = crc32_z(key->crc, bytes.data, bytes.size);
    key->adler = adler32_z(key->adler, bytes.data, bytes.size);
}

void cache_key_add_text(struct cache_key *key, const char *text)
{
    cache_key_add(key, bytes_of_text(text));
}

/* What it holds gets run, so nobody else may be able to write there. */
static bool take_root(struct path *root, const char *parent, const char *name)
{
    struct stat status;
    if (!parent || *parent != '/')
        return false;
    *root = path_join(parent, name);
    return folder_make(root->text, &(struct error){0}) && lstat(root->text, &status) == 0 &&
           S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH)) && access(root->text, W_OK) == 0;
}

static bool find_root(struct path *root, struct error *error)
{
    char name[32];
    snprintf(name, sizeof name, "opsweep-%u", geteuid());
    return take_root(root, getenv("XDG_CACHE_HOME"), "opsweep") ||
           take_root(root, getenv("HOME"), ".cache/opsweep") ||
           take_root(root, getenv("TMPDIR"), name) || take_root(root, P_tmpdir, name) ||
           error_set(error,
                     "there is no folder to build in; set XDG_CACHE_HOME to one of your own");
}

static time_t last_use(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? status.st_mtime : 0;
}

/* That includes what an interrupted process left half made. */
static void prune(const char *root)
{
    glob_t found = {0};
    glob(path_join(root, "llvm-*").text, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        time_t used = last_use(found.gl_pathv[i]);
        size_t newer = 0;
        for (size_t j = 0; j < found.gl_pathc; j++)
            newer += last_use(found.gl_pathv[j]) > used;
        bool is_unfinished = strchr(basename(found.gl_pathv[i]), '.');
        if ((newer >= ENTRIES_KEPT || is_unfinished) && time(NULL) - used > SECONDS_IN_USE)
            folder_remove(found.gl_pathv[i]);
    }
    globfree(&found);
}

bool cache_get(struct path *entry, const char *kind, struct cache_key key, cache_maker *make,
               void *context, struct error *error)
{
    struct path root;
    char name[96];
    if (!find_root(&root, error))
        return false;
    snprintf(name, sizeof name, "llvm-%s-%08lx%08lx", kind, key.crc, key.adler);
    *entry = path_join(root.text, name);
    if (utimensat(AT_FDCWD, entry->text, NULL, 0) == 0)
        return true;
    prune(root.text);
    struct path scratch = path_join(root.text, "llvm-unfinished.XXXXXX");
    if (!mkdtemp(scratch.text))
        return error_set_errno(error, "cannot make a folder in %s", root.text);
    bool ok = make(context, scratch.text, error) &&
              (rename(scratch.text, entry->text) == 0 || path_exists(root.text, name) ||
               error_set_errno(error, "cannot make %s", entry->text));
    folder_remove(scratch.text);
    return ok;
}
