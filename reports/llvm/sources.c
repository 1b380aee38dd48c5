#include "reports/llvm/sources.h"

#include "support/asset.h"
#include "support/file.h"

#include <fnmatch.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

enum {
    LINES_OF_A_COMPLAINT = 4,
};

static const char *const patterns[] = {LLVM_BACKEND "/*.td", LLVM_BACKEND "/MCTargetDesc/*.h",
                                       LLVM_BACKEND "/MCTargetDesc/X86MCTargetDesc.cpp",
                                       LLVM_BACKEND "/TargetInfo/*.h"};

static struct bytes bridge(void)
{
    const struct asset *asset = asset_get("reports/llvm/bridge.cpp");
    return (struct bytes){(const uint8_t *)asset->data, asset_size(asset)};
}

bool llvm_sources_include(const char *name)
{
    TABLE_EACH(pattern, patterns)
        if (fnmatch(*pattern, name, FNM_PATHNAME) == 0)
            return true;
    return false;
}

static bool read_files(struct llvm_sources *sources, const char *pattern, struct error *error)
{
    struct buffer escaped = {0};
    for (const char *letter = sources->root; *letter; letter++)
        buffer_printf(&escaped, "%s%c", strchr("*?[\\", *letter) ? "\\" : "", *letter);
    buffer_printf(&escaped, "/%s", pattern);
    glob_t found = {0};
    glob(buffer_text(&escaped), 0, NULL, &found);
    bool ok = true;
    for (size_t i = 0; ok && i < found.gl_pathc; i++) {
        struct source_file *file = ARRAY_PUSH(&sources->files);
        const char *name = found.gl_pathv[i];
        for (const char *later = name; (later = strstr(later, LLVM_BACKEND)); later++)
            name = later;
        *file = (struct source_file){text_duplicate(name)};
        ok = file_read(found.gl_pathv[i], LLVM_LARGEST_SOURCE, &file->content, error);
        cache_key_add_text(&sources->key, file->name);
        cache_key_add(&sources->key, buffer_bytes(&file->content));
    }
    globfree(&found);
    buffer_free(&escaped);
    return ok;
}

bool llvm_sources_open(struct llvm_sources *sources, const struct llvm *llvm, const char *root,
                       struct error *error)
{
    *sources = (struct llvm_sources){llvm, root};
    if (!path_exists(root, LLVM_BACKEND "/X86.td"))
        return error_set(error,
                         "%s has no " LLVM_BACKEND "/X86.td; give --llvm-src the root of an "
                         "llvm-project tree, or make one with `scripts/llvm-sources DIR`",
                         root);
    struct stat tool = {0};
    stat(path_join(llvm->directory, "llvm-mc").text, &tool);
    cache_key_add(&sources->key, (struct bytes){(uint8_t *)&tool.st_mtime, sizeof tool.st_mtime});
    cache_key_add_text(&sources->key, llvm->directory);
    cache_key_add_text(&sources->key, llvm->version);
    cache_key_add(&sources->key, bridge());
    sources->tools_key = sources->key;
    TABLE_EACH(pattern, patterns)
        if (!read_files(sources, *pattern, error))
            return false;
    return true;
}

void llvm_sources_close(struct llvm_sources *sources)
{
    ARRAY_EACH(file, &sources->files) {
        free(file->name);
        buffer_free(&file->content);
    }
    free(sources->files.items);
}

/* Adds what llvm-config prints, in the pieces between `separators`. */
static bool add_configuration(const struct llvm *llvm, const char *option, const char *separators,
                              text_list *words, struct error *error)
{
    struct program program;
    bool ok = llvm_start(llvm, (const char *[]){"llvm-config", option, NULL}, (struct bytes){0},
                         &program, error) &&
              llvm_finish_step(&program, "llvm-config", NULL, error);
    text_list_split(words, buffer_text(&program.output), separators);
    program_free(&program);
    return ok;
}

static bool add_headers(const struct llvm *llvm, text_list *command, struct error *error)
{
    text_list_add(command, "-I");
    return add_configuration(llvm, "--includedir", "\n", command, error) &&
           (path_exists(command->items[command->count - 1], "llvm/Support/Compiler.h") ||
            error_set(error, "LLVM %s has no headers here; install them (Debian: llvm-%d-dev)",
                      llvm->version, llvm->major));
}

static bool start(text_list *command, struct bytes input, struct program *program,
                  struct error *error)
{
    *ARRAY_PUSH(command) = NULL;
    command->count--;
    return program_start(program, (const char *const *)command->items, input, error);
}

bool llvm_start_tablegen(const struct llvm *llvm, const char *root, text_list *command,
                         struct program *program, struct error *error)
{
    *program = (struct program){0};
    text_list_add(command, path_join(root, LLVM_BACKEND "/X86.td").text);
    text_list_add(command, "-I");
    text_list_add(command, path_join(root, LLVM_BACKEND).text);
    /* A build that was never installed leaves Target.td among its sources. */
    bool ok = add_headers(llvm, command, error);
    text_list_add(command, "-I");
    text_list_add(command, path_join(root, "llvm/include").text);
    return ok && start(command, (struct bytes){0}, program, error);
}

bool llvm_compile_bridge(const struct llvm *llvm, const char *const *options, struct error *error)
{
    text_list command = {0};
    text_list answers = {0};
    struct program program = {0};
    text_list_split(&command, "c++ -x c++ - -x none -O0 -w", " ");
    bool ok = add_headers(llvm, &command, error) &&
              add_configuration(llvm, "--cxxflags", " \n", &command, error) &&
              add_configuration(llvm, "--libdir", "\n", &answers, error) &&
              add_configuration(llvm, "--assertion-mode", "\n", &answers, error) &&
              (answers.count == 2 || error_set(error, "llvm-config gives no answer"));
    if (ok) {
        const char *library_options[] = {"-L",       answers.items[0], "-Xlinker", "-rpath",
                                         "-Xlinker", answers.items[0], "-ldl"};
        text_list_add(&command, text_equal(answers.items[1], "ON") ? "-UNDEBUG" : "-DNDEBUG");
        for (; *options; options++)
            text_list_add(&command, *options);
        TABLE_EACH(option, library_options)
            text_list_add(&command, *option);
    }
    ok = ok && add_configuration(llvm, "--libs", " \n", &command, error) &&
         add_configuration(llvm, "--system-libs", " \n", &command, error) &&
         (start(&command, bridge(), &program, error) ||
          error_set(error, "%s; install a C++ compiler (Debian: g++)", error->message)) &&
         llvm_finish_step(&program, "c++", NULL, error);
    program_free(&program);
    text_list_free(&command);
    text_list_free(&answers);
    return ok;
}

bool llvm_finish_step(struct program *program, const char *name, const char *root,
                      struct error *error)
{
    if (!program_wait(program, error))
        return false;
    if (program->exit_status == 0)
        return true;
    const char *text = buffer_text(program->errors.size ? &program->errors : &program->output);
    const char *at = strstr(text, "error: ");
    at = strstr(text, "ld: ") ? NULL : at; /* a linker gives its reasons before that word */
    for (at = at ? at : text; at > text && at[-1] != '\n';)
        at--;
    struct buffer complaint = {0};
    for (int lines = 0; *at && lines < LINES_OF_A_COMPLAINT; at++) {
        if (root && text_starts_with(at, root) && at[strlen(root)] == '/')
            at += strlen(root);
        else if (*at != '\n' || (++lines < LINES_OF_A_COMPLAINT && at[1]))
            buffer_append_byte(&complaint, (uint8_t)*at);
    }
    error_set(error, "%s fails with status %d:\n%.1200s", name, program->exit_status,
              buffer_text(&complaint));
    buffer_free(&complaint);
    return false;
}
