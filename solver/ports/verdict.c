#include "solver/ports/verdict.h"

#include "machine/machine.h"
#include "solver/ports/filler.h"
#include "support/statistics.h"
#include "support/text.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Beyond this the time is more likely that of waiting for the core to drain. */
    MOST_SLOTS_AS_A_BOUND = 96,
    MOST_UOPS_IN_ONE_READING = 6,
};

/* Uops that must dispatch together can leave slots empty, so a part of a slot is no uop. */
static double whole_slots(double slots)
{
    return floor(slots + SLOT_TOLERANCE);
}

/* Microcode takes the front end for whole cycles. Fillers can slip into the last of them, so where
 * the throughput is within a cycle of their reading it is the steadier count. */
static double slots_of_whole_cycles(const struct port_model *model, double slots, double throughput)
{
    double width = port_model_width(model);
    double cycles = slots / width - SLOT_TOLERANCE;
    return width * (fabs(round(throughput) - slots / width) < 1 ? round(throughput) : ceil(cycles));
}

static void spell_usage(const struct port_model *model, struct port_verdict *verdict)
{
    char *end = verdict->ports;
    for (size_t i = 0; i < verdict->usage.set_count; i++) {
        const struct set_usage *used = &verdict->usage.sets[i];
        end += snprintf(end, PORT_SET_NAME_SIZE + 4, "%s%u*%s", i > 0 ? "+" : "", used->uops,
                        model->sets[used->set].name);
    }
}

static void fit_ports(const struct port_model *model, const struct form_trials *trials,
                      const struct form_try *try, struct port_verdict *verdict)
{
    struct form_evidence evidence = {.guide = &trials->guide,
                                     .throughput = trials->throughput,
                                     .slots = (unsigned)fmax(1, whole_slots(verdict->slots)),
                                     .accesses = trials->accesses,
                                     .computes = trials->computes,
                                     .reading_count = try->reading_count};
    for (size_t i = 0; i < try->reading_count; i++) {
        struct reading *reading = memcpy(&evidence.readings[i], &try->readings[i], sizeof *reading);
        if (reading->copies > 0)
            reading->floor = fit_floor(model, reading->blocker, reading->copies,
                                       round(verdict->slots) + reading->helpers);
    }
    verdict->usage = fit_usage(model, &evidence);
    verdict->reason = verdict->usage.problem;
    verdict->has_ports = !verdict->reason;
    if (verdict->has_ports)
        spell_usage(model, verdict);
}

static void bound_microcode(const struct port_model *model, const struct form_trials *trials,
                            struct port_verdict *verdict)
{
    unsigned on_ports = 0;
    for (size_t i = 0; verdict->has_ports && i < verdict->usage.set_count; i++)
        on_ports += verdict->usage.sets[i].uops;
    if (verdict->uops < port_model_width(model) || verdict->uops <= on_ports + 2)
        return;
    if (on_ports > 0) {
        verdict->uops = on_ports;
        verdict->uops_bound = "at least";
        verdict->reason = "microcode: uops is a lower bound, those that were found on ports";
    } else if (verdict->slots <= MOST_SLOTS_AS_A_BOUND) {
        verdict->uops = slots_of_whole_cycles(model, verdict->slots, trials->throughput);
        verdict->uops_bound = "at most";
        verdict->reason = "microcode, which hides its ports: uops is an upper bound, the slots "
                          "of the cycles for which it holds the front end";
    } else {
        verdict->uops = NAN;
        verdict->reason =
            "it holds up other instructions for so long that its uops and ports do not show";
    }
    verdict->has_ports = on_ports > 0;
}

static struct port_verdict without_ports(const struct port_model *model,
                                         const struct form_trials *trials, double slots,
                                         const char *reason)
{
    struct port_verdict verdict = {.slots = slots, .uops = whole_slots(slots), .reason = reason};
    if (!trials->has_counted_slots)
        bound_microcode(model, trials, &verdict);
    return verdict;
}

static struct port_verdict conclude_from(const struct port_model *model,
                                         const struct form_trials *trials,
                                         const struct form_try *try, double slots)
{
    if (slots >= MOST_SLOTS_WITH_PORTS)
        return without_ports(model, trials, slots,
                             "its microcode holds up the blockers, which hides its ports");
    struct port_verdict verdict = {.slots = slots, .uops = whole_slots(slots)};
    fit_ports(model, trials, try, &verdict);
    if (!trials->has_counted_slots)
        bound_microcode(model, trials, &verdict);
    /* However noisy the fillers are, a uop on a port has taken a slot. */
    if (verdict.uops < 1 && verdict.has_ports && verdict.usage.set_count > 0) {
        verdict.uops = 1;
    } else if (verdict.uops < 1) {
        verdict.uops = NAN;
        verdict.reason = "it adds less than one dispatch slot, so the core must fuse or drop it";
    }
    return verdict;
}

static double median_of(double *values, size_t count)
{
    statistics_quantile(values, count, 0);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static double pool_slots(const struct form_trials *trials)
{
    double slots[MOST_TRIES];
    size_t count = 0;
    for (size_t i = 0; i < trials->count; i++)
        if (!isnan(trials->tries[i].slots))
            slots[count++] = trials->tries[i].slots;
    return count > 0 ? median_of(slots, count) : NAN;
}

static const struct reading *find_reading(const struct form_try *try, size_t blocker)
{
    for (size_t i = 0; i < try->reading_count; i++)
        if (try->readings[i].blocker == blocker)
            return &try->readings[i];
    return NULL;
}

static int by_value(const void *left, const void *right)
{
    double values[] = {((const struct reading *)left)->value,
                       ((const struct reading *)right)->value};
    return (values[0] > values[1]) - (values[0] < values[1]);
}

/* Each blocker's middle reading. A scheduler can fall into a rhythm that wastes a port in rounds of
 * one length, which only adds, so of two middle ones it is the lower. */
static struct form_try pool_readings(const struct port_model *model,
                                     const struct form_trials *trials)
{
    struct form_try pooled = {0};
    for (size_t blocker = 0; blocker < model->blocker_count; blocker++) {
        struct reading readings[MOST_TRIES];
        size_t count = 0;
        for (size_t i = 0; i < trials->count; i++)
            if (find_reading(&trials->tries[i], blocker))
                readings[count++] = *find_reading(&trials->tries[i], blocker);
        qsort(readings, count, sizeof *readings, by_value);
        if (count > 0 && pooled.reading_count < FIT_MAX_READINGS)
            pooled.readings[pooled.reading_count++] = readings[(count - 1) / 2];
    }
    return pooled;
}

static bool is_same_figure(double left, double right)
{
    return left == right || (isnan(left) && isnan(right));
}

static bool say_the_same(const struct port_verdict *left, const struct port_verdict *right)
{
    return is_same_figure(left->uops, right->uops) && left->has_ports == right->has_ports &&
           (!left->has_ports || text_equal(left->ports, right->ports));
}

static bool is_clear(const struct form_trials *trials, const struct port_verdict *first)
{
    const double least_margin = SLOT_TOLERANCE / 3;
    double part = first->slots + SLOT_TOLERANCE - first->uops;
    if (trials->tries[0].is_unsettled)
        return false;
    if (isnan(first->uops) && first->slots > MOST_SLOTS_AS_A_BOUND)
        return true;
    bool are_slots_clear = first->uops_bound || ((part > least_margin || first->uops == 1) &&
                                                 part < 1 - 2 * least_margin);
    /* What makes a form odd makes its guide odd too, and that one was repeated. But among many
     * uops, one reading can be off by a whole one. */
    if (trials->was_guided)
        return first->has_ports && first->usage.follows_guide && are_slots_clear &&
               (first->uops_bound || first->uops <= MOST_UOPS_IN_ONE_READING);
    return !first->uops_bound && !first->usage.is_doubtful && are_slots_clear;
}

/* Each try that had all the blockers has a vote, unless it did not settle or fits no ports. The
 * pooled answer needs two votes and none against, or three and one against. */
static struct port_verdict conclude_from_repeats(const struct port_model *model,
                                                 const struct form_trials *trials, double slots)
{
    struct form_try pooled = pool_readings(model, trials);
    struct port_verdict verdict = conclude_from(model, trials, &pooled, slots);
    unsigned in_favour = 0;
    unsigned against = 0;
    unsigned votes = 0;
    unsigned same_slots = 0;
    for (size_t i = trials->was_guided || !trials->was_blocked ? 1 : 0; i < trials->count; i++) {
        const struct form_try *try = &trials->tries[i];
        if (try->is_unsettled || isnan(try->slots))
            continue;
        struct port_verdict alone = conclude_from(model, trials, try, try->slots);
        votes++;
        same_slots += whole_slots(try->slots) == whole_slots(slots);
        in_favour += say_the_same(&alone, &verdict);
        against += !say_the_same(&alone, &verdict) && (alone.has_ports || !verdict.has_ports);
    }
    if (against <= 1 && in_favour >= 2 + against)
        return verdict;
    /* Microcode makes single readings too rough for a vote, but not the middle one of all. */
    if (trials->count == MOST_TRIES && verdict.uops_bound && votes > MOST_TRIES / 2)
        return verdict;
    if (trials->count == MOST_TRIES && against > 1 && same_slots == votes)
        return without_ports(
            model, trials, slots,
            "its readings change with the number of blockers, so no ports explain them");
    verdict.misgiving = against > 0 ? "its experiments gave other answers when repeated"
                                    : "too few of its experiments settled on an answer";
    verdict.next_step = trials->count < MOST_TRIES ? "repeat" : NULL;
    return verdict;
}

/* A set that is missing would make its forms look like those of a wider one, and slower. */
static const char *distrust_instruments(const struct port_model *model,
                                        const struct form_trials *trials,
                                        const struct port_verdict *verdict)
{
    if (!model->blockers[model->filler].is_usable)
        return "no filler passed its trial on this core, so slots cannot be counted";
    bool is_explained = fit_explains(model, &verdict->usage, verdict->slots, trials->throughput);
    for (size_t i = 0; verdict->has_ports && !is_explained && i < model->blocker_count; i++)
        if (model->blockers[i].is_lost)
            return "a blocker's trials did not settle, and its ports may be what limits this form";
    return NULL;
}

struct port_verdict port_verdict_reach(const struct port_model *model,
                                       const struct form_trials *trials)
{
    assert(trials->count >= 1 && trials->count <= MOST_TRIES);
    double slots = pool_slots(trials);
    struct port_verdict verdict = {.slots = slots, .uops = NAN};
    if (isnan(slots)) {
        verdict.misgiving = verdict.reason = "its dispatch slots did not settle";
        verdict.next_step = trials->count < MOST_TRIES ? "repeat" : NULL;
        return verdict;
    }
    if (!trials->was_blocked && trials->count == 1 && slots < MOST_SLOTS_WITH_PORTS) {
        verdict.misgiving = "its experiments have not all run yet";
        verdict.next_step = "block";
        return verdict;
    }
    if (trials->count > 1) {
        verdict = conclude_from_repeats(model, trials, slots);
    } else {
        verdict = conclude_from(model, trials, &trials->tries[0], slots);
        verdict.next_step = is_clear(trials, &verdict) ? NULL : "repeat";
        verdict.misgiving = verdict.next_step ? "its first experiments were not clear" : NULL;
    }
    const char *distrust = distrust_instruments(model, trials, &verdict);
    verdict.misgiving = distrust ? distrust : verdict.misgiving;
    return verdict;
}
