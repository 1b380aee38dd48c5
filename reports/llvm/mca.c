#include "reports/llvm/mca.h"

#include "reports/llvm/batch.h"
#include "reports/llvm/code.h"
#include "schema/query.h"
#include "support/lookup.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

enum {
    /* llvm-mca starts at 57 MB, and keeps about 50 kB for each region. */
    INSTRUCTIONS_IN_A_CALL = 1000,
    REGIONS_IN_A_CALL = 1000,
    /* Of input, at the least, in the time that the tool takes to start. */
    BYTES_TRACED_IN_A_START = 16000,
    BYTES_SIMULATED_IN_A_START = 200,
    /* Iterations of two simulations. Their difference holds whole periods of a loop that repeats
     * every 2, 3, 4, 5, 6 or 8 of them. */
    SHORT_RUN = 20,
    LONG_RUN = 140,
    FIRST_THAT_SKIPS = 19,
    FIRST_WITH_GROUPS = 22,
    FIRST_THAT_SETS_LATENCIES = 22,
    SLOWER_THAN_ANY_ADVANCE = 32,
};

/* The columns of mca/tables, mca/pressure and mca/timelines. */
enum table_column {
    TABLE_LATENCY,
    TABLE_UOPS,
    TABLE_THROUGHPUT,
};

enum pressure_column {
    PRESSURE_INSTRUCTION,
    PRESSURE_UNIT,
    PRESSURE_CYCLES,
};

enum timeline_column {
    TIMELINE_REGION,
    TIMELINE_DISPATCHED,
    TIMELINE_READY,
    TIMELINE_ISSUED,
    TIMELINE_EXECUTED,
};

static const char triple_option[] = "-mtriple=" LLVM_TRIPLE;
static const struct bytes nop = {(const uint8_t *)"nop\n", 4};

struct questions {
    struct mca *mca;
    struct mca_snippet *snippets;
    size_t count;
    const size_t *spokesmen; /* for each snippet, the one that is asked in its place; or NULL */
};

/* Reads lines such as "[8]   - Zn3ALU03:2  Zn3ALU0, Zn3ALU3". JSON leaves them out. */
static bool read_groups(struct mca *mca, struct error *error)
{
    struct program program;
    bool ok = llvm_run(mca->llvm,
                       (const char *[]){"llvm-mca", triple_option, mca->cpu_option,
                                        "--instruction-tables=full", NULL},
                       nop, &program, error);
    text_list lines = {0};
    text_list_split(&lines, buffer_text(&program.output), "\n");
    ARRAY_EACH(line, &lines) {
        char name[64];
        char members[1024];
        if (sscanf(*line, "[%*[0-9]] - %63[^: ]:%*[0-9] %1023[^\n]", name, members) == 2)
            *ARRAY_PUSH(&mca->groups) =
                (struct mca_group){text_duplicate(name), text_duplicate(members)};
    }
    text_list_free(&lines);
    program_free(&program);
    return ok;
}

static double seconds_of_children(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static bool read_target(struct mca *mca, const char *cpu, struct error *error)
{
    struct program program;
    double before = seconds_of_children();
    bool ok = llvm_run(mca->llvm,
                       (const char *[]){"llvm-mca", triple_option, mca->cpu_option, "--json", NULL},
                       nop, &program, error);
    mca->start_seconds = fmax(0.01, seconds_of_children() - before);
    const char *errors = buffer_text(&program.errors);
    if (ok && (program.exit_status != 0 || program.output.size == 0))
        ok = error_set(error,
                       "LLVM %s has no scheduling model for `%s` (%.*s); choose a model with "
                       "--mcpu, or a newer LLVM with --llvm-bin",
                       mca->llvm->version, cpu, (int)strcspn(errors, "\n"), errors);
    if (ok) {
        const char *json = buffer_text(&program.output);
        mca->dispatch_width = (int)database_integer(mca->json, "mca/dispatch_width", VALUES(json));
        struct query *units = database_query(mca->json, "mca/units", VALUES(json));
        while (query_next(units))
            text_list_add(&mca->units, query_text_or(units, 0, ""));
        if (!database_check(mca->json, error) || mca->dispatch_width < 1)
            ok = error_set(error, "cannot read the JSON of %s/llvm-mca; use LLVM 14 or later",
                           mca->llvm->directory);
    }
    program_free(&program);
    return ok;
}

bool mca_open(struct mca *mca, const struct llvm *llvm, const char *cpu, struct error *error)
{
    *mca = (struct mca){.llvm = llvm};
    if (!llvm_check_cpu_name(cpu, error))
        return false;
    snprintf(mca->cpu_option, sizeof mca->cpu_option, "-mcpu=%s", cpu);
    mca->json = database_open(NULL, DATABASE_CREATE, error);
    return mca->json && read_target(mca, cpu, error) &&
           (llvm->major < FIRST_WITH_GROUPS || read_groups(mca, error));
}

void mca_close(struct mca *mca)
{
    ARRAY_EACH(group, &mca->groups) {
        free(group->name);
        free(group->members);
    }
    free(mca->groups.items);
    text_list_free(&mca->units);
    database_close(mca->json);
}

struct mca mca_for_cpu(const struct mca *mca, const char *cpu)
{
    struct mca other = {.llvm = mca->llvm, .start_seconds = mca->start_seconds, .json = mca->json};
    snprintf(other.cpu_option, sizeof other.cpu_option, "-mcpu=%s", cpu);
    return other;
}

/* Reads lines such as "Zn4Load   50   69   72", "*  Register File #1 -- Zn4FpPRF:" with its size on
 * the next, and "Total ROB Entries:   320". JSON leaves them out. */
bool mca_read_buffers(const struct mca *mca, struct mca_buffers *buffers, struct error *error)
{
    struct program program;
    bool ok = llvm_run(mca->llvm,
                       (const char *[]){"llvm-mca", triple_option, mca->cpu_option,
                                        "--all-views=false", "--retire-stats", "--scheduler-stats",
                                        "--register-file-stats", NULL},
                       bytes_of_text("addq %rax, (%rbx)\n"), &program, error);
    *buffers = (struct mca_buffers){NAN, NAN, NAN, NAN, NAN};
    double *registers = NULL;
    text_list lines = {0};
    text_list_split(&lines, buffer_text(&program.output), "\n");
    ARRAY_EACH(line, &lines) {
        const char *last_word = strrchr(*line, ' ');
        double size = last_word ? strtod(last_word, NULL) : 0;
        if (strstr(*line, "Register File #"))
            registers = text_matches(*line, "*Int*") ? &buffers->integer_registers
                                                     : &buffers->vector_registers;
        else if (size > 0 && registers && text_starts_with(*line, "Number of physical registers"))
            *registers = size;
        else if (size > 0 && text_starts_with(*line, "Total ROB Entries"))
            buffers->reorder_buffer = size;
        else if (size > 0 && text_matches(*line, "*Load  *"))
            buffers->load_queue = size;
        else if (size > 0 && text_matches(*line, "*Store  *"))
            buffers->store_queue = size;
    }
    text_list_free(&lines);
    program_free(&program);
    return ok;
}

void mca_snippet_free(struct mca_snippet *snippet)
{
    free(snippet->text);
    free(snippet->problem);
    free(snippet->pressure);
    free(snippet->timings.items);
}

static bool has_line(const char *text, const struct buffer *line)
{
    for (const char *at = text; (at = strstr(at, buffer_text(line))); at++)
        if ((at == text || at[-1] == '\n') && (!at[line->size] || at[line->size] == '\n'))
            return true;
    return false;
}

static void blame_class(const struct questions *questions, struct mca_snippet *culprit,
                        const char *problem)
{
    culprit->problem = text_duplicate(problem);
    for (size_t i = 0; i < questions->count && culprit->class; i++) {
        struct mca_snippet *other = &questions->snippets[i];
        if (!other->problem && other->class && text_equal(other->class, culprit->class))
            other->problem = text_duplicate(problem);
    }
}

/* An instruction never issues if it wants more units at once than the model has, as `dpps` does in
 * LLVM 22's Sapphire Rapids. */
static void blame_stuck(void *context, size_t index)
{
    const struct questions *questions = context;
    blame_class(questions, &questions->snippets[index], "llvm-mca never finishes simulating it");
}

/* Whether the call went well. Blames the snippets whose instructions it names as unsupported. */
static bool check_call(const struct questions *questions, struct llvm_items items,
                       const struct program *program)
{
    static const char unsupported[] = "the model marks it as unsupported";
    static const char note[] = "note: instruction: ";
    const char *errors = buffer_text(&program->errors);
    struct buffer line = {0};
    for (const char *at = errors; (at = strstr(at, note)); at++) {
        buffer_clear(&line);
        llvm_append_tidy(&line, at + strlen(note));
        for (size_t i = 0; i < items.count && line.size > 0; i++) {
            struct mca_snippet *snippet = &questions->snippets[items.indexes[i]];
            if (snippet->problem || !has_line(snippet->text, &line))
                continue;
            /* In a longer snippet the line need not be the one that the class is of. */
            if (text_equal(snippet->text, buffer_text(&line)))
                blame_class(questions, snippet, unsupported);
            else
                snippet->problem = text_duplicate(unsupported);
        }
    }
    buffer_free(&line);
    return program->exit_status == 0 && !strstr(errors, note) && !strstr(errors, "error: ");
}

static char **snippet_problem(void *questions, size_t index)
{
    return &((struct questions *)questions)->snippets[index].problem;
}

static enum llvm_treatment snippet_treatment(void *context, size_t index)
{
    const struct questions *questions = context;
    const struct mca_snippet *snippet = &questions->snippets[index];
    if (!snippet->text || (questions->spokesmen && questions->spokesmen[index] != index))
        return LLVM_LEFT_OUT;
    return snippet->may_crash ? LLVM_ALONE : LLVM_TOGETHER;
}

static void write_line(void *questions, size_t index, struct buffer *input)
{
    buffer_printf(input, "%s\n", ((struct questions *)questions)->snippets[index].text);
}

static bool read_tables(void *context, struct llvm_items items, const struct program *program)
{
    const struct questions *questions = context;
    struct mca *mca = questions->mca;
    const char *json = buffer_text(&program->output);
    if (!check_call(questions, items, program))
        return false;
    size_t count = 0;
    struct query *rows = database_query(mca->json, "mca/tables", VALUES(json));
    for (; query_next(rows); count++) {
        if (count >= items.count)
            continue;
        struct mca_snippet *snippet = &questions->snippets[items.indexes[count]];
        snippet->latency = query_real(rows, TABLE_LATENCY);
        snippet->uops = query_real(rows, TABLE_UOPS);
        snippet->throughput = query_real(rows, TABLE_THROUGHPUT);
        free(snippet->pressure);
        snippet->pressure = memory_allocate(mca->units.count + 1, sizeof *snippet->pressure);
    }
    rows = database_query(mca->json, "mca/pressure", VALUES(json));
    while (count == items.count && query_next(rows)) {
        size_t item = (size_t)query_integer(rows, PRESSURE_INSTRUCTION);
        size_t unit = (size_t)query_integer(rows, PRESSURE_UNIT);
        if (item < items.count && unit < mca->units.count)
            questions->snippets[items.indexes[item]].pressure[unit] =
                query_real(rows, PRESSURE_CYCLES);
    }
    return database_check(mca->json, &(struct error){0}) && count == items.count;
}

static void write_region(void *questions, size_t index, struct buffer *input)
{
    buffer_printf(input, "# LLVM-MCA-BEGIN\n%s\n# LLVM-MCA-END\n",
                  ((struct questions *)questions)->snippets[index].text);
}

static void write_traced_region(void *context, size_t index, struct buffer *input)
{
    const struct questions *questions = context;
    const char *text = questions->snippets[index].text;
    int first = (int)strcspn(text, "\n");
    if (questions->mca->llvm->major < FIRST_THAT_SETS_LATENCIES)
        write_region(context, index, input);
    else
        buffer_printf(
            input,
            "# LLVM-MCA-BEGIN\n# LLVM-MCA-LATENCY %d\n%.*s\n# LLVM-MCA-LATENCY%s\n# LLVM-MCA-END\n",
            SLOWER_THAN_ANY_ADVANCE, first, text, text + first);
}

static bool read_timelines(void *context, struct llvm_items items, const struct program *program)
{
    const struct questions *questions = context;
    if (!check_call(questions, items, program))
        return false;
    for (size_t i = 0; i < items.count; i++)
        questions->snippets[items.indexes[i]].timings.count = 0;
    struct database *json = questions->mca->json;
    struct query *rows =
        database_query(json, "mca/timelines", VALUES(buffer_text(&program->output)));
    size_t regions = 0;
    while (query_next(rows)) {
        regions = (size_t)query_integer(rows, TIMELINE_REGION) + 1;
        if (regions <= items.count)
            *ARRAY_PUSH(&questions->snippets[items.indexes[regions - 1]].timings) =
                (struct mca_timing){(int)query_integer(rows, TIMELINE_DISPATCHED),
                                    (int)query_integer(rows, TIMELINE_READY),
                                    (int)query_integer(rows, TIMELINE_ISSUED),
                                    (int)query_integer(rows, TIMELINE_EXECUTED)};
    }
    return database_check(json, &(struct error){0}) && regions == items.count;
}

static bool read_summaries(void *context, struct llvm_items items, const struct program *program)
{
    const struct questions *questions = context;
    if (!check_call(questions, items, program))
        return false;
    struct database *json = questions->mca->json;
    struct query *rows = database_query(json, "mca/cycles", VALUES(buffer_text(&program->output)));
    size_t regions = 0;
    for (; query_next(rows); regions++)
        if (regions < items.count)
            questions->snippets[items.indexes[regions]].cycles = query_real(rows, 0);
    return database_check(json, &(struct error){0}) && regions == items.count;
}

/* Completes a batch that has its size, its reader and writer, and the options of its own. */
static bool ask(struct questions questions, struct llvm_batch batch, struct error *error)
{
    const char *arguments[16] = {"llvm-mca", triple_option, questions.mca->cpu_option, "--json"};
    size_t count = 4;
    /* It then names every unsupported instruction, not only the first. */
    if (questions.mca->llvm->major >= FIRST_THAT_SKIPS)
        arguments[count++] = "--skip-unsupported-instructions=lack-sched";
    while (*batch.arguments)
        arguments[count++] = *batch.arguments++;
    batch.arguments = arguments;
    batch.count = questions.count;
    batch.context = &questions;
    batch.problem = snippet_problem;
    batch.treatment = snippet_treatment;
    return llvm_batch_run(questions.mca->llvm, &batch, error);
}

static bool ask_for_tables(struct questions questions, struct error *error)
{
    return ask(questions,
               (struct llvm_batch){.arguments = (const char *[]){"--instruction-tables", NULL},
                                   .most_in_a_call = INSTRUCTIONS_IN_A_CALL,
                                   .write = write_line,
                                   .read = read_tables},
               error);
}

static size_t *choose_spokesmen(const struct mca_snippet *snippets, size_t count)
{
    size_t *spokesmen = memory_allocate(count + 1, sizeof *spokesmen);
    struct lookup classes = {0};
    for (size_t i = 0; i < count; i++) {
        spokesmen[i] = i;
        if (snippets[i].problem || !snippets[i].class || !snippets[i].is_typical)
            continue;
        struct bytes class = {(const uint8_t *)snippets[i].class, strlen(snippets[i].class)};
        const uint32_t *first = lookup_find(&classes, class);
        if (first)
            spokesmen[i] = *first;
        else
            lookup_add(&classes, class, (uint32_t)i);
    }
    lookup_free(&classes);
    return spokesmen;
}

static void copy_tables(const struct mca *mca, struct mca_snippet *target,
                        const struct mca_snippet *source)
{
    target->latency = source->latency;
    target->uops = source->uops;
    target->throughput = source->throughput;
    target->pressure = memory_allocate(mca->units.count + 1, sizeof *target->pressure);
    memcpy(target->pressure, source->pressure, mca->units.count * sizeof *target->pressure);
}

/* Where a spokesman has a problem of its own, the others are then asked themselves. */
bool mca_describe(struct mca *mca, struct mca_snippet *snippets, size_t count, struct error *error)
{
    size_t *spokesmen = choose_spokesmen(snippets, count);
    struct questions questions = {mca, snippets, count, spokesmen};
    bool ok = ask_for_tables(questions, error);
    for (size_t i = 0; ok && i < count; i++) {
        const struct mca_snippet *spokesman = &snippets[spokesmen[i]];
        if (spokesmen[i] != i && !spokesman->problem)
            copy_tables(mca, &snippets[i], spokesman);
        spokesmen[i] = snippets[i].pressure ? SIZE_MAX : i;
    }
    ok = ok && ask_for_tables(questions, error);
    free(spokesmen);
    return ok;
}

bool mca_trace(struct mca *mca, struct mca_snippet *snippets, size_t count, struct error *error)
{
    static const char *const options[] = {"--iterations=1",          "--dispatch=1000",
                                          "--all-views=false",       "--timeline",
                                          "--timeline-max-cycles=0", NULL};
    return ask(
        (struct questions){mca, snippets, count},
        (struct llvm_batch){.arguments = options,
                            .most_in_a_call = REGIONS_IN_A_CALL,
                            .write = write_traced_region,
                            .start_seconds = mca->start_seconds,
                            .seconds_for_a_byte = mca->start_seconds / BYTES_TRACED_IN_A_START,
                            .blame_stuck = blame_stuck,
                            .read = read_timelines},
        error);
}

/* Leaves the total in each snippet's `cycles`. */
static bool simulate(struct questions questions, int iterations, struct error *error)
{
    char length[32];
    snprintf(length, sizeof length, "--iterations=%d", iterations);
    const char *const options[] = {length, "--all-views=false", "--summary-view", NULL};
    double start_seconds = questions.mca->start_seconds;
    return ask(questions,
               (struct llvm_batch){.arguments = options,
                                   .most_in_a_call = REGIONS_IN_A_CALL,
                                   .write = write_region,
                                   .start_seconds = 10 * start_seconds,
                                   .seconds_for_a_byte = start_seconds / BYTES_SIMULATED_IN_A_START,
                                   .blame_stuck = blame_stuck,
                                   .read = read_summaries},
               error);
}

/* Both runs fill and drain the pipeline once, so their difference does not. */
bool mca_simulate(struct mca *mca, struct mca_snippet *snippets, size_t count, struct error *error)
{
    struct questions questions = {mca, snippets, count};
    double *short_runs = memory_allocate(count + 1, sizeof *short_runs);
    bool ok = simulate(questions, SHORT_RUN, error);
    for (size_t i = 0; i < count; i++)
        short_runs[i] = snippets[i].cycles;
    ok = ok && simulate(questions, LONG_RUN, error);
    for (size_t i = 0; i < count; i++)
        snippets[i].cycles = (snippets[i].cycles - short_runs[i]) / (LONG_RUN - SHORT_RUN);
    free(short_runs);
    return ok;
}
