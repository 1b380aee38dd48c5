#include "reports/export/formats.h"
#include "reports/tablegen/model.h"
#include "schema/query.h"

#include <math.h>

/* Of the sweep that is named, or else of the CPU that --mcpu names, or else of the only CPU. */
static bool open_machine(struct machine *machine, const struct export_request *request,
                         struct error *error)
{
    machine_runs runs = {0};
    struct buffer others = {0};
    size_t matches = 0;
    int64_t chosen = request->run_id;
    if (!chosen)
        machine_list_runs(request->database, &runs);
    ARRAY_EACH(run, &runs) {
        machine_open(machine, request->database, *run);
        buffer_printf(&others, "\n  --run %lld: %s", (long long)*run, machine->cpu_label);
        if (runs.count == 1 || (request->mcpu && text_equal(request->mcpu, machine->uarch))) {
            chosen = *run;
            matches++;
        }
        machine_free(machine);
    }
    machine_open(machine, request->database, chosen);
    machine_read_all(machine);
    bool ok = database_check(request->database, error);
    if (ok && runs.count > 1 && matches != 1)
        ok = error_set(error, "a model is of one CPU, and the database has several:%s",
                       buffer_text(&others));
    else if (ok && machine->forms.count == 0)
        ok = error_set(error, "a model needs a sweep's results; make them with `opsweep sweep`");
    free(runs.items);
    buffer_free(&others);
    return ok;
}

static void report_gaps(const struct profiles *profiles, const struct machine *machine)
{
    if (machine->ports.count == 0)
        fprintf(stderr, "opsweep: the sweep found no ports, so the model has only limits in their "
                        "place\n");
    if (isnan(machine_fact(machine, "reorder_buffer")))
        fprintf(stderr, "opsweep: the sizes of the core's buffers were not measured, so the model "
                        "has placeholders; `opsweep core` adds them to the database\n");
    if (profiles->unknown > 0)
        fprintf(stderr, "opsweep: this LLVM has no opcode for %zu of the %zu measured forms\n",
                profiles->unknown, machine->forms.count);
}

static bool write_model(const struct export_request *request, const struct profiles *profiles,
                        const struct machine *machine, struct model_request model,
                        struct error *error)
{
    enum {
        ORIGIN
    };
    struct query *run = database_query(request->database, "export/origin", VALUES(machine->run_id));
    model.origin = query_next(run) ? query_text_or(run, ORIGIN, "") : "";
    bool ok = database_check(request->database, error) &&
              model_write(request->output, profiles, machine, &model, error);
    query_end(run);
    return ok;
}

bool export_llvm_model(const struct export_request *request, struct error *error)
{
    struct machine machine;
    struct llvm llvm;
    struct schedule schedule = {0};
    struct profiles profiles = {0};
    bool ok = open_machine(&machine, request, error);
    const char *cpu = request->mcpu ? request->mcpu : machine.uarch;
    ok = ok && llvm_check_cpu_name(cpu, error) && llvm_find(&llvm, request->llvm_bin, error) &&
         schedule_load(&schedule, &llvm, request->llvm_src, cpu, error) &&
         profiles_make(&profiles, &machine, &schedule, &llvm, error) &&
         write_model(request, &profiles, &machine,
                     (struct model_request){cpu, .llvm_major = llvm.major}, error);
    if (ok)
        report_gaps(&profiles, &machine);
    if (ok && !schedule.model)
        fprintf(stderr, "opsweep: LLVM %s does not know %s, so the file adds that CPU\n",
                llvm.version, cpu);
    profiles_free(&profiles);
    schedule_free(&schedule);
    machine_free(&machine);
    return ok;
}
