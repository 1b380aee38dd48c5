#include "reports/model/causes.h"

#include "schema/query.h"

#include <string.h>

enum {
    MNEMONICS_NAMED = 3,
    INSTRUCTIONS_IN_A_SCORE = 100,
};

/* The columns of causes/class_verdicts and causes/facts. */
enum class_column {
    CLASS_AGREEING,
    CLASS_DIFFERING,
    CLASS_UNCERTAIN,
};

enum fact_column {
    FACT_NAME,
    FACT_MEASURED,
    FACT_CAUSE,
};

/* A run of the sorted faults, or a core fact. */
struct finding {
    const struct fault *faults;
    size_t count;
    char *fact, *fact_cause;
    double score; /* NAN if there is no saying */
    double share;
    double size; /* the sum of its errors, which ranks those that no code was seen to use */
    size_t forms;
    const struct fault *example;
};

typedef ARRAY(struct finding) finding_list;

static size_t leader_of(const struct faults *faults, size_t cause)
{
    while (faults->causes.items[cause].leader != cause)
        cause = faults->causes.items[cause].leader;
    return cause;
}

static int compare_numbers(double left, double right)
{
    return (left > right) - (left < right);
}

static int by_finding(const void *left, const void *right, void *faults)
{
    const struct fault *one = left;
    const struct fault *other = right;
    int order = compare_numbers((double)leader_of(faults, one->cause),
                                (double)leader_of(faults, other->cause));
    order = order
                ? order
                : compare_numbers((double)one->suspect->class_id, (double)other->suspect->class_id);
    order = order ? order : compare_numbers((double)one->suspect->id, (double)other->suspect->id);
    return order ? order : compare_numbers((double)one->cause, (double)other->cause);
}

/* Each finding's faults lie together, class by class and form by form. */
static void split_into_findings(struct faults *faults, finding_list *findings)
{
    if (faults->all.count > 0)
        qsort_r(faults->all.items, faults->all.count, sizeof *faults->all.items, by_finding,
                faults);
    findings->count = 0;
    ARRAY_EACH(fault, &faults->all) {
        if (fault == faults->all.items ||
            leader_of(faults, fault->cause) != leader_of(faults, fault[-1].cause))
            *ARRAY_PUSH(findings) = (struct finding){fault};
        findings->items[findings->count - 1].count++;
    }
}

/* Causes that touch just the same classes are one: those classes' records are wrong. */
static void join_alike(struct faults *faults, const finding_list *findings)
{
    struct lookup class_sets = {0};
    struct buffer classes = {0};
    ARRAY_EACH(finding, findings) {
        size_t leader = leader_of(faults, finding->faults->cause);
        if (faults->causes.items[leader].is_general)
            continue;
        buffer_clear(&classes);
        for (size_t i = 0; i < finding->count; i++)
            if (i == 0 ||
                finding->faults[i].suspect->class_id != finding->faults[i - 1].suspect->class_id)
                buffer_append(&classes, &finding->faults[i].suspect->class_id, sizeof(int64_t));
        const uint32_t *first = lookup_find(&class_sets, buffer_bytes(&classes));
        if (first)
            faults->causes.items[leader].leader = *first;
        else
            lookup_add(&class_sets, buffer_bytes(&classes), (uint32_t)leader);
    }
    lookup_free(&class_sets);
    buffer_free(&classes);
}

static double share_of(const struct fault *fault)
{
    return fault->metric == METRIC_IDIOM ? fault->suspect->same_register_share
                                         : fault->suspect->share;
}

static bool is_better_example(const struct fault *one, const struct fault *other)
{
    int order = compare_numbers(share_of(one) * one->error, share_of(other) * other->error);
    order = order ? order : compare_numbers(round(one->error * 20), round(other->error * 20));
    return order ? order > 0 : strlen(one->suspect->form.name) < strlen(other->suspect->form.name);
}

/* A form's faults are ways to see one error, so the greatest counts. */
static void weigh(struct finding *finding)
{
    const struct fault *end = finding->faults + finding->count;
    for (const struct fault *fault = finding->faults; fault < end;) {
        const struct fault *worst = fault;
        for (; fault < end && fault->suspect == worst->suspect; fault++)
            worst = fault->error > worst->error ? fault : worst;
        finding->forms++;
        finding->share += share_of(worst);
        finding->score += INSTRUCTIONS_IN_A_SCORE * share_of(worst) * worst->error;
        finding->size += worst->error;
        if (!finding->example || is_better_example(worst, finding->example))
            finding->example = worst;
    }
}

/* Every instruction takes a slot. What the sizes of buffers cost, no count of forms can tell. */
static void add_facts(const struct evidence *evidence, finding_list *findings)
{
    struct query *facts =
        database_query(evidence->database, "causes/facts", VALUES(evidence->model_id));
    while (query_next(facts)) {
        double slot = fabs(1 / query_real(facts, FACT_MEASURED) - 1 / evidence->dispatch_width);
        bool is_width = text_equal(query_text(facts, FACT_NAME), "dispatch_width");
        *ARRAY_PUSH(findings) =
            (struct finding){.fact = text_duplicate(query_text(facts, FACT_NAME)),
                             .fact_cause = text_duplicate(query_text(facts, FACT_CAUSE)),
                             .score = is_width ? INSTRUCTIONS_IN_A_SCORE * slot : NAN,
                             .share = is_width ? 1 : NAN,
                             .size = INFINITY};
    }
}

static int by_cost(const void *left, const void *right)
{
    const struct finding *one = left;
    const struct finding *other = right;
    int order = compare_numbers(fmax(other->score, 0), fmax(one->score, 0));
    order = order ? order : compare_numbers(other->size, one->size);
    if (order || one->fact)
        return order ? order : strcmp(one->fact, other->fact);
    return (one->faults > other->faults) - (one->faults < other->faults);
}

static bool names_mnemonic(const struct fault **named, size_t count, const struct fault *fault)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(named[i]->suspect->form.mnemonic, fault->suspect->form.mnemonic))
            return true;
    return false;
}

/* Such as "`mov r64, m64`", or "12 forms of mov, movzx and others". */
static void write_subject(struct buffer *text, const struct finding *finding)
{
    if (finding->forms == 1) {
        buffer_printf(text, "`%s`", finding->example->suspect->form.name);
        return;
    }
    const struct fault *named[MNEMONICS_NAMED + 1];
    size_t count = 0;
    for (; count <= MNEMONICS_NAMED; count++) {
        const struct fault *best = NULL;
        for (const struct fault *fault = finding->faults; fault < finding->faults + finding->count;
             fault++)
            if ((!best || is_better_example(fault, best)) && !names_mnemonic(named, count, fault))
                best = fault;
        if (!best)
            break;
        named[count] = best;
    }
    buffer_printf(text, "%zu forms of ", finding->forms);
    for (size_t i = 0; i < count; i++)
        buffer_printf(text, "%s%s",
                      i == 0          ? ""
                      : i + 1 < count ? ", "
                                      : " and ",
                      i < MNEMONICS_NAMED ? named[i]->suspect->form.mnemonic : "others");
}

static void write_claim(struct buffer *text, const struct finding *finding, const char *claim,
                        bool is_first)
{
    size_t before = strcspn(claim, "@");
    buffer_append(text, claim, before);
    if (!claim[before])
        return;
    if (is_first)
        write_subject(text, finding);
    else
        buffer_append_text(text, finding->forms > 1 ? "them" : "it");
    buffer_append_text(text, claim + before + 1);
}

/* It gives the example's faults, and says so if the other forms have others. */
static void write_cause(struct buffer *text, const struct faults *faults,
                        const struct finding *finding)
{
    const struct fault *end = finding->faults + finding->count;
    const struct suspect *example = finding->example->suspect;
    const struct fault *first = finding->faults;
    while (first->suspect != example)
        first++;
    buffer_append_text(text, "The model ");
    const struct fault *last = first;
    for (; last < end && last->suspect == example; last++) {
        if (last > first && last->cause == last[-1].cause)
            continue;
        buffer_append_text(text, last > first ? ", and " : "");
        write_claim(text, finding, buffer_text(&faults->causes.items[last->cause].claim),
                    last == first);
    }
    bool is_mixed = false;
    for (const struct fault *fault = finding->faults; fault < end && !is_mixed; fault++) {
        is_mixed = true;
        for (const struct fault *own = first; own < last; own++)
            is_mixed &= own->cause != fault->cause;
    }
    if (is_mixed)
        buffer_printf(text, " (those are the figures of `%s`, and others differ in other ways)",
                      example->form.name);
    buffer_append_byte(text, '.');
}

/* What the finding means for its classes, by the example's metric. */
struct reach {
    int64_t classes, agreeing, uncertain;
    bool is_one_change; /* to each class, for all of its forms that can be judged */
};

/* Whether all forms in a run of faults have the same causes. */
static bool have_same_causes(const struct fault *first, const struct fault *end)
{
    size_t length = 1;
    while (first + length < end && first[length].suspect == first->suspect)
        length++;
    for (const struct fault *fault = first; fault < end; fault++) {
        const struct fault *model = first + (size_t)(fault - first) % length;
        bool starts_form = fault == first || fault->suspect != fault[-1].suspect;
        if (fault->cause != model->cause || starts_form != (model == first))
            return false;
    }
    return true;
}

static struct reach measure_reach(const struct evidence *evidence, const struct finding *finding)
{
    struct reach reach = {.is_one_change = true};
    enum metric metric = finding->example->metric;
    const struct fault *end = finding->faults + finding->count;
    for (const struct fault *fault = finding->faults; fault < end;) {
        const struct fault *first = fault;
        int64_t forms = 0;
        for (; fault < end && fault->suspect->class_id == first->suspect->class_id; fault++)
            forms += fault == first || fault->suspect != fault[-1].suspect;
        reach.classes++;
        reach.is_one_change &= have_same_causes(first, fault);
        struct query *class =
            database_query(evidence->database, "causes/class_verdicts",
                           VALUES(first->suspect->class_id, metric_names[metric]));
        while (query_next(class)) {
            reach.agreeing += query_integer(class, CLASS_AGREEING);
            reach.uncertain += query_integer(class, CLASS_UNCERTAIN);
            reach.is_one_change &=
                query_integer(class, CLASS_AGREEING) + query_integer(class, CLASS_DIFFERING) <=
                forms;
        }
    }
    return reach;
}

static const char *condition_of(const struct finding *finding)
{
    const struct fault *example = finding->example;
    for (const struct fault *fault = finding->faults; fault < finding->faults + finding->count;
         fault++)
        if (fault->suspect == example->suspect &&
            example->suspect->figures[fault->metric].condition)
            return example->suspect->figures[fault->metric].condition;
    return NULL;
}

static void store_finding(const struct faults *faults, const struct finding *finding, int64_t rank)
{
    const struct evidence *evidence = faults->evidence;
    const struct fault *example = finding->example;
    struct reach reach = measure_reach(evidence, finding);
    struct buffer cause = {0};
    write_cause(&cause, faults, finding);
    bool is_edit = reach.is_one_change || example->aspect == ASPECT_UNITS;
    database_execute(evidence->database, "causes/add",
                     VALUES(evidence->model_id, rank, example->suspect->class_id,
                            metric_names[example->metric], finding->score, finding->forms,
                            reach.agreeing, reach.uncertain, is_edit ? "edit" : "split",
                            example->suspect->id, buffer_text(&cause),
                            faults->causes.items[example->cause].file, condition_of(finding),
                            reach.classes, finding->share));
    buffer_free(&cause);
    for (const struct fault *fault = finding->faults; fault < finding->faults + finding->count;
         fault++)
        database_execute(
            evidence->database, "causes/add_fault",
            VALUES(fault->suspect->id, metric_names[fault->metric], aspect_names[fault->aspect],
                   fault->operand, fault->change, rank, value_text_or_null(fault->pair),
                   *fault->pair ? fault->measured : NAN, *fault->pair ? fault->modelled : NAN));
}

void causes_store(const struct evidence *evidence)
{
    struct faults faults;
    finding_list findings = {0};
    faults_find(&faults, evidence);
    split_into_findings(&faults, &findings);
    join_alike(&faults, &findings);
    split_into_findings(&faults, &findings);
    ARRAY_EACH(finding, &findings)
        weigh(finding);
    add_facts(evidence, &findings);
    if (findings.count > 0)
        qsort(findings.items, findings.count, sizeof *findings.items, by_cost);
    ARRAY_EACH(finding, &findings) {
        int64_t rank = finding - findings.items + 1;
        if (finding->fact)
            database_execute(evidence->database, "causes/add_fact",
                             VALUES(evidence->model_id, rank, finding->fact, finding->score,
                                    finding->fact_cause, evidence->file, finding->share));
        else
            store_finding(&faults, finding, rank);
        free(finding->fact);
        free(finding->fact_cause);
    }
    free(findings.items);
    faults_free(&faults);
}
