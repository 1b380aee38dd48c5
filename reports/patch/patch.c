#include "reports/patch/patch.h"

#include "machine/machine.h"
#include "reports/patch/draft.h"
#include "reports/patch/message.h"
#include "reports/tablegen/x86/samples.h"
#include "schema/query.h"
#include "support/file.h"

/* The columns of patch/model. */
enum column {
    MODEL_RUN,
    MODEL_CPU,
    MODEL_LABEL,
    MODEL_LLVM_MAJOR,
};

struct patch {
    const struct patch_request *request;
    struct schedule schedule;
    struct machine machine;
    struct profiles profiles;
    struct draft draft;
    struct path name, path; /* of the model's file: from the root, and whole */
    struct buffer original;
};

/* Findings name the units of the model that was compared, so the sources must have those. */
static bool check_model(const struct patch *patch, const struct query *model, struct error *error)
{
    const struct patch_request *request = patch->request;
    if (!patch->schedule.has_own_file)
        return error_set(error,
                         "the sources in %s have no model of %s's own to patch; write one with "
                         "--to llvm-model",
                         request->root, query_text(model, MODEL_CPU));
    bool ok = true;
    struct query *units =
        database_query(request->database, "patch/unit_names", VALUES(request->model_id));
    while (query_next(units))
        if (ok && !schedule_resource(&patch->schedule, query_text(units, 0)))
            ok = error_set(error,
                           "`%s` is not the model in %s, which has no %s; choose another "
                           "comparison with --model, or make one with `opsweep compare "
                           "--llvm-src %s`",
                           query_text(model, MODEL_LABEL), request->root, query_text(units, 0),
                           request->root);
    return ok;
}

static bool load(struct patch *patch, const struct query *model, struct error *error)
{
    const struct patch_request *request = patch->request;
    const char *cpu = query_text(model, MODEL_CPU);
    if (query_integer(model, MODEL_LLVM_MAJOR) != request->llvm->major)
        return error_set(error,
                         "`%s` is of LLVM %s, and the tools at hand are of %s; name that LLVM with "
                         "--llvm-bin, or run `opsweep compare` again",
                         query_text(model, MODEL_LABEL), query_text(model, MODEL_LLVM_MAJOR),
                         request->llvm->version);
    if (!llvm_check_cpu_name(cpu, error) ||
        !schedule_load(&patch->schedule, request->llvm, request->root, cpu, error) ||
        !check_model(patch, model, error))
        return false;
    patch->name = path_join(LLVM_BACKEND, patch->schedule.location.file);
    patch->path = path_join(request->root, patch->name.text);
    machine_open(&patch->machine, request->database, query_integer(model, MODEL_RUN));
    machine_read_all(&patch->machine);
    return file_read(patch->path.text, LLVM_LARGEST_SOURCE, &patch->original, error) &&
           profiles_make(&patch->profiles, &patch->machine, &patch->schedule, request->llvm, error);
}

static void add_forms(struct patch *patch)
{
    ARRAY_EACH(opcode, &patch->schedule.opcodes) {
        const struct profile *profile = profiles_find(&patch->profiles, opcode);
        ARRAY_EACH(sample, &profile->samples) {
            struct end_names names;
            sample_name_ends(sample, names.uses, names.defs);
            draft_add_form(&patch->draft, opcode, sample->form->name, &names, sample,
                           profile->leader != NULL);
        }
    }
}

/* Call patch_free even after a failure. */
static bool patch_make(struct patch *patch, const struct patch_request *request,
                       struct error *error)
{
    *patch = (struct patch){request};
    struct query *model =
        database_query(request->database, "patch/model", VALUES(request->model_id));
    bool ok =
        query_next(model) ? load(patch, model, error) : database_check(request->database, error);
    query_end(model);
    if (!ok)
        return false;
    struct draft *draft = &patch->draft;
    *draft = (struct draft){{request->database, request->model_id}, &patch->schedule};
    buffer_append_text(&draft->source.text, buffer_text(&patch->original));
    draft_open(draft, request->llvm->major);
    add_forms(patch);
    draft_edit_writes(draft);
    draft_override_opcodes(draft);
    draft_edit_renaming(draft);
    draft_finish(draft);
    return database_check(request->database, error);
}

static void patch_free(struct patch *patch)
{
    draft_free(&patch->draft);
    profiles_free(&patch->profiles);
    machine_free(&patch->machine);
    schedule_free(&patch->schedule);
    buffer_free(&patch->original);
}

static bool run_diff(struct program *diff, const struct patch *patch, struct error *error)
{
    struct path old = path_join("a", patch->name.text);
    struct path new = path_join("b", patch->name.text);
    return program_run(diff,
                       (const char *[]){"diff", "-u", "--label", old.text, "--label", new.text,
                                        "--", patch->path.text, "-", NULL},
                       buffer_bytes(&patch->draft.source.text), error) &&
           (diff->exit_status <= 1 ||
            error_set(error, "diff fails: %s", buffer_text(&diff->errors)));
}

bool patch_write_diff(FILE *output, const struct patch_request *request, struct error *error)
{
    struct patch patch;
    struct program diff = {0};
    bool ok = patch_make(&patch, request, error) && run_diff(&diff, &patch, error) &&
              (diff.output.size > 0 || message_explain_nothing(&patch.draft, error));
    if (ok) {
        message_write(output, &patch.draft);
        fprintf(output, "---\ndiff --git a/%s b/%s\n%s", patch.name.text, patch.name.text,
                buffer_text(&diff.output));
    }
    program_free(&diff);
    patch_free(&patch);
    return ok && database_check(request->database, error);
}

bool patch_write_file(FILE *output, const struct patch_request *request, struct error *error)
{
    struct patch patch;
    bool ok = patch_make(&patch, request, error);
    if (ok)
        fputs(buffer_text(&patch.draft.source.text), output);
    patch_free(&patch);
    return ok;
}
