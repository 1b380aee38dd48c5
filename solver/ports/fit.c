#include "solver/ports/fit.h"

#include "machine/bound.h"
#include "support/memory.h"

#include <assert.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_TERMS = 32,
    MOST_STEPS = 20000,
    MOST_HOLDS = 24, /* cycles for which a divider may keep its port */
};

/* Costs are squared errors, in uops. */
static const double clear_margin = 0.06;
static const double tie_cost = 0.08;
static const double oddity_cost = 0.15;

static double tolerated_cost(const struct form_evidence *evidence)
{
    return 0.9 + 0.2 * MIN(evidence->slots, 4);
}

/* One kind of uop that the form may have. */
struct term {
    const struct blocker *blocker; /* NULL for ports that no blocker fills alone */
    size_t set;
    bool is_half; /* a narrow uop among 512-bit blockers that hold their ports twice */
    bool is_bare; /* the uop without what else its blocker disturbs */
    double signature[FIT_MAX_READINGS];
};

struct answer {
    struct port_usage usage;
    double cost;
};

struct search {
    const struct port_model *model;
    const struct form_evidence *evidence;
    struct term terms[MAX_TERMS];
    size_t term_count;
    unsigned counts[MAX_TERMS];
    unsigned steps;
    struct answer best, second; /* the second has other ports */
};

double fit_floor(const struct port_model *model, size_t blocker, double copies, double slots)
{
    return fmax(0,
                (copies + slots) * model->slot_cycles / model->blockers[blocker].cycles - copies);
}

static bool is_within(const struct port_model *model, size_t set, size_t blocker)
{
    return !(model->sets[set].ports & ~blocker_ports(model, blocker));
}

/* Blockers that fill the front end read any uop as one, which the floor accounts for. */
static double signature_of(const struct port_model *model, size_t subject,
                           const struct reading *reading)
{
    /* Among its own kind a blocker adds exactly one. Loads can read more, by chance conflicts. */
    bool is_own =
        subject == reading->blocker || (blocker_is_memory(&model->blockers[subject]) &&
                                        blocker_is_memory(&model->blockers[reading->blocker]));
    double measured = is_own ? NAN : model->signature[subject][reading->blocker];
    double floor = reading->copies > 0 ? fit_floor(model, reading->blocker, reading->copies, 1) : 0;
    bool is_ideal = is_within(model, model->blockers[subject].sets[0], reading->blocker);

    return !isnan(measured) && (floor < 0.3 || measured > floor + 0.3) ? fmax(measured, 0)
                                                                       : is_ideal;
}

/* The cycles for which one such uop keeps a port. */
static double hold_of(const struct port_model *model, const struct term *term)
{
    return term->blocker && !term->is_half
               ? blocker_hold(model, (size_t)(term->blocker - model->blockers))
               : 1;
}

static void add_variants(struct search *search, struct term term)
{
    const struct form_evidence *evidence = search->evidence;
    struct term half = {term.blocker, term.set, .is_half = true};
    struct term bare = {term.blocker, term.set, .is_bare = true};
    double disturbance = 0;
    for (size_t i = 0; i < evidence->reading_count; i++) {
        half.signature[i] = term.signature[i] / 2;
        bare.signature[i] = is_within(search->model, term.set, evidence->readings[i].blocker);
        disturbance = fmax(disturbance, bare.signature[i] * (term.signature[i] - 1));
    }
    search->terms[search->term_count++] = term;
    if (term.blocker->vector_bits == 512 && term.blocker->kind == KIND_VECTOR &&
        hold_of(search->model, &term) > 1)
        search->terms[search->term_count++] = half;
    else if (disturbance > 0.7)
        search->terms[search->term_count++] = bare;
}

/* Blockers that fill the same ports can still read differently, say because their results come
 * after different delays and collide. Each is a term, though only one of them was tried. */
static void list_blocker_terms(struct search *search)
{
    const struct port_model *model = search->model;
    const struct form_evidence *evidence = search->evidence;
    for (size_t i = 0; i < model->blocker_count && search->term_count + 1 < MAX_TERMS; i++) {
        const struct blocker *blocker = &model->blockers[i];
        struct term term = {blocker, blocker->sets[0]};
        bool was_tried = false;
        for (size_t j = 0; blocker->set_count > 0 && j < evidence->reading_count; j++) {
            const struct blocker *tried = &model->blockers[evidence->readings[j].blocker];
            was_tried |=
                tried == blocker ||
                (blocker->leader == i && tried->kind == blocker->kind &&
                 tried->vector_bits == blocker->vector_bits && tried->sets[0] == blocker->sets[0]);
            term.signature[j] = signature_of(model, i, &evidence->readings[j]);
        }
        if (was_tried)
            add_variants(search, term);
    }
}

/* A uop that two overlapping sets both hold must be on the ports that they share. */
static void list_overlap_terms(struct search *search)
{
    const struct port_model *model = search->model;
    const struct form_evidence *evidence = search->evidence;
    for (size_t set = 0; set < model->set_count && search->term_count < MAX_TERMS; set++) {
        struct term term = {.set = set};
        uint64_t shared = UINT64_MAX;
        bool was_tried = false;
        for (size_t j = 0; j < evidence->reading_count; j++) {
            uint64_t ports = blocker_ports(model, evidence->readings[j].blocker);
            term.signature[j] = is_within(model, set, evidence->readings[j].blocker);
            shared &= term.signature[j] > 0 ? ports : UINT64_MAX;
            was_tried |= ports == model->sets[set].ports;
        }
        if (!was_tried && shared == model->sets[set].ports)
            search->terms[search->term_count++] = term;
    }
}

static bool takes_slot(const struct term *term)
{
    return !term->blocker || !blocker_is_memory(term->blocker);
}

static bool add_uops(struct port_usage *usage, const struct port_model *model,
                     struct set_usage more)
{
    size_t at = 0;
    while (at < usage->set_count &&
           strcmp(model->sets[usage->sets[at].set].name, model->sets[more.set].name) < 0)
        at++;
    if (at < usage->set_count && usage->sets[at].set == more.set) {
        usage->sets[at].uops += more.uops;
        usage->sets[at].cycles += more.cycles;
        return true;
    }
    if (usage->set_count == FIT_MAX_SETS)
        return false;
    memmove(&usage->sets[at + 1], &usage->sets[at], (usage->set_count++ - at) * sizeof more);
    usage->sets[at] = more;
    return true;
}

/* With `holds`, a uop keeps its port for as long as its blocker does, and otherwise for a cycle. */
static bool describe(const struct search *search, bool holds, struct port_usage *usage)
{
    const struct port_model *model = search->model;
    *usage = (struct port_usage){0};
    for (size_t i = 0; i < search->term_count; i++) {
        const struct term *term = &search->terms[i];
        const struct blocker *blocker = term->blocker;
        unsigned count = search->counts[i];
        if (count == 0)
            continue;
        unsigned uops = takes_slot(term) ? MIN(count, search->evidence->slots) : count;

        struct set_usage first = {term->set, uops, count * (holds ? hold_of(model, term) : 1),
                                  blocker};
        if (!add_uops(usage, model, first) ||
            (blocker && blocker->set_count > 1 &&
             !add_uops(usage, model, (struct set_usage){blocker->sets[1], uops, uops, blocker})))
            return false;
    }
    struct port_demand demands[FIT_MAX_SETS];
    for (size_t i = 0; i < usage->set_count; i++)
        demands[i] =
            (struct port_demand){model->sets[usage->sets[i].set].ports, usage->sets[i].cycles};
    usage->cycles = bound_cycles(demands, usage->set_count, &usage->busiest);
    return true;
}

static bool has_same_ports(const struct port_usage *left, const struct port_usage *right)
{
    bool is_same = left->set_count == right->set_count;
    for (size_t i = 0; is_same && i < left->set_count; i++)
        is_same =
            left->sets[i].set == right->sets[i].set && left->sets[i].uops == right->sets[i].uops;
    return is_same;
}

/* A uop can delay a blocker in more ways than by taking its port, and can hardly speed one up. So
 * a reading above the prediction counts for less than one below it. */
static double misfit(const struct reading *reading, double predicted)
{
    double error = reading->value - fmax(predicted, reading->floor);
    double noise = 0.008 * reading->copies + 0.1 * predicted;
    return (error < 0 ? error * error : 0.5 * error * fmin(error, 1)) / (1 + noise * noise);
}

static bool follows_guide(const struct search *search)
{
    unsigned uops[MODEL_MAX_SETS] = {0};
    for (size_t i = 0; i < search->term_count; i++)
        if (takes_slot(&search->terms[i]))
            uops[search->terms[i].set] += MIN(search->counts[i], search->evidence->slots);
    for (size_t set = 0; set < search->model->set_count; set++)
        if (uops[set] != search->evidence->guide->uops[set])
            return false;
    return true;
}

/* Rarer kinds of answer must fit better to win. The smallest of these costs decides only where the
 * readings cannot: on a core whose widest set is as wide as its front end, a uop on that set reads
 * just like one that needs no port. */
static double cost_of_oddities(const struct search *search, const double *predicted, unsigned uops)
{
    const struct form_evidence *evidence = search->evidence;
    double cost = uops > evidence->slots ? oddity_cost : 0;
    bool uses[KIND_COUNT] = {0};
    uint64_t used_ports = 0;
    for (size_t i = 0; i < search->term_count; i++) {
        const struct term *term = &search->terms[i];
        used_ports |= search->counts[i] > 0 ? search->model->sets[term->set].ports : 0;
        if (search->counts[i] > 0 && term->blocker)
            uses[term->blocker->kind] = true;
        if (search->counts[i] > 0)
            cost += !term->blocker                   ? 2 * oddity_cost
                    : term->is_half || term->is_bare ? 1.6 * tie_cost * search->counts[i]
                                                     : 0;
    }
    for (size_t i = 0; i < evidence->reading_count; i++) {
        const struct reading *reading = &evidence->readings[i];
        const struct blocker *blocker = &search->model->blockers[reading->blocker];
        /* Nothing else may explain an access to memory, and something must explain a vector uop. */
        bool is_missing =
            blocker_is_memory(blocker)
                ? !uses[blocker->kind]
                : blocker->kind == KIND_VECTOR &&
                      !(used_ports &
                        port_table_unit_of(&search->model->table,
                                           blocker_ports(search->model, reading->blocker)));
        if (is_missing &&
            reading->value - (blocker_is_memory(blocker) ? 0 : fmax(reading->floor, predicted[i])) >
                0.5)
            return INFINITY;
    }
    unsigned likely = evidence->computes ? MAX(evidence->slots - uses[KIND_STORE], 1) : 0;
    return cost + (MIN(uops, evidence->slots) != likely ? tie_cost : 0);
}

static void consider(struct search *search, const double *predicted, unsigned uops)
{
    const struct form_evidence *evidence = search->evidence;
    struct answer answer = {.cost = 0};
    for (size_t i = 0; i < evidence->reading_count; i++)
        answer.cost += misfit(&evidence->readings[i], predicted[i]);
    if (answer.cost >= search->second.cost)
        return;
    double allowed = 1.06 * evidence->throughput + 0.01;
    if (!describe(search, true, &answer.usage) ||
        (answer.usage.cycles > allowed &&
         (!describe(search, false, &answer.usage) || answer.usage.cycles > allowed)))
        return;
    /* Between equals, ports that explain the throughput win, and then those that fill the slots. */
    double explained = fmax(answer.usage.cycles, evidence->slots * search->model->slot_cycles);
    answer.cost += oddity_cost * fmin(1, 3 * fmax(0, 0.9 - explained / evidence->throughput));
    answer.cost += cost_of_oddities(search, predicted, uops);
    answer.usage.follows_guide = evidence->guide->exists && follows_guide(search);
    answer.cost += evidence->guide->exists && !answer.usage.follows_guide ? oddity_cost : 0;
    if (answer.cost < search->best.cost) {
        if (!has_same_ports(&answer.usage, &search->best.usage))
            search->second = search->best;
        search->best = answer;
    } else if (answer.cost < search->second.cost &&
               !has_same_ports(&answer.usage, &search->best.usage)) {
        search->second = answer;
    }
}

/* Loads and stores share the slot of another uop, and each other uop needs its own. A form with one
 * kind of uop may still read higher: a divider's result takes its port a second time. */
static void explore(struct search *search, size_t index, const double *so_far, unsigned uops)
{
    const struct form_evidence *evidence = search->evidence;
    if (index == search->term_count) {
        search->steps++;
        consider(search, so_far, uops);
        return;
    }
    const struct term *term = &search->terms[index];
    unsigned most = !takes_slot(term) ? evidence->accesses
                    : uops == 0       ? MAX(MOST_HOLDS, evidence->slots)
                                      : evidence->slots - MIN(uops, evidence->slots);
    double predicted[FIT_MAX_READINGS] = {0};
    for (unsigned count = 0; count <= most && search->steps < MOST_STEPS; count++) {
        double overshoot = 0;
        for (size_t i = 0; i < evidence->reading_count; i++) {
            predicted[i] = so_far[i] + count * term->signature[i];
            if (predicted[i] > evidence->readings[i].value)
                overshoot += misfit(&evidence->readings[i], predicted[i]);
        }
        if (count > 0 && overshoot >= fmin(search->best.cost + clear_margin,
                                           tolerated_cost(evidence) + clear_margin))
            break;
        search->counts[index] = count;
        explore(search, index + 1, predicted, uops + (takes_slot(term) ? count : 0));
    }
    search->counts[index] = 0;
}

struct port_usage fit_usage(const struct port_model *model, const struct form_evidence *evidence)
{
    assert(evidence->reading_count <= FIT_MAX_READINGS && evidence->slots > 0);
    struct search search = {
        .model = model, .evidence = evidence, .best.cost = INFINITY, .second.cost = INFINITY};
    list_blocker_terms(&search);
    list_overlap_terms(&search);
    explore(&search, 0, (const double[FIT_MAX_READINGS]){0}, 0);
    struct port_usage usage = search.best.usage;
    double lead = search.second.cost - search.best.cost;
    /* Among so many uops some answer always comes close. Repeats must bear out the best. */
    bool is_microcode = evidence->slots >= port_model_width(model);
    if (search.steps >= MOST_STEPS)
        usage.problem = "it has too many uops for the readings to tell apart";
    else if (search.best.cost > tolerated_cost(evidence))
        usage.problem = "no whole numbers of uops on the known port sets explain its readings";
    else if (lead < clear_margin && !is_microcode)
        usage.problem = "two different answers explain its readings equally well";
    usage.is_doubtful =
        usage.problem || search.best.cost > 2 * oddity_cost + 0.05 * evidence->slots ||
        (usage.set_count == 0 && evidence->throughput > 1.3 * evidence->slots * model->slot_cycles);
    return usage;
}

bool fit_explains(const struct port_model *model, const struct port_usage *usage, double slots,
                  double throughput)
{
    return fmax(usage->cycles, slots * model->slot_cycles) >= 0.88 * throughput - 0.01;
}
