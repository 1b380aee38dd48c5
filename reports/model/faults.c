#include "reports/model/faults.h"

#include "reports/x86/origin.h"
#include "schema/query.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    LONGEST_TEXT = 512,
};

/* The columns of causes/differences. */
enum column {
    ENTRY_ID,
    CLASS_ID,
    SHARE,
    SAME_REGISTER_SHARE,
    METRIC,
    MEASURED,
    CONDITION,
};

const char *const metric_names[METRIC_COUNT] = {
    "latency", "throughput", "uops", "ports", "idiom", "elimination", "false-dependency"};
const char *const aspect_names[ASPECT_COUNT] = {"latency", "address",     "source",
                                                "advance", "destination", "uops",
                                                "units",   "resources",   "behaviour"};

size_t faults_cause(struct faults *faults, const char *key_format, ...)
{
    char text[LONGEST_TEXT];
    va_list arguments;
    va_start(arguments, key_format);
    vsnprintf(text, sizeof text, key_format, arguments);
    va_end(arguments);
    struct bytes key = {(const uint8_t *)text, strlen(text)};
    const uint32_t *known = lookup_find(&faults->keys, key);
    if (known)
        return *known;
    size_t index = faults->causes.count;
    lookup_add(&faults->keys, key, (uint32_t)index);
    *ARRAY_PUSH(&faults->causes) = (struct cause){.file = faults->evidence->file, .leader = index};
    return index;
}

static bool is_plainer(const struct suspect *one, const struct suspect *other)
{
    if (one->has_memory != other->has_memory)
        return other->has_memory;
    return one->share != other->share ? one->share > other->share
                                      : strlen(one->form.name) < strlen(other->form.name);
}

void faults_claim(struct faults *faults, size_t cause, const struct suspect *suspect,
                  const char *format, ...)
{
    struct cause *found = &faults->causes.items[cause];
    if (found->speaker && !is_plainer(suspect, found->speaker))
        return;
    char text[LONGEST_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    found->speaker = suspect;
    buffer_clear(&found->claim);
    buffer_append_text(&found->claim, text);
}

void faults_add(struct faults *faults, struct fault fault, const char *operand)
{
    text_copy(fault.operand, sizeof fault.operand, operand);
    *ARRAY_PUSH(&faults->all) = fault;
}

size_t faults_elimination(struct faults *faults, const struct suspect *suspect)
{
    const struct figure *figure = &suspect->figures[METRIC_ELIMINATION];
    if (!figure->differs)
        return SIZE_MAX;
    size_t cause =
        faults_cause(faults, "elimination %g %d", figure->measured, suspect->form.vector_bits > 0);
    faults->causes.items[cause].is_general = true;
    faults_claim(
        faults, cause, suspect, "%s",
        figure->measured > 0
            ? "executes register moves by @, which the CPU eliminates"
            : "lets @ take no time, as an eliminated move does, which is not so on the CPU");
    return cause;
}

static bool accesses_memory(const struct llvm_code *code)
{
    return strchr(code->instructions.items[code->instructions.count - 1].text, '(') != NULL;
}

/* A form and its twin with a load differ only in these, so they are no part of a cause's key. */
static uint64_t find_memory_units(const struct evidence *evidence)
{
    const struct subjects *subjects = evidence->subjects;
    size_t count = MIN(evidence->match->units->count, MOST_PORTS);
    long balance[MOST_PORTS] = {0};
    for (size_t i = 0; i < subjects->count; i++) {
        if (subjects->tables[i].problem)
            continue;
        /* Four in five of its users must access memory. */
        long vote = accesses_memory(&subjects->codes[i]) ? 1 : -4;
        for (size_t unit = 0; unit < count; unit++)
            balance[unit] += subjects->tables[i].pressure[unit] > 0 ? vote : 0;
    }
    uint64_t units = 0;
    for (size_t unit = 0; unit < count; unit++)
        units |= (uint64_t)(balance[unit] > 0) << unit;
    return units;
}

static void add_suspect(struct faults *faults, const struct query *row, size_t index,
                        uint64_t memory_units)
{
    const struct subjects *subjects = faults->evidence->subjects;
    struct suspect *suspect = ARRAY_PUSH(&faults->suspects);
    *suspect = (struct suspect){query_integer(row, ENTRY_ID),
                                query_integer(row, CLASS_ID),
                                &subjects->rows[index],
                                &subjects->tables[index],
                                .share = query_real(row, SHARE),
                                .same_register_share = query_real(row, SAME_REGISTER_SHARE)};
    if (!form_decode(&suspect->form, buffer_bytes(&subjects->codes[index].bytes)))
        suspect->form = (struct form){.mnemonic = "an unknown instruction", .category = ""};
    for (size_t i = 0; i < suspect->form.operand_count; i++) {
        const struct operand *operand = &suspect->form.operands[i];
        suspect->has_memory |= operand->kind == OPERAND_MEMORY;
        suspect->stores |= operand->kind == OPERAND_MEMORY && operand->writes;
    }
    for (size_t unit = 0; unit < MIN(faults->evidence->match->units->count, MOST_PORTS); unit++)
        suspect->units |= (uint64_t)(suspect->table->pressure[unit] > 0) << unit;
    suspect->units &= ~memory_units;
}

/* The rows come in the order of the subjects. */
static void load_suspects(struct faults *faults)
{
    const struct evidence *evidence = faults->evidence;
    uint64_t memory_units = find_memory_units(evidence);
    size_t index = 0;
    struct query *rows =
        database_query(evidence->database, "causes/differences", VALUES(evidence->model_id));
    for (int64_t last = 0; query_next(rows); last = query_integer(rows, ENTRY_ID)) {
        while (evidence->subjects->rows[index].model_form_id != query_integer(rows, ENTRY_ID))
            index++;
        if (query_integer(rows, ENTRY_ID) != last)
            add_suspect(faults, rows, index, memory_units);
        const char *condition = query_text(rows, CONDITION);
        for (size_t metric = 0; metric < METRIC_COUNT; metric++)
            if (text_equal(metric_names[metric], query_text(rows, METRIC)))
                faults->suspects.items[faults->suspects.count - 1].figures[metric] =
                    (struct figure){true, query_real(rows, MEASURED),
                                    condition ? text_duplicate(condition) : NULL};
    }
}

static size_t idiom_cause(struct faults *faults, const struct suspect *suspect, bool is_real)
{
    size_t cause = faults_cause(faults, "idiom %d %d", is_real, suspect->form.vector_bits > 0);
    faults_claim(faults, cause, suspect, "%s",
                 is_real ? "makes @ wait for a register that is all of its sources, where the CPU "
                           "knows the result without it"
                         : "takes @ with one register as all sources for an idiom, where the CPU "
                           "waits for that register");
    return cause;
}

static size_t false_dependency_cause(struct faults *faults, const struct suspect *suspect,
                                     bool is_real)
{
    const char *mnemonic = suspect->form.mnemonic;
    size_t cause = faults_cause(faults, "false dependency %d %.*s", is_real,
                                origin_family_length(mnemonic), mnemonic);
    faults->causes.items[cause].file =
        is_real ? ORIGIN_OF_FALSE_DEPENDENCIES : origin_of_opcode(&suspect->form);
    faults_claim(faults, cause, suspect, "%s",
                 is_real ? "lacks the false dependency of @ on the old value of the destination"
                         : "makes @ wait for the old value of the destination, which the CPU does "
                           "not");
    return cause;
}

/* A chain that should or should not be there costs as much as a wrong latency does. That of an
 * elimination is among the form's other faults. */
static void find_behaviours(struct faults *faults, const struct suspect *suspect)
{
    for (enum metric metric = METRIC_IDIOM; metric < METRIC_COUNT; metric++) {
        if (!suspect->figures[metric].differs)
            continue;
        bool is_real = suspect->figures[metric].measured > 0;
        double error = fmax(1, suspect->table->latency) / faults->evidence->dispatch_width;
        size_t cause = metric == METRIC_IDIOM ? idiom_cause(faults, suspect, is_real)
                       : metric == METRIC_ELIMINATION
                           ? faults_elimination(faults, suspect)
                           : false_dependency_cause(faults, suspect, is_real);
        faults->causes.items[cause].is_general = true;
        faults_add(faults,
                   (struct fault){suspect, metric, ASPECT_BEHAVIOUR, is_real ? 1 : -1,
                                  metric == METRIC_ELIMINATION ? 0 : error, .cause = cause},
                   "");
    }
}

void faults_find(struct faults *faults, const struct evidence *evidence)
{
    *faults = (struct faults){evidence};
    load_suspects(faults);
    latency_faults_find(faults);
    resource_faults_find(faults);
    ARRAY_EACH(suspect, &faults->suspects)
        find_behaviours(faults, suspect);
}

void faults_free(struct faults *faults)
{
    ARRAY_EACH(suspect, &faults->suspects)
        TABLE_EACH(figure, suspect->figures)
            free(figure->condition);
    ARRAY_EACH(cause, &faults->causes)
        buffer_free(&cause->claim);
    free(faults->suspects.items);
    free(faults->all.items);
    free(faults->causes.items);
    lookup_free(&faults->keys);
}
