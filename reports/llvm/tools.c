#include "reports/llvm/tools.h"

#include "support/folder.h"
#include "support/text.h"

#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* "native" would hide which model was used. */
bool llvm_check_cpu_name(const char *cpu, struct error *error)
{
    return (*cpu && !cpu[strspn(cpu, "abcdefghijklmnopqrstuvwxyz0123456789_-")] &&
            !text_equal(cpu, "native") && !text_equal(cpu, "help")) ||
           error_set(error,
                     "`%s` is not one of LLVM's CPU names, nor fit to be a new one; give --mcpu "
                     "lower-case letters, digits, `-` and `_`, such as znver3",
                     cpu);
}

static bool is_this_program(const char *path)
{
    struct stat file;
    struct stat self;
    return stat(path, &file) == 0 && stat("/proc/self/exe", &self) == 0 &&
           file.st_dev == self.st_dev && file.st_ino == self.st_ino;
}

bool llvm_has_tool(const struct llvm *llvm, const char *tool)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/%s", llvm->directory, tool);
    bool is_there = access(buffer_text(&path), X_OK) == 0 && !is_this_program(buffer_text(&path));
    buffer_free(&path);
    return is_there;
}

bool llvm_start(const struct llvm *llvm, const char *const *arguments, struct bytes input,
                struct program *program, struct error *error)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/%s", llvm->directory, arguments[0]);
    ARRAY(const char *) command = {0};
    *ARRAY_PUSH(&command) = buffer_text(&path);
    while (*arguments++)
        *ARRAY_PUSH(&command) = *arguments;
    /* Otherwise each crash spends a second on a stack trace that nobody reads. */
    setenv("LLVM_DISABLE_SYMBOLIZATION", "1", 0);
    bool ok = program_start(program, command.items, input, error);
    free(command.items);
    buffer_free(&path);
    return ok;
}

bool llvm_run(const struct llvm *llvm, const char *const *arguments, struct bytes input,
              struct program *program, struct error *error)
{
    return llvm_start(llvm, arguments, input, program, error) && program_wait(program, error);
}

bool llvm_is_built(const struct llvm *llvm)
{
    return path_exists(llvm->directory, LLVM_BUILT_MODEL);
}

bool llvm_start_classifier(const struct llvm *llvm, const char *cpu, struct bytes input,
                           struct program *program, struct error *error)
{
    struct buffer setting = {0};
    struct path tool = path_join(llvm->directory, "llvm-mca");
    buffer_printf(&setting, "OPSWEEP_CLASSIFY=%s", cpu);
    /* Without the library the option ends the tool at once. `env` would take a path with `=` in it
     * for a setting. */
    bool ok = program_start(program,
                            (const char *[]){"env", buffer_text(&setting), "sh", tool.text,
                                             "--needs-a-shared-libLLVM", NULL},
                            input, error);
    buffer_free(&setting);
    return ok;
}

static bool open_directory(struct llvm *llvm, const char *directory, struct error *error)
{
    *llvm = (struct llvm){0};
    if (!realpath(directory, llvm->directory) || !llvm_has_tool(llvm, "llvm-mc") ||
        !llvm_has_tool(llvm, "llvm-mca"))
        return error_set(error,
                         "%s does not hold llvm-mc and llvm-mca; give --llvm-bin the bin folder of "
                         "an LLVM build, or install the package llvm (Debian: llvm-22, or the "
                         "newest on offer)",
                         directory);
    struct program program;
    bool ok = llvm_run(llvm, (const char *[]){"llvm-mca", "--version", NULL}, (struct bytes){0},
                       &program, error);
    const char *version = strstr(buffer_text(&program.output), "LLVM version ");
    if (ok && (!version || sscanf(version, "LLVM version %31s", llvm->version) != 1))
        ok = error_set(error, "%s/llvm-mca --version names no LLVM version: %s", directory,
                       buffer_text(&program.errors));
    llvm->major = (int)strtol(llvm->version, NULL, 10);
    program_free(&program);
    return ok;
}

/* Follows links, because /usr/bin/llvm-mca-22 has its unnumbered fellows in another folder. */
static void add_directories(text_list *directories, const char *folder, struct error *error)
{
    glob_t found = {0};
    if (glob(path_join(folder, "llvm-mca*").text, GLOB_ERR, NULL, &found) == GLOB_ABORTED &&
        errno == EMFILE)
        error_set_errno(error, "cannot look for llvm-mca in %s", folder);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char path[PATH_MAX];
        const char *directory = realpath(found.gl_pathv[i], path) ? dirname(path) : NULL;
        if (directory && !text_list_contains(directories, directory))
            text_list_add(directories, directory);
    }
    globfree(&found);
}

/* The error is that of the last step that failed, if any did. */
bool llvm_find(struct llvm *llvm, const char *directory, struct error *error)
{
    if (directory)
        return open_directory(llvm, directory, error);
    const char *path = getenv("PATH");
    text_list folders = {0};
    text_list directories = {0};
    error_set(error, "llvm-mc and llvm-mca are not on PATH; install the package llvm (Debian: "
                     "llvm-22, or the newest on offer), or name their folder with --llvm-bin");
    text_list_split(&folders, path ? path : "/usr/bin", ":");
    ARRAY_EACH(folder, &folders)
        add_directories(&directories, *folder, error);
    *llvm = (struct llvm){0};
    ARRAY_EACH(candidate, &directories) {
        struct llvm other;
        if (open_directory(&other, *candidate, error) &&
            strverscmp(other.version, llvm->version) > 0)
            *llvm = other;
    }
    text_list_free(&folders);
    text_list_free(&directories);
    return llvm->version[0];
}
