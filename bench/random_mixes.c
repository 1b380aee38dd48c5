/* Measures random mixes of five forms, which the solver has never seen, and predicts each from the
 * ports of a database's newest run. Prints a line for each mix: measured cycles, the prediction
 * from ports and slots alone, the same with each form's own throughput as a floor, the rounds in
 * its body, and the body in hexadecimal. */
#include "collector/runner_link.h"
#include "isa/x86/catalogue.h"
#include "planner/x86/mix.h"
#include "schema/query.h"
#include "solver/ports/bound.h"
#include "solver/ports/model.h"
#include "support/statistics.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    MIXES = 1000,
    FORMS_IN_A_MIX = 5,
    MOST_SETS = 4,
};

static const char usage_sql[] =
    "SELECT forms.form, summary.throughput, summary.uops, port_sets.ports, form_port_sets.cycles,"
    "       (SELECT cycles FROM port_blockers WHERE run_id = forms.run_id AND kind = 'filler'),"
    "       coalesce((SELECT max(round_trip) FROM pairs WHERE form_id = forms.id"
    "                 AND source = destination), (summary.uops > 1) * latency_min) "
    "FROM forms JOIN summary USING (form, run_id) JOIN form_port_sets ON form_id = forms.id "
    "JOIN port_sets ON port_sets.id = set_id "
    "WHERE forms.run_id = (SELECT max(id) FROM runs) AND summary.uops NOTNULL ORDER BY forms.id";

struct mapped_form {
    struct subject subject;
    double throughput, slots;
    double chain; /* from its result to the next copy that reads it, or may wait for it falsely */
    struct port_demand demands[MOST_SETS];
    size_t demand_count;
};

static struct target target;
static ARRAY(struct mapped_form) forms;
static double slot_cycles;

static void load_forms(struct database *database)
{
    struct port_model *names = port_model_new();
    struct mapped_form *last = NULL;
    struct query *rows = database_query_text(database, usage_sql);
    while (query_next(rows)) {
        if (!last || !text_equal(last->subject.form.name, query_text(rows, 0))) {
            last = ARRAY_PUSH(&forms);
            *last = (struct mapped_form){.throughput = query_real(rows, 1),
                                         .slots = query_real(rows, 2),
                                         .chain = query_real(rows, 6)};
            subject_init(&last->subject, &target, query_text(rows, 0));
        }
        if (last->demand_count < MOST_SETS)
            last->demands[last->demand_count++] = (struct port_demand){
                port_model_parse(names, query_text(rows, 3), true), query_real(rows, 4)};
        slot_cycles = query_real(rows, 5);
    }
    free(names);
}

/* Flags and fixed registers would tie the forms together, and MMX, x87 and SSE code pay for
 * switching to each other or to AVX. */
static bool suits(const struct form *form, const struct form *first)
{
    for (size_t i = 0; i < form->operand_count; i++)
        if (form->operands[i].field == FIELD_FIXED && form->operands[i].kind <= OPERAND_MEMORY)
            return false;
    bool is_sse = form->vector_bits > 0 && form->opcode.scheme == SCHEME_LEGACY;
    bool wants_sse = first->vector_bits > 0 && first->opcode.scheme == SCHEME_LEGACY;
    return !form->flags_read && form->branch == BRANCH_NONE && !form_uses_file(form, FILE_MMX) &&
           (form->vector_bits == 0 || is_sse == wants_sse);
}

static double predict(const struct mapped_form *const *chosen, double helpers, double *slowest)
{
    struct port_demand demands[FORMS_IN_A_MIX * MOST_SETS];
    size_t count = 0;
    double slots = helpers;
    for (size_t i = 0; i < FORMS_IN_A_MIX; i++) {
        memcpy(demands + count, chosen[i]->demands, chosen[i]->demand_count * sizeof *demands);
        count += chosen[i]->demand_count;
        slots += chosen[i]->slots;
        *slowest = fmax(*slowest, chosen[i]->throughput);
    }
    return fmax(bound_cycles(demands, count, NULL), slots * slot_cycles);
}

static void draw(const struct mapped_form **chosen, struct mix_part *parts)
{
    for (size_t i = 0; i < FORMS_IN_A_MIX; i++) {
        do
            chosen[i] = &forms.items[(size_t)lrand48() % forms.count];
        while (!suits(&chosen[i]->subject.form, &chosen[0]->subject.form));
    }
    /* Results rotate through so many registers that no chain of them can be the limit. */
    double slowest = 0;
    double cycles = predict(chosen, 0, &slowest);
    for (size_t i = 0; i < FORMS_IN_A_MIX; i++) {
        unsigned rotation = 1;
        while (rotation * cycles < 1.25 * chosen[i]->chain)
            rotation += rotation < 4 ? 1 : 2 + rotation / 8 * 2;
        parts[i] = (struct mix_part){&chosen[i]->subject, 1, MIN(rotation, 12),
                                     .needs_whole_rotation = true};
    }
}

static double measure(struct runner_link *runner, const struct job_code *code)
{
    struct runner_request request = {.code = *code, .quiet_probe = NAN};
    struct runner_reply reply;
    struct error error;
    request.code.traits |= JOB_NEEDS_PRECISION;
    if (!runner_link_measure(runner, &request, &reply, &error) || reply.outcome != OUTCOME_MEASURED)
        return NAN;
    double cycles[SAMPLES_PER_ATTEMPT];
    for (size_t i = 0; i < reply.sample_count; i++)
        cycles[i] = reply.samples[i].cycles;
    return statistics_quantile(cycles, reply.sample_count, 0.5);
}

static void run_mixes(void)
{
    struct snippet snippet = {0};
    struct runner_link runner = {0};
    struct buffer hex = {0};
    for (int done = 0; done < MIXES;) {
        const struct mapped_form *chosen[FORMS_IN_A_MIX];
        struct mix_part parts[FORMS_IN_A_MIX];
        struct job_code code;
        double helpers = 0;
        double slowest = 0;
        draw(chosen, parts);
        snippet_begin(&snippet, &target);
        if (!mix_build(&snippet, parts, FORMS_IN_A_MIX, &code, &helpers))
            continue;
        double predicted = predict(chosen, helpers, &slowest);
        buffer_clear(&hex);
        buffer_append_hex(&hex, code.body);
        printf("%.4f %.4f %.4f %u %s\n", measure(&runner, &code) / snippet.copies, predicted,
               fmax(predicted, slowest), snippet.copies, buffer_text(&hex));
        done++;
    }
    buffer_free(&hex);
    runner_link_close(&runner);
    snippet_free(&snippet);
}

int main(int count, char **arguments)
{
    struct error error = {"usage: random_mixes DATABASE SEED"};
    struct database *database =
        count == 3 ? database_open(arguments[1], DATABASE_READ, &error) : NULL;
    if (database) {
        target_open(&target, NULL);
        load_forms(database);
        if (database_check(database, &error) && forms.count == 0)
            error_set(&error, "the newest run has no ports");
    }
    database_close(database);
    if (forms.count == 0) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    srand48(strtol(arguments[2], NULL, 10));
    run_mixes();
    return EXIT_SUCCESS;
}
