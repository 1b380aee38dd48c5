#include "reports/exegesis/analysis.h"

#include "isa/x86/form.h"
#include "reports/llvm/classes.h"
#include "support/csv_field.h"

#include <string.h>

static bool check_alike(const struct benchmark *first, const struct benchmark *other,
                        bool names_cpu, struct error *error)
{
    bool has_same_keys = other->measurements.count == first->measurements.count;
    ARRAY_EACH(measurement, &first->measurements)
        has_same_keys = has_same_keys && benchmark_find(other, measurement->key);
    bool has_same_cpu = names_cpu || text_equal(buffer_text(&first->cpu), buffer_text(&other->cpu));
    const char *difference = first->mode != other->mode ? "modes"
                             : !has_same_cpu            ? "CPUs"
                             : !has_same_keys           ? "measurement keys"
                                                        : NULL;
    return !difference ||
           error_set(error,
                     "the benchmarks at lines %zu and %zu have different %s; analyse each kind "
                     "from a file of its own",
                     first->line, other->line, difference);
}

static bool choose_dimensions(struct analysis *analysis, const benchmarks *list,
                              struct error *error)
{
    const struct benchmark *first = NULL;
    ARRAY_EACH(benchmark, list) {
        if (!benchmark_has_result(benchmark))
            continue;
        first = first ? first : benchmark;
        if (!check_alike(first, benchmark, analysis->request->mcpu != NULL, error))
            return false;
    }
    if (!first)
        return error_set(error, "none of the %zu benchmarks has measurements to analyse",
                         list->count);
    analysis->mode = first->mode;
    analysis->mcpu = analysis->request->mcpu ? analysis->request->mcpu : buffer_text(&first->cpu);
    ARRAY_EACH(measurement, &first->measurements)
        text_list_add(&analysis->keys, measurement->key);
    return llvm_check_cpu_name(analysis->mcpu, error);
}

static bool touches_memory(const struct identities *identities, size_t index)
{
    ARRAY_EACH(piece, &identities->of[index]) {
        struct form form;
        form_decode(&form, buffer_bytes(&identities->codes.items[*piece].bytes));
        for (size_t i = 0; i < form.operand_count; i++)
            if (form.operands[i].kind == OPERAND_MEMORY)
                return true;
    }
    return false;
}

static void add_row(struct analysis *analysis, const struct benchmark *benchmark, size_t index)
{
    const struct identities *identities = &analysis->identities;
    const struct llvm_code *code = identities_first(identities, index);
    struct analysis_row *row = ARRAY_PUSH(&analysis->rows);
    *row = (struct analysis_row){.benchmark = benchmark, .class_name = ""};
    if (!code || code->instructions.count == 0) {
        benchmark_append_instructions(&row->assembly, benchmark, false);
        analysis->unknown++;
        return;
    }
    row->instruction = &code->instructions.items[code->instructions.count - 1];
    row->class_name = row->instruction->class_name ? row->instruction->class_name : "";
    ARRAY_EACH(piece, &identities->of[index])
        ARRAY_EACH(instruction, &identities->codes.items[*piece].instructions)
            buffer_printf(&row->assembly, "%s%s", row->assembly.size > 0 ? "; " : "",
                          instruction->text);
}

/* Benchmarks of one opcode and class are of a kind. DBSCAN tells configurations apart too. */
static size_t find_kind(struct lookup *kinds, const struct analysis_row *row, bool is_naive)
{
    const char *instruction = row->benchmark->instructions.items[0];
    struct buffer key = {0};
    buffer_printf(&key, "%.*s %s %s", (int)strcspn(instruction, " "), instruction, row->class_name,
                  is_naive ? "" : buffer_text(&row->benchmark->config));
    if (!lookup_find(kinds, buffer_bytes(&key)))
        lookup_add(kinds, buffer_bytes(&key), (uint32_t)kinds->count);
    size_t kind = *lookup_find(kinds, buffer_bytes(&key));
    buffer_free(&key);
    return kind;
}

static int compare_clusters(const void *left, const void *right)
{
    const struct cluster_point *a = ((const struct analysis_row *)left)->point;
    const struct cluster_point *b = ((const struct analysis_row *)right)->point;
    if (a->cluster != b->cluster)
        return (size_t)a->cluster < (size_t)b->cluster ? -1 : 1; /* noise comes last */
    return (a > b) - (a < b);
}

static void cluster(struct analysis *analysis)
{
    const struct cluster_rules *rules = &analysis->request->rules;
    size_t count = analysis->points = analysis->rows.count;
    size_t dimensions = analysis->keys.count;
    analysis->values = memory_allocate(count * dimensions + 1, sizeof *analysis->values);
    analysis->cluster_points = memory_allocate(count + 1, sizeof *analysis->cluster_points);
    struct lookup kinds = {0};
    for (size_t i = 0; i < count; i++) {
        struct analysis_row *row = &analysis->rows.items[i];
        double *values = analysis->values + i * dimensions;
        for (size_t j = 0; j < dimensions; j++)
            values[j] = benchmark_find(row->benchmark, analysis->keys.items[j])->value;
        analysis->cluster_points[i] =
            (struct cluster_point){values, find_kind(&kinds, row, rules->is_naive)};
        row->point = &analysis->cluster_points[i];
    }
    lookup_free(&kinds);
    analysis->clusters = clusters_assign(analysis->cluster_points, count, dimensions, rules);
    if (count > 0)
        qsort(analysis->rows.items, count, sizeof *analysis->rows.items, compare_clusters);
    for (; count > 0 && analysis->rows.items[count - 1].point->cluster == CLUSTER_NOISE; count--)
        buffer_free(&analysis->rows.items[count - 1].assembly);
    analysis->rows.count = count;
}

/* Only each benchmark's first instruction needs a class, and most codes are set-up code. */
static bool classify(struct analysis *analysis, struct error *error)
{
    const struct identities *identities = &analysis->identities;
    bool *is_listed = memory_allocate(identities->codes.count + 1, sizeof *is_listed);
    ARRAY(struct llvm_code) firsts = {0}; /* share their instructions with the originals */
    for (size_t i = 0; i < identities->count; i++) {
        const struct llvm_code *code = identities_first(identities, i);
        if (code && !is_listed[code - identities->codes.items]) {
            is_listed[code - identities->codes.items] = true;
            *ARRAY_PUSH(&firsts) = *code;
        }
    }
    bool ok =
        llvm_classify(analysis->request->llvm, analysis->mcpu, firsts.items, firsts.count, error);
    free(firsts.items);
    free(is_listed);
    return ok;
}

bool analysis_open(struct analysis *analysis, const struct analysis_request *request,
                   const benchmarks *list, struct error *error)
{
    *analysis = (struct analysis){.request = request};
    if (!choose_dimensions(analysis, list, error) ||
        !identities_find(&analysis->identities, request->llvm, list, error) ||
        !classify(analysis, error))
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (benchmark_has_result(&list->items[i]) &&
            (request->filter == ANALYSE_ALL ||
             touches_memory(&analysis->identities, i) == (request->filter == ANALYSE_MEMORY)))
            add_row(analysis, &list->items[i], i);
    cluster(analysis);
    return true;
}

static void append_field(struct buffer *line, const char *text)
{
    buffer_append_byte(line, ',');
    if (*text)
        csv_field_append(line, text);
}

/* A blank line ends each cluster. */
void analysis_write_clusters(const struct analysis *analysis, FILE *output)
{
    struct buffer line = {0};
    ARRAY_EACH(key, &analysis->keys)
        append_field(&line, *key);
    fprintf(output, "cluster_id,opcode_name,config,sched_class%s\n", buffer_text(&line));
    ARRAY_EACH(row, &analysis->rows) {
        buffer_clear(&line);
        append_field(&line, buffer_text(&row->assembly));
        append_field(&line, buffer_text(&row->benchmark->config));
        append_field(&line, row->class_name);
        for (size_t i = 0; i < analysis->keys.count; i++)
            buffer_printf(&line, ",%.2f", row->point->values[i]);
        bool is_last = row + 1 == analysis->rows.items + analysis->rows.count ||
                       row[1].point->cluster != row->point->cluster;
        fprintf(output, "%ld%s\n%s", row->point->cluster, buffer_text(&line), is_last ? "\n" : "");
    }
    buffer_free(&line);
}

void analysis_close(struct analysis *analysis)
{
    ARRAY_EACH(row, &analysis->rows)
        buffer_free(&row->assembly);
    free(analysis->rows.items);
    free(analysis->cluster_points);
    free(analysis->values);
    text_list_free(&analysis->keys);
    identities_free(&analysis->identities);
}
