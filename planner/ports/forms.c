/* The experiments that try each form among fillers, and then among blockers. */
#include "machine/machine.h"
#include "planner/ports/experiments.h"
#include "planner/x86/blockers.h"
#include "schema/query.h"
#include "support/lookup.h"

enum {
    /* Beyond this, the blockers' own noise is as large as one uop. */
    SLOWEST_FORM_CYCLES = 24,
    LONGEST_UNBROKEN_CYCLES = 8,
    X87_CHAIN_CYCLES = 6, /* its copies do not rotate */
    LEAST_MICROCODE_SLOTS = 5,
    IDIOM_TRIES = 3,
    TRIES_AT_A_TIME = 2,
    ROUNDS_FOR_GUIDES = 2,
};

/* Of "ports/forms". */
enum column {
    ID,
    NAME,
    THROUGHPUT,
    UNBROKEN,
    SLOTS,
    WANTS_REPEAT,
    LAST_TRY,
    GUIDE,
    IS_GUIDE_OPEN,
};

struct tried_form {
    struct subject subject;
    struct trial trial;
    double throughput, slots;
    unsigned last_try;
};

static struct query *list_forms(struct plan *plan, bool only_asked_for)
{
    return database_query(plan->database, "ports/forms",
                          VALUES(plan->run_id, only_asked_for, 0, INT64_MAX));
}

static void read_form(struct plan *plan, const struct query *row, struct tried_form *form)
{
    subject_init(&form->subject, &plan->target, query_text(row, NAME));
    form->throughput = query_real(row, THROUGHPUT);
    form->slots = query_real(row, SLOTS);
    form->last_try = (unsigned)query_integer(row, LAST_TRY);
    double unbroken = query_real(row, UNBROKEN);
    /* A short chain hides behind the blockers, and saves breakers that might take a port. */
    bool keeps_chain = unbroken <= LONGEST_UNBROKEN_CYCLES;
    double cycles = keeps_chain ? fmax(unbroken, form->throughput) : form->throughput;
    if (form_uses_file(&form->subject.form, FILE_X87))
        cycles = fmax(cycles, X87_CHAIN_CYCLES);
    bool may_chain =
        cycles > 1.2 || form->slots > 2 || stream_reads_destination(&form->subject.form);
    form->trial = (struct trial){.form_id = query_integer(row, ID),
                                 .part = {.subject = &form->subject,
                                          .copies = 1,
                                          .rotation = may_chain ? 4 : 2,
                                          .breaking = keeps_chain ? BREAK_PINNED : BREAK_CARRIED},
                                 .cycles = cycles};
}

static bool add_slots(struct plan *plan, const struct bench *bench, struct trial trial)
{
    trial.traits = trial.cycles > 2.2 || trial.try > 0 ? JOB_NEEDS_PRECISION : 0;
    return trial_add_blocked(plan, trial.try > 0 ? "again" : "slots", &trial, bench->filler);
}

/* Noise adds slots, so a form that reads more than one gets a second chance. */
static void add_second_slots(struct plan *plan)
{
    struct bench bench;
    bench_load(&bench, plan);
    for (struct query *forms = list_forms(plan, true); query_next(forms);) {
        struct tried_form form;
        if (lround(query_real(forms, SLOTS)) < 2 || query_integer(forms, WANTS_REPEAT))
            continue;
        read_form(plan, forms, &form);
        add_slots(plan, &bench, form.trial);
    }
    bench_free(&bench);
}

static void add_first_slots(struct plan *plan)
{
    const char *no_filler = "the trials of the fillers did not settle, so slots cannot be counted";
    struct bench bench;
    bench_load(&bench, plan);
    for (struct query *forms = list_forms(plan, false); query_next(forms);) {
        struct tried_form form;
        read_form(plan, forms, &form);
        const char *obstacle = !bench.filler ? no_filler
                               : form.trial.cycles > SLOWEST_FORM_CYCLES
                                   ? "it is so slow that blockers could not show single uops"
                                   : mix_obstacle(&form.subject);
        if (!obstacle && !add_slots(plan, &bench, form.trial))
            obstacle = plan->snippet.problem;
        database_execute(plan->database, "ports/add_form",
                         VALUES(form.trial.form_id, obstacle, bench.filler ? NULL : no_filler));
    }
    bench_free(&bench);
}

void plan_form_slots(struct plan *plan)
{
    (plan->round == 0 ? add_first_slots : add_second_slots)(plan);
}

/* A form that runs faster than a blocker has no uop confined to its ports. A 512-bit blocker may
 * hold its ports twice as long as a uop of the form does. */
static bool can_tell(const struct bench *bench, const struct planned_blocker *blocker,
                     const struct tried_form *form)
{
    double share = blockers_vector_class(&blocker->subject.form) == 512 ? 0.42 : 0.84;
    /* Microcode may use any unit, but it drowns a blocker that needs most of the front end. */
    bool crosses_units =
        (form->slots > LEAST_MICROCODE_SLOTS &&
         lround(blocker->cycles / bench->filler->cycles) > 1) ||
        (planned_blocker_is(blocker, "vector") && blocker->ports & bench->integer_ports);
    return blocker->is_chosen && blocker->ports && form->throughput >= share * blocker->cycles &&
           blockers_apply(&form->subject.form, form->slots, crosses_units, &blocker->subject.form,
                          blocker->kind);
}

/* Only the first that can tell about a set is tried. */
static bool stands_for_its_set(const struct bench *bench, const struct planned_blocker *blocker,
                               const struct tried_form *form)
{
    if (!can_tell(bench, blocker, form))
        return false;
    for (const struct planned_blocker *other = bench->blockers.items; other < blocker; other++)
        if (other->ports == blocker->ports &&
            planned_blocker_is_memory(other) == planned_blocker_is_memory(blocker) &&
            can_tell(bench, other, form))
            return false;
    return true;
}

/* Adds the blockers that `wanted` marks, or all if it is NULL. Returns whether there was any. */
static bool add_blockers(struct plan *plan, const struct bench *bench,
                         const struct tried_form *form, const char *label, const bool *wanted)
{
    struct trial trial = form->trial;
    /* Blockers take up to two thirds of the front end, and the form must fit in the rest. */
    trial.cycles = fmax(trial.cycles, 2 * form->slots * bench->filler->cycles - 1);
    bool has_added = false;
    ARRAY_EACH(blocker, &bench->blockers)
        if ((!wanted || wanted[blocker - bench->blockers.items]) &&
            stands_for_its_set(bench, blocker, form))
            has_added |= trial_add_blocked(plan, label, &trial, blocker);
    return has_added;
}

static bool is_widest(const struct bench *bench, const struct planned_blocker *blocker,
                      const struct tried_form *form)
{
    ARRAY_EACH(other, &bench->blockers)
        if (other->ports != blocker->ports && !(blocker->ports & ~other->ports) &&
            can_tell(bench, other, form))
            return false;
    return true;
}

/* If the form's uops are where its guide's are, only these blockers can show otherwise: those of
 * the same sets, of sets within them, and of memory. A set without a blocker needs those around it,
 * and a slot that the guide leaves without a port needs the widest.
 */
static void choose_guided(struct plan *plan, const struct bench *bench,
                          const struct tried_form *form, int64_t guide_id, bool *wanted)
{
    enum {
        SET,
        SET_UOPS,
        FORM_SLOTS
    };
    int64_t uops = 0;
    int64_t slots = 0;
    struct query *sets = database_query(plan->database, "ports/guide", VALUES(guide_id));
    while (query_next(sets)) {
        uops += query_integer(sets, SET_UOPS);
        slots = query_integer(sets, FORM_SLOTS);
        uint64_t ports = query_integer(sets, SET_UOPS)
                             ? port_table_find_set(&bench->ports, query_text(sets, SET))
                             : 0;
        bool has_blocker = false;
        ARRAY_EACH(blocker, &bench->blockers)
            has_blocker |= blocker->ports == ports && can_tell(bench, blocker, form);
        ARRAY_EACH(blocker, &bench->blockers)
            wanted[blocker - bench->blockers.items] |=
                ports && (has_blocker ? !(blocker->ports & ~ports) : !(ports & ~blocker->ports));
    }
    ARRAY_EACH(blocker, &bench->blockers)
        wanted[blocker - bench->blockers.items] |=
            (slots > 0 && planned_blocker_is_memory(blocker)) ||
            (uops < slots && is_widest(bench, blocker, form));
}

static void add_repeats(struct plan *plan, const struct bench *bench, struct tried_form *form)
{
    for (unsigned i = 1; i <= TRIES_AT_A_TIME; i++) {
        form->trial.try = form->last_try + i;
        add_slots(plan, bench, form->trial);
        if (!(form->slots >= MOST_SLOTS_WITH_PORTS))
            add_blockers(plan, bench, form, "again", NULL);
    }
}

static void add_first_try(struct plan *plan, const struct bench *bench, struct tried_form *form,
                          int64_t guide_id)
{
    bool *wanted = memory_allocate(bench->blockers.count, sizeof *wanted);
    if (guide_id)
        choose_guided(plan, bench, form, guide_id, wanted);
    /* A form that no blocker can tell anything of has only its slots to repeat. */
    if (!add_blockers(plan, bench, form, "guided", wanted) &&
        !add_blockers(plan, bench, form, "blocked", NULL))
        add_repeats(plan, bench, form);
    free(wanted);
}

/* The guide is the first form with the same operation, kinds of register and slots. */
static int64_t find_guide(struct plan *plan, struct lookup *guides, const struct tried_form *form)
{
    struct buffer key = {0};
    blockers_append_likeness(&key, &form->subject.form);
    buffer_printf(&key, " %.0f", form->slots);
    const uint32_t *known = lookup_find(guides, buffer_bytes(&key));
    int64_t guide_id = known ? *known : 0;
    if (known)
        database_execute(plan->database, "ports/set_guide", VALUES(form->trial.form_id, guide_id));
    else
        lookup_add(guides, buffer_bytes(&key), (uint32_t)form->trial.form_id);
    buffer_free(&key);
    return guide_id;
}

void plan_form_ports(struct plan *plan)
{
    struct bench bench;
    struct lookup guides = {0};
    bench_load(&bench, plan);
    for (struct query *forms = list_forms(plan, true); bench.filler && query_next(forms);) {
        bool wants_repeat = query_integer(forms, WANTS_REPEAT);
        if (!wants_repeat && query_integer(forms, IS_GUIDE_OPEN) && plan->round < ROUNDS_FOR_GUIDES)
            continue;
        struct tried_form form;
        read_form(plan, forms, &form);
        if (wants_repeat)
            add_repeats(plan, &bench, &form);
        else if (plan->round > 0 || !find_guide(plan, &guides, &form))
            add_first_try(plan, &bench, &form, query_integer(forms, GUIDE));
    }
    lookup_free(&guides);
    bench_free(&bench);
}

static bool find_form(struct plan *plan, int64_t form_id, struct tried_form *form)
{
    struct query *row = database_query(plan->database, "ports/forms",
                                       VALUES(plan->run_id, false, form_id, form_id));
    if (!query_next(row))
        return false;
    read_form(plan, row, form);
    query_end(row);
    return true;
}

void plan_form_repeats(struct plan *plan, const struct bench *bench, int64_t form_id)
{
    struct tried_form form;
    if (find_form(plan, form_id, &form) && form.last_try == 0)
        add_repeats(plan, bench, &form);
}

/* An idiom has either the ports of its form or none, so the form is its guide. */
static void add_idiom(struct plan *plan, const struct bench *bench, struct tried_form *form)
{
    bool *wanted = memory_allocate(bench->blockers.count, sizeof *wanted);
    choose_guided(plan, bench, form, form->trial.form_id, wanted);
    form->trial.part.repeats_register = true;
    for (form->trial.try = 1; form->trial.try <= IDIOM_TRIES; form->trial.try++) {
        add_slots(plan, bench, form->trial);
        add_blockers(plan, bench, form, "again", wanted);
    }
    free(wanted);
}

void plan_idioms(struct plan *plan)
{
    struct bench bench;
    bench_load(&bench, plan);
    database_execute(plan->database, "ports/add_idioms", VALUES(plan->run_id));
    struct query *idioms = database_query(plan->database, "ports/idioms", VALUES(plan->run_id));
    while (query_next(idioms)) {
        struct tried_form form;
        if (find_form(plan, query_integer(idioms, 0), &form))
            add_idiom(plan, &bench, &form);
    }
    bench_free(&bench);
}
