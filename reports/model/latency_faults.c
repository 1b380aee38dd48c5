/* The error of each latency is the sum of up to three: one of the whole form, one of the source and
 * one of the destination. Those are what a model can say, by a write's latency, a ReadAdvance and a
 * second write. */
#include "reports/model/faults.h"
#include "reports/x86/origin.h"
#include "schema/query.h"

#include <string.h>

enum {
    MOST_PATHS = 64,
    /* No load is quicker, so an operand that is so much too slow has waited for one. */
    LEAST_LOAD = 3,
    WIDEST_VECTOR = 512,
};

/* The columns of causes/pairs. */
enum column {
    SOURCE,
    DESTINATION,
    PAIR,
    MEASURED,
    SHIFT,
    MODELLED,
    DIFFERS,
    IS_SO_IN_GENERIC,
};

/* The columns of causes/load_allowances. */
enum allowance_column {
    ALLOWANCE_VECTOR_BITS,
    ALLOWANCE_CYCLES,
};

/* A pair whose latency can be judged. */
struct path {
    char source[32], destination[32], pair[64];
    double measured, shift;
    int modelled;
    bool differs, is_so_in_generic;
    bool is_address;
    int advance; /* that it lacks; negative for one that it should not have */
    int change;  /* that the faults found so far make */
};

struct diagnosis {
    struct faults *faults;
    const struct suspect *suspect;
    int load; /* what the model allows for one of this width; 0 if that is not known */
    struct path paths[MOST_PATHS];
    size_t count;
    size_t last_cause; /* of the faults found so far, or SIZE_MAX */
};

static bool fits(const struct path *path, int change)
{
    double tolerance = fmax(0.6, 0.08 * path->measured);
    return (change == 0 && !path->differs) ||
           fabs(path->modelled + change - path->measured - path->shift) <= tolerance;
}

/* What a path needs beyond the faults found so far. */
static int lack_of(const struct path *path)
{
    if (fits(path, path->change))
        return 0;
    int whole =
        path->differs ? (int)lround(fmax(0, path->measured + path->shift)) - path->modelled : 0;
    return whole - path->change;
}

/* A chain holds about one in each group of instructions that are dispatched together. */
static void add(struct diagnosis *work, const struct path *path, enum aspect aspect,
                const char *operand, int change, size_t cause)
{
    struct faults *faults = work->faults;
    size_t elimination = faults_elimination(faults, work->suspect);
    struct fault fault = {work->suspect,
                          METRIC_LATENCY,
                          aspect,
                          change,
                          abs(change) / faults->evidence->dispatch_width,
                          .cause = elimination == SIZE_MAX ? cause : elimination};
    if (path && path->differs) {
        text_copy(fault.pair, sizeof fault.pair, path->pair);
        fault.measured = path->measured;
        fault.modelled = path->modelled;
    }
    faults_add(faults, fault, operand);
    work->last_cause = cause;
}

/* A path that agrees needs a change only to undo that of the last fault, and so belongs to it. */
static bool undoes(struct diagnosis *work, const struct path *path, enum aspect aspect,
                   const char *operand, int change)
{
    bool is_undoing = !path->differs && work->last_cause != SIZE_MAX && path->change + change == 0;
    if (is_undoing)
        add(work, path, aspect, operand, change, work->last_cause);
    return is_undoing;
}

static void claim_cycles(struct diagnosis *work, size_t cause, int change, const char *way,
                         const char *end)
{
    faults_claim(work->faults, cause, work->suspect, "gives @ %d cycle%s too %s on the way %s %s",
                 abs(change), abs(change) == 1 ? "" : "s", change > 0 ? "few" : "many", way, end);
}

static void change_source(struct diagnosis *work, const struct path *source, int change)
{
    for (struct path *path = work->paths; path < work->paths + work->count; path++)
        if (source->is_address ? path->is_address : text_equal(path->source, source->source))
            path->change += change;
}

static bool is_first_of_source(const struct diagnosis *work, const struct path *path)
{
    for (const struct path *other = work->paths; other < path; other++)
        if (path->is_address ? other->is_address : text_equal(other->source, path->source))
            return false;
    return true;
}

static const char *file_of_reads(const struct diagnosis *work, const struct path *path)
{
    const struct form *form = &work->suspect->form;
    return origin_is_masked(form) || path->is_so_in_generic ? origin_of_opcode(form)
                                                            : work->faults->evidence->file;
}

static size_t advance_cause(struct diagnosis *work, const struct path *path)
{
    const struct suspect *suspect = work->suspect;
    struct faults *faults = work->faults;
    bool is_masked = origin_is_masked(&suspect->form);
    const char *file = file_of_reads(work, path);
    size_t cause = faults_cause(faults, "advance %d %s", is_masked, file ? file : "");
    faults->causes.items[cause].file = file;
    faults->causes.items[cause].is_general = true;
    faults_claim(faults, cause, suspect, "lacks a ReadAdvance for %s, so they wait for the load%s",
                 is_masked ? "some operands of masked load-op forms" : "register operands of @",
                 is_masked || path->is_so_in_generic
                     ? "; the instructions' own definitions leave it out, for every CPU"
                     : "");
    return cause;
}

static void find_missing_advances(struct diagnosis *work)
{
    for (struct path *path = work->paths; path < work->paths + work->count; path++) {
        if (!work->suspect->has_memory || path->is_address || !is_first_of_source(work, path) ||
            path->modelled < work->suspect->table->latency || lack_of(path) > -LEAST_LOAD)
            continue;
        path->advance =
            work->load > 0 && work->load <= path->modelled ? work->load : -lack_of(path);
        change_source(work, path, -path->advance);
        add(work, path, ASPECT_ADVANCE, path->source, -path->advance, advance_cause(work, path));
    }
}

/* Reads go to operands by their position, so a form without a register source gives the read that
 * was meant for one to the base of its address. */
static void find_misplaced_advance(struct diagnosis *work)
{
    const struct suspect *suspect = work->suspect;
    for (struct path *path = work->paths; path < work->paths + work->count; path++) {
        int advance = (int)suspect->table->latency - path->modelled;
        if (!path->is_address || !is_first_of_source(work, path) || advance < LEAST_LOAD ||
            lack_of(path) < LEAST_LOAD)
            continue;
        const char *file = file_of_reads(work, path);
        size_t cause = faults_cause(work->faults, "advance on base %s", file ? file : "");
        work->faults->causes.items[cause].file = file;
        work->faults->causes.items[cause].is_general = true;
        faults_claim(
            work->faults, cause, suspect,
            "has a ReadAdvance on the base register of @, so the load seems to take no time");
        for (struct path *other = path; other < work->paths + work->count; other++)
            other->change += text_equal(other->source, path->source) ? advance : 0;
        path->advance = -advance;
        add(work, path, ASPECT_ADVANCE, path->source, advance, cause);
    }
}

/* The paths come with the main source first. */
static void find_common_error(struct diagnosis *work)
{
    const struct suspect *suspect = work->suspect;
    const struct path *main = work->paths;
    int change = lack_of(main);
    if (change == 0)
        return;
    int modelled = main->modelled - main->advance;
    int without_load = main->is_address && modelled > work->load ? modelled - work->load : modelled;
    bool is_plain_load = suspect->has_memory && !suspect->units;
    size_t cause = faults_cause(work->faults, "latency %" PRIx64 " %d %d %d %d", suspect->units,
                                is_plain_load, suspect->stores, without_load, change);
    if (main->advance == 0)
        faults_claim(work->faults, cause, suspect, "gives @ a latency of %d instead of %d",
                     modelled, modelled + change);
    else
        faults_claim(work->faults, cause, suspect,
                     "gives @ a latency that would still be %d too %s with the right ReadAdvance",
                     abs(change), change > 0 ? "short" : "long");
    add(work, main, ASPECT_LATENCY, "", change, cause);
    for (struct path *path = work->paths; path < work->paths + work->count; path++)
        path->change += change;
}

static void find_address_error(struct diagnosis *work, const struct path *path, int change)
{
    const struct suspect *suspect = work->suspect;
    bool lacks_load = change >= LEAST_LOAD && path->modelled == work->paths->modelled;
    size_t cause = lacks_load ? faults_cause(work->faults, "no load")
                              : faults_cause(work->faults, "address %d %d",
                                             suspect->form.vector_bits > 0, change);
    if (lacks_load)
        faults_claim(work->faults, cause, suspect, "leaves the load out of the latency of @");
    else
        claim_cycles(work, cause, change, "from", "the address");
    add(work, path, ASPECT_ADDRESS, "", change, cause);
}

static void find_source_errors(struct diagnosis *work)
{
    const struct suspect *suspect = work->suspect;
    for (struct path *path = work->paths; path < work->paths + work->count; path++) {
        int change = lack_of(path);
        if (change == 0 || !is_first_of_source(work, path))
            continue;
        bool is_undoing = undoes(work, path, path->is_address ? ASPECT_ADDRESS : ASPECT_SOURCE,
                                 path->is_address ? "" : path->source, change);
        change_source(work, path, change);
        if (is_undoing)
            continue;
        if (path->is_address) {
            find_address_error(work, path, change);
            continue;
        }
        bool is_masking = origin_is_masked(&suspect->form) &&
                          (text_equal(path->source, "mask") || text_equal(path->source, "op1"));
        size_t cause = is_masking ? faults_cause(work->faults, "masking %d", change)
                                  : faults_cause(work->faults, "source %" PRIx64 " %s %d",
                                                 suspect->units, path->source, change);
        claim_cycles(work, cause, change, "from",
                     is_masking ? "the mask or the merged destination" : path->source);
        add(work, path, ASPECT_SOURCE, path->source, change, cause);
    }
}

static bool is_first_of_destination(const struct diagnosis *work, const struct path *path)
{
    for (const struct path *other = work->paths; other < path; other++)
        if (text_equal(other->destination, path->destination))
            return false;
    return true;
}

static void find_destination_errors(struct diagnosis *work)
{
    for (struct path *path = work->paths; path < work->paths + work->count; path++) {
        int change = lack_of(path);
        if (change == 0 || !is_first_of_destination(work, path) ||
            undoes(work, path, ASPECT_DESTINATION, path->destination, change))
            continue;
        size_t cause = faults_cause(work->faults, "destination %" PRIx64 " %s %d",
                                    work->suspect->units, path->destination, change);
        claim_cycles(work, cause, change, "to", path->destination);
        add(work, path, ASPECT_DESTINATION, path->destination, change, cause);
    }
}

static void load_paths(struct diagnosis *work)
{
    struct query *pairs = database_query(work->faults->evidence->database, "causes/pairs",
                                         VALUES(work->suspect->id, work->suspect->row->latency_id));
    while (query_next(pairs) && work->count < MOST_PATHS) {
        struct path *path = &work->paths[work->count++];
        *path = (struct path){.measured = query_real(pairs, MEASURED),
                              .shift = query_real(pairs, SHIFT),
                              .modelled = (int)query_integer(pairs, MODELLED),
                              .differs = query_integer(pairs, DIFFERS),
                              .is_so_in_generic = query_integer(pairs, IS_SO_IN_GENERIC),
                              .is_address = work->suspect->has_memory &&
                                            strchr(query_text(pairs, SOURCE), '.') != NULL};
        text_copy(path->source, sizeof path->source, query_text(pairs, SOURCE));
        text_copy(path->pair, sizeof path->pair, query_text(pairs, PAIR));
        text_copy(path->destination, sizeof path->destination, query_text(pairs, DESTINATION));
    }
    query_end(pairs);
}

static void diagnose(struct faults *faults, const struct suspect *suspect, int load)
{
    struct diagnosis work = {faults, suspect, load, .last_cause = SIZE_MAX};
    size_t known = faults->all.count;
    load_paths(&work);
    if (work.count > 0) {
        find_missing_advances(&work);
        find_misplaced_advance(&work);
        find_common_error(&work);
        find_source_errors(&work);
        find_destination_errors(&work);
    }
    if (faults->all.count > known)
        return;
    size_t cause = faults_cause(faults, "pairs %" PRIx64, suspect->units);
    faults_claim(faults, cause, suspect,
                 "cannot express how the latency of @ depends on the pair of operands");
    add(&work, NULL, ASPECT_LATENCY, "", 0, cause);
}

void latency_faults_find(struct faults *faults)
{
    int loads[WIDEST_VECTOR + 1] = {0};
    struct query *widths = database_query(faults->evidence->database, "causes/load_allowances",
                                          VALUES(faults->evidence->model_id, WIDEST_VECTOR));
    while (query_next(widths))
        loads[query_integer(widths, ALLOWANCE_VECTOR_BITS)] =
            (int)query_integer(widths, ALLOWANCE_CYCLES);
    ARRAY_EACH(suspect, &faults->suspects)
        if (suspect->figures[METRIC_LATENCY].differs)
            diagnose(faults, suspect,
                     suspect->form.vector_bits <= WIDEST_VECTOR ? loads[suspect->form.vector_bits]
                                                                : 0);
}
