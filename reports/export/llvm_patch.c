#include "reports/export/formats.h"
#include "reports/model/stored.h"
#include "reports/patch/patch.h"
#include "schema/query.h"

static bool choose_model(struct patch_request *patch, const struct export_request *request,
                         struct error *error)
{
    struct database *database = request->database;
    if (!stored_choose(database, request->model_label, request->run_id, STORED_AS_IN_THE_SOURCES,
                       error))
        return false;
    size_t count = 0;
    struct query *models = database_query(database, "compare/shown", NO_VALUES);
    for (; query_next(models); count++)
        patch->model_id = query_integer(models, 0);
    return database_check(database, error) &&
           (count == 1 ||
            error_set(error, "several CPUs have a model labelled `%s`; choose one with --run",
                      request->model_label));
}

static bool choose_findings(const struct patch_request *patch, const struct export_request *request,
                            struct error *error)
{
    struct database *database = request->database;
    int64_t count = database_integer(database, "patch/count_findings", VALUES(patch->model_id));
    if (database_integer(database, "patch/is_without_faults", VALUES(patch->model_id)))
        return error_set(error,
                         "that comparison is an older opsweep's, and does not say what would "
                         "mend its findings; run `opsweep compare` again");
    database_execute(database, "patch/create_chosen", NO_VALUES);
    if (request->ranks.count == 0)
        database_execute(database, "patch/choose", VALUES(patch->model_id, 1, count));
    ARRAY_EACH(range, &request->ranks)
        if (!database_execute(database, "patch/choose",
                              VALUES(patch->model_id, range->first, range->last)))
            return database_check(database, error) &&
                   error_set(error,
                             "there is no finding %ld; the comparison has %lld, and "
                             "`opsweep compare` lists them",
                             range->first, (long long)count);
    return database_check(database, error);
}

static bool prepare(struct patch_request *patch, struct llvm *llvm,
                    const struct export_request *request, struct error *error)
{
    *patch = (struct patch_request){request->database, .llvm = llvm, .root = request->llvm_src};
    return choose_model(patch, request, error) && choose_findings(patch, request, error) &&
           (!request->llvm_src || llvm_find(llvm, request->llvm_bin, error));
}

bool export_llvm_patch(const struct export_request *request, struct error *error)
{
    struct llvm llvm;
    struct patch_request patch;
    return prepare(&patch, &llvm, request, error) &&
           (database_integer(request->database, "patch/count_chosen", NO_VALUES) ||
            error_set(error, "the comparison has no findings, so there is nothing to patch")) &&
           patch_write_diff(request->output, &patch, error);
}

bool export_tablegen(const struct export_request *request, struct error *error)
{
    struct llvm llvm;
    struct patch_request patch;
    return prepare(&patch, &llvm, request, error) &&
           (request->llvm_src ? patch_write_file : patch_write_records)(request->output, &patch,
                                                                        error);
}
