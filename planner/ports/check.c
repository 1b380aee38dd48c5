/* The self-check: random mixes of forms, and then another look at whatever they contradict. */
#include "machine/predict.h"
#include "planner/ports/experiments.h"
#include "schema/query.h"

#include <string.h>
#include <sys/param.h>

enum {
    FEWEST_MIXES = 240,
    MIXES_FOR_EACH_FITTED = 3,
    MIXES_FOR_A_SUSPECT = 8,
    DRAWS_FOR_A_MIX = 6,
    LONGEST_ROTATION = 12,
    UNMEASURED_CHAIN_CYCLES = 6,
};

struct member {
    const struct machine_form *form;
    struct subject subject;
    double chain; /* from its result to the next copy that may wait for it */
    bool was_drawn;
};

struct pool {
    struct plan *plan;
    struct machine machine;
    ARRAY(struct member) members; /* in random order */
    size_t next_unused;
    unsigned short random[3];
};

static size_t draw_below(struct pool *pool, size_t limit)
{
    return (size_t)nrand48(pool->random) % limit;
}

static void add_members(struct pool *pool)
{
    struct plan *plan = pool->plan;
    for (size_t i = 0; i < pool->machine.forms.count; i++) {
        const struct machine_form *form = pool->machine.forms.items[i];
        struct member member = {
            form, .chain = database_real(plan->database, "check/chain", VALUES(form->id))};
        subject_init(&member.subject, &plan->target, form->name);
        if (isnan(member.chain))
            member.chain =
                stream_reads_destination(&member.subject.form) ? UNMEASURED_CHAIN_CYCLES : 0;
        if (form->is_microcoded || !mix_is_independent(&member.subject))
            continue;
        struct member *last = ARRAY_PUSH(&pool->members);
        struct member *place = &pool->members.items[draw_below(pool, pool->members.count)];
        *last = *place;
        *place = member;
    }
}

static void open_pool(struct pool *pool, struct plan *plan)
{
    *pool = (struct pool){.plan = plan, .random[0] = (unsigned short)plan->round};
    struct query *rows = database_query(plan->database, "check/seed", VALUES(plan->run_id));
    while (query_next(rows))
        for (size_t i = 0; query_text(rows, 0)[i]; i++)
            pool->random[i % 3] =
                (unsigned short)(31 * pool->random[i % 3] + query_text(rows, 0)[i]);
    machine_load_checked(&pool->machine, plan->database, plan->run_id);
    add_members(pool);
}

static bool suits_all(const struct member *candidate, struct member *const *chosen, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!mix_can_meet(&candidate->subject.form, &chosen[i]->subject.form))
            return false;
    return true;
}

/* Forms that no mix has had yet come first, so that each is checked. */
static struct member *draw(struct pool *pool, struct member *const *chosen, size_t count,
                           bool prefers_unused)
{
    const size_t farthest = 64;
    size_t start = prefers_unused ? pool->next_unused : pool->members.count;
    for (size_t i = start; i < MIN(start + farthest, pool->members.count); i++) {
        struct member *member = &pool->members.items[i];
        bool is_chosen = false;
        for (size_t j = 0; j < count; j++)
            is_chosen |= chosen[j] == member;
        if (!member->was_drawn && !is_chosen && suits_all(member, chosen, count))
            return member;
    }
    for (;;) {
        struct member *member = &pool->members.items[draw_below(pool, pool->members.count)];
        if (suits_all(member, chosen, count))
            return member;
    }
}

/* Results rotate through so many registers that no chain of them can be the limit, even if each of
 * its links waits as long again for a port. */
static bool add_mix(struct pool *pool, struct member *const *chosen, const char *label)
{
    const struct machine_form *forms[CHECK_MIX_SIZE];
    struct mix_part parts[CHECK_MIX_SIZE];
    for (size_t i = 0; i < CHECK_MIX_SIZE; i++)
        forms[i] = chosen[i]->form;
    double cycles = machine_least_cycles(&pool->machine, forms, CHECK_MIX_SIZE, 0);
    for (size_t i = 0; i < CHECK_MIX_SIZE; i++) {
        /* Divisors of the longest, so that all come round together. */
        unsigned rotation = 1;
        while (rotation < LONGEST_ROTATION &&
               (LONGEST_ROTATION % rotation || rotation * cycles < 2 * chosen[i]->chain))
            rotation++;
        parts[i] = (struct mix_part){&chosen[i]->subject,
                                     1,
                                     rotation,
                                     .needs_whole_rotation = true,
                                     .addresses = 2 * LONGEST_ROTATION,
                                     .is_shuffled = true,
                                     .shares_sources = true};
    }
    struct plan *plan = pool->plan;
    struct job_code code;
    double helpers = 0;
    if (!mix_build(plan_new_snippet(plan), parts, CHECK_MIX_SIZE, &code, &helpers))
        return false;
    int64_t job_id = plan_add_job(plan, (struct job){.kind = "check", .label = label}, &code);
    database_execute(plan->database, "check/add_mix", VALUES(job_id, helpers));
    for (size_t i = 0; i < CHECK_MIX_SIZE; i++) {
        chosen[i]->was_drawn = true;
        database_execute(plan->database, "check/add_part",
                         VALUES(job_id, i, value_id(forms[i]->id), value_id(forms[i]->blocker_id)));
    }
    return true;
}

/* A draw fails when there are too few registers for it. */
static void add_mix_with(struct pool *pool, struct member *first, const char *label)
{
    struct member *chosen[CHECK_MIX_SIZE] = {first};
    for (int draws = 0; draws < DRAWS_FOR_A_MIX; draws++) {
        for (size_t i = 1; i < CHECK_MIX_SIZE; i++)
            chosen[i] = draw(pool, chosen, i, draws == 0 && pool->plan->round == 0);
        if (add_mix(pool, chosen, label))
            return;
    }
}

static const char *label_of(size_t mix)
{
    return mix % MIXES_FOR_EACH_FITTED == 0 ? "fit" : "random";
}

static void add_random_mixes(struct pool *pool)
{
    size_t count = 0;
    for (; pool->next_unused < pool->members.count; pool->next_unused++)
        if (!pool->members.items[pool->next_unused].was_drawn)
            add_mix_with(pool, &pool->members.items[pool->next_unused], label_of(count++));
    while (pool->members.count > 0 && count < FEWEST_MIXES)
        add_mix_with(pool, draw(pool, NULL, 0, false), label_of(count++));
}

static void add_second_looks(struct plan *plan)
{
    plan_measure_again(plan, "check/suspect_jobs");
    struct pool pool = {0};
    struct bench bench;
    bench_load(&bench, plan);
    for (struct query *rows =
             database_query(plan->database, "check/suspect_forms", VALUES(plan->run_id));
         query_next(rows);) {
        if (!pool.plan)
            open_pool(&pool, plan);
        plan_form_repeats(plan, &bench, query_integer(rows, 0));
        ARRAY_EACH(member, &pool.members)
            for (int i = 0; member->form->id == query_integer(rows, 0) && i < MIXES_FOR_A_SUSPECT;
                 i++)
                add_mix_with(&pool, member, "suspect");
    }
    bench_free(&bench);
    free(pool.members.items);
    machine_free(&pool.machine);
}

void plan_self_check(struct plan *plan)
{
    if (plan->round == 0) {
        struct pool pool;
        open_pool(&pool, plan);
        if (!isnan(pool.machine.slot_cycles))
            add_random_mixes(&pool);
        free(pool.members.items);
        machine_free(&pool.machine);
    } else if (plan->round == 1) {
        add_second_looks(plan);
    } else {
        plan_form_ports(plan);
    }
}
