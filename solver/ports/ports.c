#include "solver/ports/ports.h"

#include "schema/query.h"
#include "solver/ports/experiments.h"
#include "support/text.h"

#include <assert.h>

/* Of "ports/changed_forms". */
enum column {
    FORM_ID,
    THROUGHPUT,
    IS_THROUGHPUT_SETTLED,
    COMPUTES,
    ACCESSES,
    GUIDE,
    HAS_IDIOM,
};

struct solution {
    struct experiments experiments;
    int64_t run_id;
    int64_t set_ids[MODEL_MAX_SETS];
    bool has_screened; /* the blockers, and not only the fillers */
    struct buffer text;
};

static void store_member(const struct solution *solution, int64_t set_id, uint64_t port)
{
    struct database *database = solution->experiments.database;
    struct port_table table = solution->experiments.model->table;
    char name[PORT_SET_NAME_SIZE];
    char counter[PORT_SET_NAME_SIZE] = "";
    port_table_spell(&table, port, name);
    struct query *counted =
        database_query(database, "ports/counted_ports", VALUES(solution->run_id));
    while (query_next(counted))
        if (port_table_add_set(&table, query_text(counted, 0)) & port)
            text_copy(counter, sizeof counter, query_text(counted, 0));
    database_execute(database, "ports/add_member",
                     VALUES(set_id, name, value_text_or_null(counter)));
}

/* Returns the set's id. */
static int64_t store_set(struct solution *solution, size_t index, const char *blocker)
{
    struct database *database = solution->experiments.database;
    const struct port_model *model = solution->experiments.model;
    assert(index < model->set_count);
    const struct port_set *set = &model->sets[index];
    if (!solution->set_ids[index])
        solution->set_ids[index] =
            database_integer(database, "ports/find_set", VALUES(solution->run_id, set->name));
    if (solution->set_ids[index])
        return solution->set_ids[index];
    solution->set_ids[index] =
        database_insert(database, "ports/add_set",
                        VALUES(solution->run_id, set->name, ports_count(set->ports), blocker));
    for (uint64_t rest = set->ports; rest; rest &= rest - 1) {
        store_member(solution, solution->set_ids[index], rest & -rest);
    }
    return solution->set_ids[index];
}

static void store_blockers(struct solution *solution)
{
    const struct port_model *model = solution->experiments.model;
    for (size_t i = 0; i < model->blocker_count; i++) {
        const struct blocker *blocker = &model->blockers[i];
        const char *ports = blocker->set_count > 0 ? model->sets[blocker->sets[0]].name : NULL;
        bool is_filler = blocker->kind == KIND_FILLER;
        bool is_chosen =
            is_filler ? i == model->filler && blocker->is_usable : ports && blocker->leader == i;
        bool is_fit = is_filler ? i == model->filler : blocker->is_usable;
        database_execute(solution->experiments.database, "ports/set_blocker",
                         VALUES(blocker->id, is_fit ? blocker->cycles : NAN, ports, is_chosen));
        if (is_filler || solution->has_screened)
            database_execute(solution->experiments.database, "ports/set_instrument",
                             VALUES(solution->run_id, is_filler ? "filler" : "blocker",
                                    blocker->form, is_chosen, blocker->cycles, blocker->verdict));
        for (size_t j = 0; j < blocker->set_count; j++)
            store_set(solution, blocker->sets[j], blocker->form);
    }
}

static const char *name_bottleneck(struct solution *solution, const struct port_verdict *verdict,
                                   double throughput)
{
    const struct port_model *model = solution->experiments.model;
    const struct port_usage *usage = &verdict->usage;
    if (verdict->has_ports && fit_explains(model, usage, 0, throughput)) {
        buffer_clear(&solution->text);
        buffer_append_text(&solution->text, "ports");
        for (size_t i = 0; i < usage->set_count; i++)
            if (!(model->sets[usage->sets[i].set].ports & ~usage->busiest))
                buffer_printf(&solution->text, " %s", model->sets[usage->sets[i].set].name);
        return buffer_text(&solution->text);
    }
    return verdict->uops_bound                                     ? "the front end: microcode"
           : !verdict->has_ports                                   ? NULL
           : fit_explains(model, usage, verdict->uops, throughput) ? "the front end: dispatch width"
           : lround(throughput) > 1
               ? "a divider, or another unit that is not pipelined"
               : "neither ports nor dispatch: a shared bus, cache or register file";
}

static void store_usage(struct solution *solution, int64_t form_id,
                        const struct port_verdict *verdict)
{
    struct database *database = solution->experiments.database;
    database_execute(database, "ports/clear_form_usage", VALUES(form_id));
    for (size_t i = 0; verdict->has_ports && i < verdict->usage.set_count; i++) {
        const struct set_usage *used = &verdict->usage.sets[i];
        database_execute(database, "ports/add_usage",
                         VALUES(form_id, store_set(solution, used->set, NULL), used->uops,
                                used->cycles, value_id(used->likeness ? used->likeness->id : 0)));
    }
}

static void read_guide(const struct solution *solution, int64_t guide_id, struct guide *guide)
{
    enum {
        SET,
        SET_UOPS
    };
    const struct port_model *model = solution->experiments.model;
    struct query *rows =
        database_query(solution->experiments.database, "ports/guide", VALUES(guide_id));
    while (query_next(rows)) {
        guide->exists = true;
        for (size_t set = 0; set < model->set_count; set++)
            if (text_equal(model->sets[set].name, query_text_or(rows, SET, "")))
                guide->uops[set] = (uint8_t)query_integer(rows, SET_UOPS);
    }
}

static void read_experiments(const struct solution *solution, const struct query *row,
                             const char *data, struct form_experiments *form)
{
    experiments_read_form(&solution->experiments, query_integer(row, FORM_ID), data, form);
    form->trials.throughput = query_real(row, THROUGHPUT);
    form->trials.accesses = (unsigned)query_integer(row, ACCESSES);
}

static struct port_verdict judge(const struct solution *solution,
                                 const struct form_experiments *form)
{
    struct port_verdict result = {.slots = NAN, .uops = NAN};
    if (form->is_waiting)
        result.misgiving = "its experiments have not all run yet";
    else if (form->has_failed)
        result.misgiving = result.reason = "one of its experiments could not be run";
    else
        result = port_verdict_reach(solution->experiments.model, &form->trials);
    return result;
}

static void solve_idiom(const struct solution *solution, const struct query *row)
{
    struct form_experiments form;
    read_experiments(solution, row, "same-register", &form);
    struct port_verdict result = judge(solution, &form);
    database_execute(solution->experiments.database, "ports/set_idiom",
                     VALUES(query_integer(row, FORM_ID), result.has_ports ? result.ports : NULL,
                            result.uops, result.reason, result.misgiving));
}

static void solve_form(struct solution *solution, const struct query *row)
{
    const struct port_model *model = solution->experiments.model;
    int64_t form_id = query_integer(row, FORM_ID);
    struct form_experiments form;
    read_experiments(solution, row, "ordinary", &form);
    form.trials.computes = query_integer(row, COMPUTES);
    read_guide(solution, query_integer(row, GUIDE), &form.trials.guide);
    struct port_verdict result = judge(solution, &form);
    if (!result.misgiving && result.has_ports && !query_integer(row, IS_THROUGHPUT_SETTLED))
        result.misgiving = "they are held against its throughput, which did not settle";
    store_usage(solution, form_id, &result);
    double predicted =
        result.has_ports ? fmax(result.usage.cycles, result.uops * model->slot_cycles) : NAN;
    database_execute(solution->experiments.database, "ports/set_form",
                     VALUES(form_id, result.has_ports ? result.ports : NULL, result.uops,
                            form.is_counted && result.has_ports && form.trials.was_blocked
                                ? "counted"
                                : "inferred",
                            predicted, name_bottleneck(solution, &result, form.trials.throughput),
                            result.reason, result.next_step, result.slots, result.uops_bound,
                            result.misgiving, form.trials.count));
}

void ports_solve(struct database *database, int64_t run_id)
{
    struct solution solution = {
        .run_id = run_id,
        .has_screened = database_integer(database, "ports/has_screened", VALUES(run_id))};
    experiments_open(&solution.experiments, database, run_id);
    if (database_integer(database, "ports/have_blockers_changed", NO_VALUES)) {
        database_execute(database, "ports/clear_usage", VALUES(run_id));
        database_execute(database, "ports/clear_members", VALUES(run_id));
        database_execute(database, "ports/clear_sets", VALUES(run_id));
        database_execute(database, "ports/renew_all_forms", VALUES(run_id));
        store_blockers(&solution);
    }
    struct query *forms = database_query(database, "ports/changed_forms", NO_VALUES);
    while (query_next(forms)) {
        solve_form(&solution, forms);
        if (query_integer(forms, HAS_IDIOM))
            solve_idiom(&solution, forms);
    }
    buffer_free(&solution.text);
    free(solution.experiments.model);
}
