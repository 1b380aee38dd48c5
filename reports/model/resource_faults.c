/* Faults of ports, throughput and uops. Units that the model lacks explain what they can, and what
 * is left is a fault of the form's own record. */
#include "reports/model/faults.h"
#include "reports/model/layers.h"
#include "schema/query.h"
#include "support/statistics.h"

#include <string.h>
#include <sys/param.h>

enum {
    /* One class on the wrong unit says nothing of how many such units there are. */
    LEAST_WITNESS_CLASSES = 3,
    WIDEST_VECTOR = 512,
};

/* The columns of causes/port_difference. */
enum column {
    MISPLACED,
    STILL_MISPLACED,
    ONLY_MEASURED,
    ONLY_MODELLED,
    RATIO,
    IS_ON_NO_PORT,
};

/* The model's units whose names differ only in a number. */
struct kind {
    char stem[32];
    uint64_t units;
    int count, wanted;
    bool has_ports;
};

struct survey {
    struct faults *faults;
    ARRAY(struct kind) kinds;
};

static bool is_slower(double modelled, double measured)
{
    return modelled - measured > fmax(0.05, 0.17 * modelled);
}

/* The cycles that any of the kind's units may take, and those on the busiest. */
struct load {
    double shared, busiest;
};

static struct load load_on(const struct kind *kind, const double *pressure)
{
    double least = INFINITY;
    double most = 0;
    for (uint64_t rest = kind->units; rest; rest &= rest - 1) {
        least = fmin(least, pressure[__builtin_ctzll(rest)]);
        most = fmax(most, pressure[__builtin_ctzll(rest)]);
    }
    return (struct load){least * kind->count, most};
}

static double widened(const struct kind *kind, struct load load)
{
    return load.busiest - load.shared / kind->count + load.shared / kind->wanted;
}

/* No port stands for such units as address generators. A form that holds one for a single cycle,
 * and is quicker than they allow, shows how many there are. */
static int count_by_throughput(const struct faults *faults, const struct kind *kind)
{
    ARRAY(double) votes = {0};
    int64_t classes[LEAST_WITNESS_CLASSES];
    size_t class_count = 0;
    ARRAY_EACH(suspect, &faults->suspects) {
        const struct figure *throughput = &suspect->figures[METRIC_THROUGHPUT];
        struct load load = load_on(kind, suspect->table->pressure);
        if (!throughput->differs || fabs(load.shared - 1) > 0.02 ||
            !is_slower(1.0 / kind->count, throughput->measured))
            continue;
        *ARRAY_PUSH(&votes) = round(1 / fmax(throughput->measured, 1.0 / MOST_PORTS));
        size_t known = 0;
        while (known < class_count && classes[known] != suspect->class_id)
            known++;
        if (known == class_count && class_count < LEAST_WITNESS_CLASSES)
            classes[class_count++] = suspect->class_id;
    }
    int count = class_count == LEAST_WITNESS_CLASSES
                    ? (int)statistics_quantile(votes.items, votes.count, 0.5)
                    : 0;
    free(votes.items);
    return count;
}

static void find_kinds(struct survey *survey)
{
    const struct port_match *match = survey->faults->evidence->match;
    size_t count = MIN(match->units->count, MOST_PORTS);
    uint64_t seen = 0;
    for (size_t first = 0; first < count; first++) {
        if (seen >> first & 1)
            continue;
        const char *name = match->units->items[first];
        struct kind kind = {.count = 0};
        text_copy(kind.stem, MIN(sizeof kind.stem, layers_stem_length(name) + 1), name);
        kind.stem[strcspn(kind.stem, ".")] = 0;
        for (size_t unit = first; unit < count; unit++)
            kind.units |= (uint64_t)layers_share_stem(name, match->units->items[unit]) << unit;
        kind.count = __builtin_popcountll(kind.units);
        int ports = (int)port_match_count_ports(match, first);
        kind.has_ports = ports > 0;
        kind.wanted =
            MAX(kind.count, ports > 0 ? ports : count_by_throughput(survey->faults, &kind));
        seen |= kind.units;
        *ARRAY_PUSH(&survey->kinds) = kind;
    }
}

/* Kinds that grow alike, as the units on the way of a load do, are one cause. */
static size_t units_cause(const struct survey *survey, const struct suspect *suspect,
                          const struct kind *kind)
{
    size_t cause = faults_cause(survey->faults, "units %d %d", kind->count, kind->wanted);
    if (survey->faults->causes.items[cause].speaker)
        return cause;
    struct buffer stems = {0};
    ARRAY_EACH(other, &survey->kinds)
        if (other->count == kind->count && other->wanted == kind->wanted)
            buffer_printf(&stems, "%s%s", stems.size > 0 ? ", " : "", other->stem);
    survey->faults->causes.items[cause].is_general = true;
    faults_claim(survey->faults, cause, suspect, "has %d unit%s %sof %s, where the CPU has %d",
                 kind->count, kind->count == 1 ? "" : "s",
                 strchr(buffer_text(&stems), ',') ? "each " : "", buffer_text(&stems),
                 kind->wanted);
    buffer_free(&stems);
    return cause;
}

/* What is left of a form's differences once the model has all the units. */
struct rest {
    double throughput; /* the model's, then */
    const struct kind *busiest;
    bool has_throughput, has_ports;
};

static struct rest blame_units(const struct survey *survey, const struct suspect *suspect,
                               double explained_cycles)
{
    struct faults *faults = survey->faults;
    const struct figure *throughput = &suspect->figures[METRIC_THROUGHPUT];
    struct rest rest = {0};
    double before = 0;
    double after = 0;
    bool is_blamed = false;
    ARRAY_EACH(kind, &survey->kinds) {
        struct load load = load_on(kind, suspect->table->pressure);
        before = fmax(before, load.busiest);
        rest.busiest = widened(kind, load) > after ? kind : rest.busiest;
        after = fmax(after, widened(kind, load));
        if (kind->wanted == kind->count || load.shared < 0.5)
            continue;
        struct fault fault = {suspect, METRIC_PORTS, ASPECT_UNITS, kind->wanted - kind->count,
                              explained_cycles / faults->evidence->dispatch_width};
        bool limits = throughput->differs && is_slower(load.busiest, throughput->measured);
        bool misplaces = suspect->figures[METRIC_PORTS].differs && explained_cycles > 0 &&
                         kind->has_ports && (kind->units & suspect->units);
        fault.cause = limits || misplaces ? units_cause(survey, suspect, kind) : 0;
        if (misplaces)
            faults_add(faults, fault, kind->stem);
        fault.metric = METRIC_THROUGHPUT;
        fault.error = load.busiest - fmax(widened(kind, load), throughput->measured);
        if (limits)
            faults_add(faults, fault, kind->stem);
        is_blamed |= limits;
        rest.has_ports |= misplaces;
    }
    rest.throughput =
        before > 0 ? suspect->table->throughput * after / before : suspect->table->throughput;
    rest.has_throughput =
        throughput->differs && (!is_blamed || is_slower(rest.throughput, throughput->measured) ||
                                is_slower(throughput->measured, rest.throughput));
    rest.has_ports = suspect->figures[METRIC_PORTS].differs && !rest.has_ports;
    return rest;
}

static int uops_change(const struct suspect *suspect)
{
    const struct figure *uops = &suspect->figures[METRIC_UOPS];
    return uops->differs ? (int)lround(uops->measured - suspect->table->uops) : 0;
}

static size_t ports_cause(struct faults *faults, const struct suspect *suspect,
                          const struct rest *rest, const struct query *ports)
{
    double ratio = query_real(ports, RATIO);
    if (suspect->form.vector_bits == WIDEST_VECTOR && (ratio == 2 || ratio == 0.5)) {
        size_t cause = faults_cause(faults, "wide %g", ratio);
        faults->causes.items[cause].is_general = true;
        faults_claim(faults, cause, suspect,
                     "holds the ports of %d-bit forms %s as long as the CPU does", WIDEST_VECTOR,
                     ratio > 1 ? "twice" : "half");
        return cause;
    }
    const char *modelled = query_text_or(ports, ONLY_MODELLED, "");
    const char *measured = query_text_or(ports, ONLY_MEASURED, "");
    if (query_integer(ports, IS_ON_NO_PORT) && rest->busiest)
        modelled = rest->busiest->stem;
    size_t cause = faults_cause(faults, "ports %s>%s %d", modelled, measured, uops_change(suspect));
    if (*modelled && *measured)
        faults_claim(faults, cause, suspect, "puts @ on %s instead of %s", modelled, measured);
    else if (*measured)
        faults_claim(faults, cause, suspect, "lacks %s for @", measured);
    else
        faults_claim(faults, cause, suspect, "puts @ on %s, which the CPU does without", modelled);
    return cause;
}

/* Figures that a model would give the same cycles, or that lie within a fifth, are alike. */
static size_t throughput_cause(struct faults *faults, const struct suspect *suspect,
                               const struct rest *rest)
{
    double measured = suspect->figures[METRIC_THROUGHPUT].measured;
    double cycles = fmax(1, round(measured * (rest->busiest ? rest->busiest->wanted : 1)));
    size_t cause =
        faults_cause(faults, "throughput %s %.2f %ld %d", rest->busiest ? rest->busiest->stem : "",
                     rest->throughput, lround(log(cycles) / log(1.2)), uops_change(suspect));
    faults_claim(faults, cause, suspect, "gives @ a reciprocal throughput of %.3g instead of %.3g",
                 round(suspect->table->throughput * 100) / 100, round(measured * 100) / 100);
    return cause;
}

/* Wrong uops beside wrong ports are one wrong record, so their causes are joined. */
static void find_uops(struct faults *faults, const struct suspect *suspect, size_t record)
{
    int change = uops_change(suspect);
    bool joins = record != SIZE_MAX && !faults->causes.items[record].is_general;
    size_t cause = joins ? faults_cause(faults, "uops beside %zu", record)
                         : faults_cause(faults, "uops %" PRIx64 " %d", suspect->units, change);
    int modelled = (int)suspect->table->uops;
    faults_claim(faults, cause, suspect, "gives @ %d uop%s instead of %d", modelled,
                 modelled == 1 ? "" : "s", modelled + change);
    if (joins)
        faults->causes.items[cause].leader = record;
    faults_add(faults,
               (struct fault){suspect, METRIC_UOPS, ASPECT_UOPS, change,
                              abs(change) / faults->evidence->dispatch_width, .cause = cause},
               "");
}

static void diagnose(const struct survey *survey, const struct suspect *suspect)
{
    struct faults *faults = survey->faults;
    struct query *ports = database_query(faults->evidence->database, "causes/port_difference",
                                         VALUES(suspect->row->ports_id));
    bool differs = suspect->figures[METRIC_PORTS].differs && query_next(ports);
    double misplaced = differs ? query_real(ports, STILL_MISPLACED) : 0;
    struct rest rest =
        blame_units(survey, suspect, differs ? query_real(ports, MISPLACED) - misplaced : 0);
    rest.has_ports |= misplaced > 0;
    size_t cause = SIZE_MAX;
    if (rest.has_ports || rest.has_throughput)
        cause = faults_elimination(faults, suspect);
    if (cause == SIZE_MAX && (rest.has_ports || rest.has_throughput))
        cause = rest.has_ports ? ports_cause(faults, suspect, &rest, ports)
                               : throughput_cause(faults, suspect, &rest);
    query_end(ports);
    if (rest.has_ports)
        faults_add(faults,
                   (struct fault){suspect, METRIC_PORTS, ASPECT_RESOURCES, 0,
                                  misplaced / faults->evidence->dispatch_width, .cause = cause},
                   "");
    if (rest.has_throughput)
        faults_add(
            faults,
            (struct fault){suspect, METRIC_THROUGHPUT, ASPECT_RESOURCES, 0,
                           fabs(rest.throughput - suspect->figures[METRIC_THROUGHPUT].measured),
                           .cause = cause},
            "");
    if (suspect->figures[METRIC_UOPS].differs)
        find_uops(faults, suspect, cause);
}

void resource_faults_find(struct faults *faults)
{
    struct survey survey = {faults};
    find_kinds(&survey);
    ARRAY_EACH(suspect, &faults->suspects)
        diagnose(&survey, suspect);
    free(survey.kinds.items);
}
