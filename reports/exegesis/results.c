#include "reports/exegesis/results.h"

#include "reports/exegesis/opcodes.h"
#include "reports/exegesis/units.h"
#include "reports/llvm/registers.h"
#include "schema/json.h"
#include "schema/query.h"

#include <inttypes.h>
#include <string.h>

enum column {
    COLUMN_FORM,
    COLUMN_ENCODING,
    COLUMN_IS_SNIPPET,
    COLUMN_IS_SKIPPED,
    COLUMN_VALUE,
    COLUMN_PROBLEM,
    COLUMN_INFO,
    COLUMN_PORTS_ID,
    COLUMN_JOB_ID,
    COLUMN_LOOP_SIZE,
};

struct conversion {
    const struct results_request *request;
    int64_t cpu;
    char mcpu[64];
    bool is_imported;
    struct buffer forms; /* JSON */
    ARRAY(struct llvm_code) codes;
    struct units units;
};

static struct query *query_rows(const struct conversion *work)
{
    return database_query(work->request->database, "exegesis/results",
                          VALUES(benchmark_mode_name(work->request->mode),
                                 value_text_or_null(buffer_text(&work->forms))));
}

static bool choose_cpu(struct conversion *work, struct error *error)
{
    enum {
        ID,
        UARCH,
        IS_IMPORTED
    };
    const struct results_request *request = work->request;
    size_t count = 0;
    struct query *cpus = database_query(request->database, "exegesis/cpus", NO_VALUES);
    for (; query_next(cpus); count++) {
        work->cpu = query_integer(cpus, ID);
        text_copy(work->mcpu, sizeof work->mcpu,
                  request->mcpu ? request->mcpu : query_text(cpus, UARCH));
        work->is_imported = query_integer(cpus, IS_IMPORTED);
    }
    return database_check(request->database, error) &&
           (count == 1 ||
            error_set(error,
                      "these results are of %zu CPUs, and llvm-exegesis reads one to a file; "
                      "choose with --run, as `opsweep status` lists them",
                      count)) &&
           llvm_check_cpu_name(work->mcpu, error);
}

static bool is_kept(const struct results_request *request, const struct query *row)
{
    return query_integer(row, COLUMN_IS_SKIPPED)
               ? request->keeps_skipped
               : request->keeps_failures || !isnan(query_real(row, COLUMN_VALUE));
}

static bool disassemble(struct conversion *work, struct error *error)
{
    const struct results_request *request = work->request;
    for (struct query *rows = query_rows(work); query_next(rows);) {
        if (!is_kept(request, rows))
            continue;
        llvm_code_from_hex(ARRAY_PUSH(&work->codes), query_text_or(rows, COLUMN_ENCODING, ""));
    }
    return database_check(request->database, error) &&
           (work->codes.count == 0 ||
            (llvm_disassemble(request->llvm, work->codes.items, work->codes.count, error) &&
             llvm_name_registers(request->llvm, work->codes.items, work->codes.count, error)));
}

/* As in `ADD64rm RAX RAX RDI i_0x1 %noreg i_0x-8 %noreg`. */
static char *describe_instruction(const struct llvm_instruction *instruction)
{
    struct buffer text = {0};
    buffer_append_text(&text, instruction->opcode);
    ARRAY_EACH(operand, &instruction->operands) {
        const char *value = *operand + strcspn(*operand, ":");
        value += *value != 0;
        int64_t number = strtoll(value, NULL, 10);
        if (text_starts_with(*operand, "Reg:"))
            buffer_printf(&text, " %s", *value ? value : "%noreg");
        else
            buffer_printf(&text, " i_0x%s%" PRIx64, number < 0 ? "-" : "",
                          number < 0 ? -(uint64_t)number : (uint64_t)number);
    }
    return (char *)text.data;
}

/* Returns why it cannot, or NULL. */
static const char *add_measurements(struct conversion *work, const struct query *row,
                                    struct benchmark *benchmark)
{
    enum {
        PORT,
        UOPS
    };
    const struct results_request *request = work->request;
    double value = query_real(row, COLUMN_VALUE);
    double instructions = (double)benchmark->instructions.count;
    const char *key = benchmark_mode_name(request->mode);
    if (isnan(value))
        return request->is_unmeasured && !query_integer(row, COLUMN_IS_SKIPPED)
                   ? "actual measurements skipped."
                   : query_text(row, COLUMN_PROBLEM);
    if (request->mode == BENCHMARK_UOPS) {
        int64_t form_id = query_integer(row, COLUMN_PORTS_ID);
        key = BENCHMARK_UOPS_KEY;
        if (!work->is_imported && !units_add_measurements(&work->units, form_id, benchmark))
            return query_text(row, COLUMN_PROBLEM);
        struct query *ports =
            database_query(request->database, "exegesis/imported_ports", VALUES(form_id));
        while (query_next(ports))
            benchmark_add(benchmark, query_text_or(ports, PORT, ""),
                          query_real(ports, UOPS) / instructions, query_real(ports, UOPS));
    }
    benchmark_add(benchmark, key, value / instructions, value);
    return NULL;
}

/* Each count is for `min_instructions` instructions. */
static void add_counters(const struct results_request *request, const struct query *row,
                         struct benchmark *benchmark)
{
    for (size_t i = 0; i < request->counter_count; i++) {
        double count =
            database_real(request->database, "measure/event",
                          VALUES(query_integer(row, COLUMN_JOB_ID), request->counters[i].event));
        if (!isnan(count))
            *ARRAY_PUSH(&benchmark->counters) = (struct benchmark_counter){
                request->counters[i].name, count * (double)benchmark->min_instructions /
                                               (double)benchmark->instructions.count};
    }
}

static struct benchmark convert(struct conversion *work, const struct query *row,
                                const struct llvm_code *code)
{
    struct benchmark benchmark = {.mode = work->request->mode,
                                  .min_instructions = query_integer(row, COLUMN_LOOP_SIZE)};
    ARRAY_EACH(instruction, &code->instructions)
        *ARRAY_PUSH(&benchmark.instructions) = describe_instruction(instruction);
    buffer_append(&benchmark.code, code->bytes.data, code->bytes.size);
    buffer_append_text(&benchmark.config, query_text(row, COLUMN_FORM));
    buffer_append_text(&benchmark.cpu, work->mcpu);
    buffer_append_text(&benchmark.triple, LLVM_TRIPLE);
    buffer_append_text(&benchmark.info, query_text_or(row, COLUMN_INFO, ""));
    const char *problem = add_measurements(work, row, &benchmark);
    if (problem)
        buffer_append_text(&benchmark.error, problem);
    else
        add_counters(work->request, row, &benchmark);
    return benchmark;
}

static void convert_all(struct conversion *work, benchmarks *list,
                        struct results_omissions *omissions)
{
    size_t next = 0;
    for (struct query *rows = query_rows(work); query_next(rows);) {
        if (!is_kept(work->request, rows) || next == work->codes.count) {
            omissions->without_result++;
            continue;
        }
        const struct llvm_code *code = &work->codes.items[next++];
        if (query_integer(rows, COLUMN_IS_SNIPPET) ? code->problem != NULL
                                                   : !opcodes_single(code)) {
            omissions->without_opcode++;
            continue;
        }
        struct benchmark benchmark = convert(work, rows, code);
        if (benchmark.error.size == 0 || work->request->keeps_failures) {
            *ARRAY_PUSH(list) = benchmark;
        } else {
            omissions->without_result++;
            benchmark_free(&benchmark);
        }
    }
}

bool results_to_benchmarks(const struct results_request *request, benchmarks *list,
                           struct results_omissions *omissions, struct error *error)
{
    struct conversion work = {request};
    *omissions = (struct results_omissions){0};
    if (request->forms)
        json_append_list(&work.forms, request->forms);
    bool ok = choose_cpu(&work, error) && disassemble(&work, error);
    if (ok && request->mode == BENCHMARK_UOPS && !work.is_imported && !request->is_unmeasured)
        ok = units_open(&work.units, request->database, work.cpu, request->llvm, work.mcpu, error);
    if (ok)
        convert_all(&work, list, omissions);
    units_close(&work.units);
    ARRAY_EACH(code, &work.codes)
        llvm_code_free(code);
    free(work.codes.items);
    buffer_free(&work.forms);
    return ok && database_check(request->database, error);
}
