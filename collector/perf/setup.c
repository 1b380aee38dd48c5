#include "collector/perf/setup.h"

#include "collector/perf/diagnosis.h"
#include "collector/perf/lbr.h"
#include "collector/perf/reader.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum {
    CHECK_TRIES = 32,
    CHECK_CYCLES = 40000,
    TABLE_CYCLES = 0, /* positions in a table */
    TABLE_INSTRUCTIONS = 1,
    TABLE_OTHERS = 2,
};

static bool parse_table_event(const struct counter_setup *setup, size_t position,
                              struct event *event, struct error *error)
{
    const char *name = setup->table.events.items[position].name;
    return event_parse(event, name, EVENT_FROM_TABLE, &setup->target, error) ||
           error_set(error, "event `%s` of the table [%s]: %s", name, setup->table.name,
                     error->message);
}

static void equate(struct counter_setup *setup, size_t position, uint32_t generic)
{
    struct event event;
    struct error ignored; /* it is reported when the event is wanted */
    if (parse_table_event(setup, position, &event, &ignored))
        event_target_equate(&setup->target, &event,
                            (struct generic_id){PERF_TYPE_HARDWARE, generic});
}

bool counter_setup_open(struct counter_setup *setup, int cpu, const char *uarch,
                        const char *signature, const char *table_path, struct error *error)
{
    *setup = (struct counter_setup){0};
    event_target_init(&setup->target, cpu, text_equal(uarch, "generic") ? signature : uarch);
    struct config tables = {0};
    bool ok = counter_tables_load(&tables, table_path, error) &&
              counter_table_read(&setup->table, &tables,
                                 counter_tables_find(&tables, uarch, signature), error);
    config_free(&tables);
    if (ok) {
        equate(setup, TABLE_CYCLES, PERF_COUNT_HW_CPU_CYCLES);
        equate(setup, TABLE_INSTRUCTIONS, PERF_COUNT_HW_INSTRUCTIONS);
    }
    return ok;
}

void counter_setup_close(struct counter_setup *setup)
{
    counter_table_free(&setup->table);
}

bool counter_setup_try(const struct event *event, struct error *error)
{
    int failure = counter_group_try(&event->counter, COUNTER_BIT(0));
    return !failure || diagnose_event(event, failure, error);
}

/* Wide enough for a busy sibling thread, and too narrow for a counter of something else. */
static bool times_known_loop(const struct sample *sample)
{
    return sample->rejection == SAMPLE_ACCEPTED && sample->cycles > 0.95 && sample->cycles < 1.75;
}

/* Gives the first sample that is right, or else the last. */
static bool count_known_loop(const struct counter_setup *setup, struct counter_plan *plan,
                             struct sample *sample, struct error *error)
{
    const struct counted_loop *loop = &setup->known_loop;
    const uint64_t iterations = CHECK_CYCLES / loop->bodies;
    const struct pace pace = {iterations / 8, iterations / 8 + iterations};
    struct counter_reader reader;
    if (!counter_plan_pack(plan, error))
        return false;
    int failure = counter_reader_open(&reader, &plan->request, true);
    if (failure)
        return diagnose_counters(failure, error);
    for (int tries = 0; tries == 0 || (tries < CHECK_TRIES && !times_known_loop(sample)); tries++) {
        *sample = (struct sample){.cycles = NAN};
        counter_reader_sample(&reader, loop, &pace, sample);
    }
    counter_reader_close(&reader);
    if (sample->rejection == REJECTED_UNSCHEDULED || sample->rejection == REJECTED_MULTIPLEXED)
        return diagnose_counters(EBUSY, error);
    return times_known_loop(sample) ||
           error_set(error,
                     "the counters miscount a known loop, as some hypervisors' do: %.0f "
                     "instructions for %.0f, and %.0f cycles for %u; use bare metal",
                     sample->counts[plan->events[TABLE_INSTRUCTIONS].counter],
                     (double)(loop->instructions * iterations),
                     sample->counts[plan->events[TABLE_CYCLES].counter], sample->counted_bodies);
}

bool counter_setup_check(const struct counter_setup *setup, struct counter_plan *plan,
                         struct error *error)
{
    for (size_t i = 0; i < TABLE_OTHERS; i++) {
        struct event event;
        if (!parse_table_event(setup, i, &event, error) || !counter_setup_try(&event, error) ||
            !counter_plan_add(plan, &event, &setup->table.events.items[i].use, error))
            return false;
    }
    struct sample sample = {0};
    return count_known_loop(setup, plan, &sample, error);
}

/* A hypervisor that filters an event lets it open, and then it reads 0 for ever. */
static bool role_counts(const struct counter_setup *setup, struct counter_plan *plan,
                        enum event_role role)
{
    const struct counted_loop *loop = &setup->known_loop;
    struct sample sample = {0};
    struct error ignored;
    if (!count_known_loop(setup, plan, &sample, &ignored))
        return false;
    double total = 0;
    for (size_t i = 0; counter_set_next(counter_plan_select(plan, role), &i); i++)
        total += sample.counts[i];
    double least_per_iteration = role == ROLE_UOPS ? loop->bodies / 2.0 : 0.5;
    return total >= least_per_iteration * sample.counted_bodies / loop->bodies;
}

/* All of a role's events or none, since a missing port would pass for an idle one. */
static bool add_resources(const struct counter_setup *setup, enum event_role role,
                          struct counter_plan *plan, struct buffer *omissions, struct error *error)
{
    struct counter_plan larger = *plan;
    for (size_t i = TABLE_OTHERS; i < setup->table.events.count; i++) {
        const struct event_use *use = &setup->table.events.items[i].use;
        struct event event;
        if (use->role == role && (!parse_table_event(setup, i, &event, error) ||
                                  !counter_plan_add(&larger, &event, use, error)))
            return false;
    }
    if (larger.count == plan->count)
        return true;
    if (role_counts(setup, &larger, role))
        *plan = larger;
    else
        buffer_printf(omissions, "; its %s events do not count here", event_role_name(role));
    return true;
}

bool counter_setup_add_table(const struct counter_setup *setup, struct counter_plan *plan,
                             struct buffer *omissions, struct error *error)
{
    if (!add_resources(setup, ROLE_UOPS, plan, omissions, error) ||
        !add_resources(setup, ROLE_PORT, plan, omissions, error))
        return false;
    for (size_t i = TABLE_OTHERS; i < setup->table.events.count; i++) {
        const struct event_use *use = &setup->table.events.items[i].use;
        struct event event;
        struct error ignored;
        if (use->role != ROLE_VALIDATION)
            continue;
        if (!parse_table_event(setup, i, &event, error) ||
            (counter_setup_try(&event, &ignored) && !counter_plan_add(plan, &event, use, error)))
            return false;
    }
    return true;
}

/* The least of the names that come after `last`. */
static const char *next_name(const text_list *names, const char *last)
{
    const char *next = NULL;
    ARRAY_EACH(name, names)
        if ((!last || strcmp(*name, last) > 0) && (!next || strcmp(*name, next) < 0))
            next = *name;
    return next;
}

bool counter_setup_add_names(const struct counter_setup *setup, const text_list *names,
                             struct counter_plan *plan, struct error *error)
{
    for (const char *name = next_name(names, NULL); name; name = next_name(names, name)) {
        struct event event;
        if (!event_parse(&event, name, EVENT_FROM_USER, &setup->target, error) ||
            !counter_setup_try(&event, error))
            return error_set(error, "cannot count `%.200s`: %s", name, error->message);
        if (!counter_plan_add(plan, &event, &(struct event_use){.role = ROLE_USER}, error))
            return false;
    }
    return true;
}

bool counter_setup_check_lbr(const struct counter_setup *setup, struct counter *trigger,
                             struct error *error)
{
    static const char needed[] = "that takes an Intel core from Skylake on, and in a VM a "
                                 "hypervisor that passes the records through";
    struct event cycles;
    if (!parse_table_event(setup, TABLE_CYCLES, &cycles, error) ||
        !counter_setup_try(&cycles, error))
        return false;
    *trigger = cycles.counter;
    struct lbr lbr;
    int failure = lbr_open(&lbr, trigger);
    if (failure)
        return error_set(error, "the kernel gives no last-branch records (%s); %s",
                         strerror(failure), needed);
    struct sample sample = {0};
    for (int tries = 0; tries < CHECK_TRIES && !times_known_loop(&sample); tries++)
        lbr_sample(&lbr, &setup->known_loop, LBR_SAMPLE_CYCLES / setup->known_loop.bodies, &sample);
    lbr_close(&lbr);
    return times_known_loop(&sample) ||
           error_set(error, "the last-branch records do not time a known loop; %s", needed);
}
