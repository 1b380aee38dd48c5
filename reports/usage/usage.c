#include "reports/usage/usage.h"

#include "schema/query.h"
#include "support/elf_code.h"
#include "support/text.h"

#include <glob.h>
#include <sys/param.h>
#include <sys/stat.h>

enum {
    SAMPLE_BYTES = 4 << 10,
    BYTES_OF_A_NAMED_FILE = 32 << 20,
    /* Together about half a million instructions. */
    MOST_INSTALLED_FILES = 200,
    BYTES_OF_AN_INSTALLED_FILE = 16 << 10,
};

static const char installed_files[] =
    "/usr/{bin/*,sbin/*,lib64/*.so.*,lib/*.so.*,lib/*-gnu/*.so.*}";

static void add_samples(struct census *census, const struct elf_code *code, size_t most_bytes)
{
    size_t size = 0;
    ARRAY_EACH(section, &code->sections)
        size += section->size;
    size_t stride = size / (most_bytes / SAMPLE_BYTES);
    size_t at = stride / 2;
    ARRAY_EACH(section, &code->sections) {
        if (size <= most_bytes) {
            census_add_text(census, *section, false);
            continue;
        }
        for (; at < section->size; at += stride)
            census_add_text(
                census, (struct bytes){section->data + at, MIN(SAMPLE_BYTES, section->size - at)},
                true);
        at -= section->size;
    }
}

static bool add_file(struct census *census, const char *path, size_t most_bytes,
                     struct error *error)
{
    struct elf_code code;
    bool ok = elf_code_open(&code, path, error) &&
              (code.machine == census_elf_machine ||
               error_set(error, "%s is for another kind of CPU", path));
    if (ok)
        add_samples(census, &code, most_bytes);
    elf_code_close(&code);
    return ok;
}

bool usage_add_program(struct census *census, const char *path, struct error *error)
{
    return add_file(census, path, BYTES_OF_A_NAMED_FILE, error);
}

/* Links would count a file twice, and a tiny file is mostly the stubs that every program has. */
void usage_add_installed(struct census *census)
{
    glob_t found = {0};
    ARRAY(const char *) files = {0};
    glob(installed_files, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat file;
        if (lstat(found.gl_pathv[i], &file) == 0 && S_ISREG(file.st_mode) &&
            file.st_size > 2L * BYTES_OF_AN_INSTALLED_FILE)
            *ARRAY_PUSH(&files) = found.gl_pathv[i];
    }
    size_t count = MIN(files.count, MOST_INSTALLED_FILES);
    for (size_t i = 0; i < count; i++)
        add_file(census, files.items[i * files.count / count], BYTES_OF_AN_INSTALLED_FILE,
                 &(struct error){0});
    free(files.items);
    globfree(&found);
}

void usage_store(const struct census *census, struct database *database)
{
    database_execute(database, "usage/create", NO_VALUES);
    database_execute(database, "usage/clear", NO_VALUES);
    ARRAY_EACH(entry, &census->entries)
        if (*entry->form && entry->weight > 0)
            database_execute(database, "usage/add",
                             VALUES(entry->form, entry->weight / census->total,
                                    entry->same_register_weight / census->total));
}
