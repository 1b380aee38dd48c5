#include "solver/ports/experiments.h"

#include "schema/query.h"
#include "solver/ports/discovery.h"
#include "solver/ports/filler.h"
#include "support/text.h"

#include <sys/param.h>

/* The columns of both queries of experiments. */
enum column {
    JOB,
    LABEL,
    BLOCKER,
    BLOCKER_COPIES,
    HELPERS,
    CYCLES,
    IS_SETTLED,
    IS_WAITING,
    SUBJECT,
    SUBJECT_COPIES,
    READING,
    TRY,
};

struct experiment {
    int64_t job_id;
    char label[12];
    size_t blocker, subject; /* in the model */
    double copies, helpers, cycles, subject_copies;
    bool is_settled;
};

typedef ARRAY(struct experiment) experiment_list;

static size_t find_blocker(const struct port_model *model, int64_t id)
{
    size_t index = 0;
    while (index + 1 < model->blocker_count && model->blockers[index].id != id)
        index++;
    return index;
}

static struct experiment read_experiment(const struct port_model *model, const struct query *row)
{
    struct experiment experiment = {.job_id = query_integer(row, JOB),
                                    .blocker = find_blocker(model, query_integer(row, BLOCKER)),
                                    .subject = find_blocker(model, query_integer(row, SUBJECT)),
                                    .copies = query_real(row, BLOCKER_COPIES),
                                    .helpers = query_real(row, HELPERS),
                                    .cycles = query_real(row, CYCLES),
                                    .subject_copies = query_real(row, SUBJECT_COPIES),
                                    .is_settled = query_integer(row, IS_SETTLED)};
    text_copy(experiment.label, sizeof experiment.label, query_text(row, LABEL));
    return experiment;
}

/* The job's uops on exactly the blocker's ports, or in all for the filler. NAN if not counted. */
static double count_of(const struct experiments *experiments, const struct experiment *experiment)
{
    enum {
        PORT,
        COUNT
    };
    if (!experiments->has_counts)
        return NAN;
    uint64_t wanted = blocker_ports(experiments->model, experiment->blocker);
    uint64_t covered = 0;
    double on_ports = 0;
    double in_all = NAN;
    struct query *rows =
        database_query(experiments->database, "ports/counts", VALUES(experiment->job_id));
    while (query_next(rows)) {
        uint64_t ports = query_text(rows, PORT) ? port_table_find_set(&experiments->model->table,
                                                                      query_text(rows, PORT))
                                                : 0;
        if (!query_text(rows, PORT)) {
            in_all = query_real(rows, COUNT);
        } else if (ports && !(ports & ~wanted) && !(ports & covered)) {
            covered |= ports;
            on_ports += query_real(rows, COUNT);
        }
    }
    return experiment->blocker == experiments->model->filler ? in_all
           : wanted && covered == wanted                     ? on_ports
                                                             : NAN;
}

static double added_cycles(const struct port_model *model, const struct experiment *experiment)
{
    return experiment->cycles - experiment->copies * model->blockers[experiment->blocker].cycles;
}

static struct reading reading_of(const struct experiments *experiments,
                                 const struct experiment *experiment)
{
    const struct port_model *model = experiments->model;
    size_t blocker = experiment->blocker;
    double alone = experiments->counted_alone[blocker];
    double count = isnan(alone) ? NAN : count_of(experiments, experiment);
    if (!isnan(count) && blocker == model->filler)
        return (struct reading){.value = count - experiment->copies * alone - experiment->helpers};
    if (!isnan(count))
        return (struct reading){blocker, .value = count / alone - experiment->copies};
    double added = added_cycles(model, experiment);
    return (struct reading){blocker,
                            .value = blocker == model->filler
                                         ? port_model_slots(model, added) - experiment->helpers
                                         : added / model->blockers[blocker].cycles,
                            .copies = experiment->copies, .helpers = experiment->helpers};
}

static double slowdown_of(const struct port_model *model, const struct experiment *experiment)
{
    double subject = experiment->subject_copies * model->blockers[experiment->subject].cycles;
    double blocker = experiment->copies * model->blockers[experiment->blocker].cycles;
    return 1 + (experiment->cycles - fmax(subject, blocker)) / fmin(subject, blocker);
}

static void discover(struct port_model *model, const experiment_list *all, const char *uarch)
{
    bool has_rivalries = false;
    ARRAY_EACH(experiment, all)
        if (text_equal(experiment->label, "alone"))
            model->blockers[experiment->blocker].cycles = experiment->cycles / experiment->copies;
    ARRAY_EACH(experiment, all) {
        if (text_equal(experiment->label, "slots"))
            model->added[experiment->subject][experiment->blocker] =
                added_cycles(model, experiment) -
                experiment->helpers * model->blockers[experiment->blocker].cycles;
        if (!text_equal(experiment->label, "together"))
            continue;
        has_rivalries = true;
        model->slowdown[experiment->subject][experiment->blocker] =
            model->slowdown[experiment->blocker][experiment->subject] =
                slowdown_of(model, experiment);
    }
    filler_choose(model);
    discovery_screen(model, uarch);
    if (has_rivalries)
        discovery_find_sets(model);
}

static bool is_replica(const struct experiment *left, const struct experiment *right)
{
    return left->subject == right->subject && left->blocker == right->blocker &&
           text_equal(left->label, right->label);
}

/* Of the jobs that ran the same experiment, which lie together with those that settled first and in
 * order of cycles, only the middle settled one stays. Its cycles are NAN unless most settled. */
static void keep_medians(experiment_list *all)
{
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        size_t settled = 0;
        for (; end < all->count && is_replica(&all->items[first], &all->items[end]); end++)
            settled += all->items[end].is_settled;
        struct experiment middle = all->items[first + (settled - (settled > 0)) / 2];
        middle.cycles = 2 * settled > end - first ? middle.cycles : NAN;
        all->items[kept++] = middle;
    }
    all->count = kept;
}

static struct port_model *load_blockers(struct database *database, int64_t run_id)
{
    enum {
        ID,
        FORM,
        KIND,
        VECTOR_BITS
    };
    struct port_model *model = port_model_new();
    struct query *rows = database_query(database, "ports/blockers", VALUES(run_id));
    while (query_next(rows))
        if (model->blocker_count < MODEL_MAX_BLOCKERS)
            port_model_add_blocker(model, query_text(rows, FORM), query_text(rows, KIND),
                                   (unsigned)query_integer(rows, VECTOR_BITS))
                ->id = query_integer(rows, ID);
    return model;
}

void experiments_open(struct experiments *experiments, struct database *database, int64_t run_id)
{
    enum {
        UARCH,
        HAS_COUNTS
    };
    struct port_model *model = load_blockers(database, run_id);
    *experiments = (struct experiments){.database = database, .model = model};
    experiment_list all = {0};
    struct query *rows = database_query(database, "ports/blocker_experiments", VALUES(run_id));
    while (query_next(rows))
        *ARRAY_PUSH(&all) = read_experiment(model, rows);
    keep_medians(&all);
    rows = database_query(database, "ports/run", VALUES(run_id));
    while (query_next(rows)) {
        discover(model, &all, query_text(rows, UARCH));
        experiments->has_counts = query_integer(rows, HAS_COUNTS);
    }
    TABLE_EACH(count, experiments->counted_alone)
        *count = NAN;
    ARRAY_EACH(experiment, &all) {
        double count =
            text_equal(experiment->label, "alone") ? count_of(experiments, experiment) : NAN;
        if (count > 0.4 * experiment->copies)
            experiments->counted_alone[experiment->blocker] = count / experiment->copies;
    }
    ARRAY_EACH(experiment, &all) {
        if (!text_equal(experiment->label, "blocked"))
            continue;
        model->signature[experiment->subject][experiment->blocker] =
            reading_of(experiments, experiment).value;
    }
    free(all.items);
}

static void add_reading(const struct experiments *experiments, const struct query *row,
                        struct form_experiments *form)
{
    const struct port_model *model = experiments->model;
    struct experiment experiment = read_experiment(model, row);
    struct reading reading = reading_of(experiments, &experiment);
    size_t number = (size_t)MIN(query_integer(row, TRY), MOST_TRIES - 1);
    struct form_try *try = &form->trials.tries[number];
    bool is_slots = model->blockers[experiment.blocker].kind == KIND_FILLER;
    form->trials.count = MAX(form->trials.count, number + 1);
    form->trials.was_blocked |= !is_slots && number == 0;
    form->trials.was_guided |= text_equal(experiment.label, "guided");
    form->is_waiting |= query_integer(row, IS_WAITING) != 0;
    form->has_failed |= isnan(experiment.cycles);
    if (!isnan(reading.value) && !(fabs(reading.value - query_real(row, READING)) < 1e-6))
        database_execute(experiments->database, "ports/set_reading",
                         VALUES(experiment.job_id, value_millionths(reading.value)));
    if (!is_slots && model->blockers[experiment.blocker].set_count == 0)
        return;
    if (!experiment.is_settled || isnan(reading.value) ||
        (is_slots && experiment.blocker != model->filler)) {
        try->is_unsettled = true;
    } else if (is_slots) {
        try->slots = fmin(try->slots, reading.value);
        form->trials.has_counted_slots = reading.copies == 0;
    } else if (try->reading_count < FIT_MAX_READINGS) {
        form->is_counted &= reading.copies == 0;
        try->readings[try->reading_count++] = reading;
    }
}

void experiments_read_form(const struct experiments *experiments, int64_t form_id, const char *data,
                           struct form_experiments *form)
{
    *form = (struct form_experiments){.trials.count = 1, .is_counted = true};
    TABLE_EACH(try, form->trials.tries)
        try->slots = NAN;
    struct query *rows =
        database_query(experiments->database, "ports/form_experiments", VALUES(form_id, data));
    while (query_next(rows))
        add_reading(experiments, rows, form);
}
