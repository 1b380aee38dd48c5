#include "reports/llvm/build.h"

#include "reports/llvm/schedule.h"
#include "support/file.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ADDED_FILE "X86ScheduleAdded.td"

/* LD_PRELOAD cannot hold a path with a space. */
static const char wrapper[] =
    "#!/bin/sh\n"
    "self=$0\n"
    "[ ! -L \"$self\" ] || self=$(readlink -f \"$self\")\n"
    "LD_LIBRARY_PATH=${self%/*}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} LD_PRELOAD=" LLVM_BUILT_MODEL
    " \\\n    exec \"${self%/*}/stock/llvm-mca\" \"$@\"\n";
static const char exports[] = "{global: LLVMInitializeX86TargetMC; local: *;};\n";

struct build {
    const struct llvm_change *change;
    struct llvm stock;
    struct llvm_sources sources;
    struct buffer content; /* of the .td, or what the patch says of the sources */
    struct path replaced;  /* by the .td */
    bool is_added;         /* it replaces none */
};

static const char *next_line(const char *line)
{
    line = strchrnul(line, '\n');
    return line + (*line != 0);
}

/* A patch may also change tests and other files, which a tree need not have. */
static void keep_sources_of_patch(struct buffer *kept, const char *patch)
{
    bool keeps = false;
    for (const char *line = patch, *next; *line; line = next) {
        next = next_line(line);
        if (text_starts_with(line, "--- ") && text_starts_with(next, "+++ ")) {
            char name[256] = "";
            sscanf(next, "+++ %*[^/\n]/%255s", name);
            keeps = llvm_sources_include(name);
        }
        keeps &= !text_starts_with(line, "diff ");
        if (keeps)
            buffer_append(kept, line, (size_t)(next - line));
    }
}

static bool read_patch(struct build *build, struct error *error)
{
    struct buffer whole = {0};
    bool ok = file_read(build->change->patch, LLVM_LARGEST_SOURCE, &whole, error);
    keep_sources_of_patch(&build->content, buffer_text(&whole));
    buffer_free(&whole);
    return ok && (build->content.size > 0 ||
                  error_set(error,
                            "%s changes no .td file in " LLVM_BACKEND "; give --patch a unified "
                            "diff that `patch -p1` applies at the root of llvm-project",
                            build->change->patch));
}

/* Otherwise the CPU would keep its stock model, under the file's name. */
static bool check_adds_cpu(const struct build *build, struct error *error)
{
    static const char start[] = "Model<\"";
    const char *cpu = build->change->cpu;
    const char *name = NULL;
    for (const char *at = buffer_text(&build->content); (at = strstr(at, start));) {
        name = at += strlen(start);
        if (text_starts_with(name, cpu) && name[strlen(cpu)] == '"')
            return true;
    }
    if (name)
        return error_set(error, "%s is no model of %s, but adds a CPU; give --mcpu %.*s",
                         build->change->td, cpu, (int)strcspn(name, "\"\n"), name);
    return error_set(error,
                     "LLVM has no model file for %s, and %s does not add that CPU; give --mcpu the "
                     "one whose file it replaces",
                     cpu, build->change->td);
}

static bool read_td(struct build *build, struct error *error)
{
    const struct llvm_change *change = build->change;
    struct schedule schedule = {0};
    bool ok = file_read(change->td, LLVM_LARGEST_SOURCE, &build->content, error) &&
              schedule_load(&schedule, &build->stock, change->source, change->cpu, error);
    /* A file that brings a CPU of its own leaves the others their models. */
    build->is_added =
        !schedule.has_own_file || (!strstr(buffer_text(&build->content), schedule.model) &&
                                   strstr(buffer_text(&build->content), "Model<\""));
    build->replaced =
        path_join(LLVM_BACKEND, build->is_added ? ADDED_FILE : schedule.location.file);
    schedule_free(&schedule);
    return ok && (!build->is_added || check_adds_cpu(build, error));
}

static bool apply_patch(const struct build *build, const char *folder, struct error *error)
{
    struct program program;
    bool ok = program_start(&program,
                            (const char *[]){"patch", "-p1", "--force", "--silent",
                                             "--no-backup-if-mismatch", "--reject-file=-", "-d",
                                             folder, NULL},
                            buffer_bytes(&build->content), error) &&
              (llvm_finish_step(&program, "patch", folder, error) ||
               error_set(error, "%s does not apply to %s, or is applied already. %s",
                         build->change->patch, build->change->source, error->message));
    program_free(&program);
    return ok;
}

static bool stage(struct build *build, const char *folder, struct error *error)
{
    ARRAY_EACH(file, &build->sources.files) {
        if (build->is_added && text_equal(file->name, LLVM_BACKEND "/X86.td"))
            buffer_append_text(&file->content, "\ninclude \"" ADDED_FILE "\"\n");
        if (!folder_write(folder, file->name, buffer_bytes(&file->content), error))
            return false;
    }
    if (build->change->td)
        return folder_write(folder, build->replaced.text, buffer_bytes(&build->content), error);
    return !build->change->patch || apply_patch(build, folder, error);
}

/* Each takes half a gigabyte. The assembler's mnemonics are included and never used. */
static bool generate_tables(const struct build *build, const char *folder, const char *tables,
                            struct error *error)
{
    static const struct {
        const char *action, *file;
    } steps[] = {{"-gen-subtarget", "X86GenSubtargetInfo.inc"},
                 {"-gen-instr-info", "X86GenInstrInfo.inc"},
                 {"-gen-register-info", "X86GenRegisterInfo.inc"}};
    struct program programs[COUNT_OF(steps)] = {0};
    bool ok = folder_write(tables, "X86GenMnemonicTables.inc", (struct bytes){0}, error);
    for (size_t i = 0; ok && i < COUNT_OF(steps); i++) {
        text_list command = {0};
        text_list_add(&command, path_join(build->stock.directory, "llvm-tblgen").text);
        text_list_add(&command, steps[i].action);
        text_list_add(&command, "-o");
        text_list_add(&command, path_join(tables, steps[i].file).text);
        ok = llvm_start_tablegen(&build->stock, folder, &command, &programs[i], error);
        text_list_free(&command);
    }
    TABLE_EACH(program, programs) {
        ok = ok && llvm_finish_step(program, "llvm-tblgen", folder, error);
        program_free(program);
    }
    if (!ok && build->change->td)
        error_set(error, "with %s as %s, %s", build->change->td, build->replaced.text,
                  error->message);
    return ok;
}

static bool compile(const struct build *build, const char *folder, const char *tables,
                    struct error *error)
{
    struct path backend = path_join(folder, LLVM_BACKEND);
    struct path description = path_join(backend.text, "MCTargetDesc/X86MCTargetDesc.cpp");
    struct path script = path_join(tables, "exports");
    struct path library = path_join(folder, LLVM_BUILT_MODEL);
    const char *options[] = {"-I",
                             tables,
                             "-I",
                             backend.text,
                             "-include",
                             description.text,
                             "-DLLVMInitializeX86TargetMC=unusedInitializer",
                             "-fPIC",
                             "-shared",
                             "-fvisibility=hidden",
                             "-ffunction-sections",
                             "-fdata-sections",
                             "-Wl,--gc-sections,-z,defs,-s",
                             "-Xlinker",
                             "--version-script",
                             "-Xlinker",
                             script.text,
                             "-o",
                             library.text,
                             NULL};
    return folder_write(tables, "exports", bytes_of_text(exports), error) &&
           llvm_compile_bridge(&build->stock, options, error);
}

static bool add_programs(const struct build *build, const char *folder, struct error *error)
{
    static const char *const shared[] = {"llvm-mc", "llvm-config", "llvm-tblgen", "llvm-exegesis"};
    bool ok = folder_write(folder, "llvm-mca", bytes_of_text(wrapper), error);
    if (ok && (chmod(path_join(folder, "llvm-mca").text, S_IRWXU) != 0 ||
               symlink(build->stock.directory, path_join(folder, "stock").text) != 0))
        return error_set_errno(error, "cannot put llvm-mca in %s", folder);
    TABLE_EACH(tool, shared)
        ok = ok && (symlink(path_join("stock", *tool).text, path_join(folder, *tool).text) == 0 ||
                    error_set_errno(error, "cannot put %s in %s", *tool, folder));
    return ok;
}

/* An llvm-mca that is linked statically would ignore the library, and show the stock model. */
static bool check_takes_effect(const struct build *build, const char *folder, struct error *error)
{
    struct llvm built = build->stock;
    struct program program;
    text_copy(built.directory, sizeof built.directory, folder);
    bool ok = llvm_start_classifier(&built, "x86-64", bytes_of_text("NOOP\n"), &program, error) &&
              llvm_finish_step(&program, "llvm-mca", folder, error);
    if (!ok)
        error_set(error,
                  "%s\nThe sources in %s must be those of the installed LLVM, %s, and its llvm-mca "
                  "must use a shared libLLVM. For a build of your own, rebuild llvm-mca and give "
                  "--llvm-bin",
                  error->message, build->change->source, built.version);
    program_free(&program);
    return ok;
}

static bool make(void *context, const char *folder, struct error *error)
{
    struct build *build = context;
    struct path tables = path_join(folder, "tables");
    if (!stage(build, folder, error))
        return false;
    fprintf(stderr, "Building the model into llvm-mca %s.\n", build->stock.version);
    bool ok = generate_tables(build, folder, tables.text, error) &&
              compile(build, folder, tables.text, error) && add_programs(build, folder, error) &&
              check_takes_effect(build, folder, error);
    folder_remove(tables.text);
    return ok;
}

bool llvm_build(struct llvm *built, const struct llvm *stock, const struct llvm_change *change,
                struct error *error)
{
    struct build build = {change, *stock};
    struct path entry;
    if (llvm_is_built(stock) &&
        !llvm_find(&build.stock, path_join(stock->directory, "stock").text, error))
        return false;
    bool ok = llvm_sources_open(&build.sources, &build.stock, change->source, error) &&
              (!change->td || read_td(&build, error)) &&
              (!change->patch || read_patch(&build, error));
    struct cache_key key = build.sources.key;
    cache_key_add_text(&key, wrapper);
    cache_key_add_text(&key, build.replaced.text);
    cache_key_add(&key, buffer_bytes(&build.content));
    ok = ok && cache_get(&entry, "model", key, make, &build, error);
    if (ok) {
        *built = build.stock;
        text_copy(built->directory, sizeof built->directory, entry.text);
    }
    llvm_sources_close(&build.sources);
    buffer_free(&build.content);
    return ok;
}
