#include "reports/exegesis/results.h"
#include "reports/export/formats.h"

bool export_exegesis(const struct export_request *request, struct error *error)
{
    struct llvm llvm;
    benchmarks list = {0};
    struct results_omissions omitted;
    const struct results_request results = {
        .database = request->database,
        .llvm = &llvm,
        .mcpu = request->mcpu,
        .mode = benchmark_mode_find(request->mode ? request->mode : "latency")};
    const char *mode = benchmark_mode_name(results.mode);
    bool ok =
        llvm_find(&llvm, request->llvm_bin, error) &&
        results_to_benchmarks(&results, &list, &omitted, error) &&
        (list.count > 0 ||
         error_set(error, "no result has both a figure for --mode %s and an opcode in LLVM %s",
                   mode, llvm.version)) &&
        benchmarks_write(&list, false, request->output, error);
    if (ok)
        fprintf(stderr,
                "%zu benchmarks for --mode %s. Left out: %zu forms without that figure, and %zu "
                "that have no opcode of their own in LLVM %s.\n",
                list.count, mode, omitted.without_result, omitted.without_opcode, llvm.version);
    benchmarks_free(&list);
    return ok;
}
