#include "cli/command.h"
#include "cli/exegesis/measuring.h"
#include "cli/exegesis/object_dump.h"
#include "cli/output_file.h"

enum {
    FIRST_WITH_NEW_NAMES = 19,
};

static bool measure(struct exegesis_flags *flags, const struct llvm *llvm, struct error *error)
{
    struct output_file file;
    if (!output_file_open(&file, flags->benchmarks_path, error))
        return false;
    benchmarks list = {0};
    struct pipeline pipeline = {0};
    bool ok = exegesis_measure(flags, llvm, &pipeline, &list, error) &&
              (!flags->object_path || object_dump_write(&list, flags->object_path, error)) &&
              benchmarks_write(&list, llvm->major >= FIRST_WITH_NEW_NAMES, file.stream, error);
    ok = output_file_close(&file, ok, error);
    pipeline_close(&pipeline);
    benchmarks_free(&list);
    return ok;
}

static bool write_reports(const struct exegesis_flags *flags, const struct analysis *analysis,
                          struct error *error)
{
    struct output_file file;
    if (flags->clusters_path) {
        if (!output_file_open(&file, flags->clusters_path, error))
            return false;
        analysis_write_clusters(analysis, file.stream);
        if (!output_file_close(&file, true, error))
            return false;
    }
    return !flags->inconsistencies_path ||
           (output_file_open(&file, flags->inconsistencies_path, error) &&
            output_file_close(&file, analysis_write_inconsistencies(analysis, file.stream, error),
                              error));
}

static bool analyse(struct exegesis_flags *flags, const struct llvm *llvm, struct error *error)
{
    benchmarks list = {0};
    struct analysis analysis = {0};
    flags->analysis.llvm = llvm;
    bool ok = benchmarks_read(&list, flags->benchmarks_path, error) &&
              analysis_open(&analysis, &flags->analysis, &list, error) &&
              write_reports(flags, &analysis, error);
    fflush(stdout);
    if (ok)
        fprintf(stderr, "Analysed %zu of %zu benchmarks: %zu are in %zu clusters%s.\n",
                analysis.points, list.count, analysis.rows.count, analysis.clusters,
                analysis.rows.count < analysis.points
                    ? ", and --analysis-numpoints=1 would show the rest"
                    : "");
    if (ok && analysis.unknown > 0)
        fprintf(stderr, "opsweep: LLVM %s has no class or figures for the opcodes of %zu of them\n",
                llvm->version, analysis.unknown);
    analysis_close(&analysis);
    benchmarks_free(&list);
    return ok;
}

static bool check_files(const struct exegesis_flags *flags, struct error *error)
{
    const char *input = flags->is_analysis ? flags->benchmarks_path : flags->snippets_path;
    const char *first = flags->is_analysis ? flags->clusters_path : flags->benchmarks_path;
    const char *second = flags->is_analysis ? flags->inconsistencies_path : flags->object_path;
    if (first && second && !text_equal(first, "-") && text_equal(first, second))
        return error_set(error, "%s is named for two outputs; give each a file of its own", first);
    return output_file_check_apart(first, input, error) &&
           output_file_check_apart(second, input, error);
}

static int run(int count, char **arguments)
{
    struct exegesis_flags flags;
    struct llvm llvm;
    struct error error;
    exegesis_flags_parse(&flags, count, arguments);
    bool ok = check_files(&flags, &error) && llvm_find(&llvm, flags.llvm_bin, &error) &&
              (flags.is_analysis ? analyse : measure)(&flags, &llvm, &error);
    exegesis_flags_free(&flags);
    return command_finish(ok, &error);
}

const struct command exegesis_command = {"exegesis", "stand in for llvm-exegesis", 36, run};
