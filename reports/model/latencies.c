#include "reports/model/latencies.h"

#include "reports/x86/probe.h"
#include "schema/query.h"

struct planned_pair {
    int64_t pair_id;
    size_t probe, consumer;
};

struct plan {
    ARRAY(struct mca_snippet) probes;
    ARRAY(struct planned_pair) pairs;
    struct buffer text; /* of the probe being written */
};

static void end_probe(struct plan *plan)
{
    bool is_used =
        plan->pairs.count > 0 && plan->pairs.items[plan->pairs.count - 1].probe == plan->probes.count;
    if (is_used)
        *ARRAY_PUSH(&plan->probes) = (struct mca_snippet){text_duplicate(buffer_text(&plan->text))};
    buffer_clear(&plan->text);
}

/* One probe for each source. The query keeps a source's pairs together. */
static void plan_form(struct plan *plan, struct query *pairs, const struct form *form,
                      const char *instruction)
{
    char source[64] = "";
    bool has_source = false;
    while (query_next(pairs)) {
        if (!text_equal(source, query_text(pairs, 1))) {
            end_probe(plan);
            text_copy(source, sizeof source, query_text(pairs, 1));
            has_source = probe_begin(&plan->text, form, instruction,
                                     (struct probe_end){source, (int)query_integer(pairs, 2)});
        }
        struct probe_end destination = {query_text(pairs, 3), (int)query_integer(pairs, 4)};
        size_t consumer = has_source ? probe_add_consumer(&plan->text, form, destination) : 0;
        if (consumer)
            *ARRAY_PUSH(&plan->pairs) =
                (struct planned_pair){query_integer(pairs, 0), plan->probes.count, consumer};
    }
    end_probe(plan);
}

bool latencies_simulate(const struct subjects *subjects, struct database *database, struct mca *mca,
                        struct error *error)
{
    struct plan plan = {0};
    for (size_t i = 0; i < subjects->count; i++) {
        struct form form;
        if (!subjects->tables[i].problem &&
            form_decode(&form, buffer_bytes(&subjects->codes[i].bytes)))
            plan_form(&plan,
                      database_query(database, "model/pairs", VALUES(subjects->rows[i].latency_id)),
                      &form, subjects->tables[i].text);
    }
    bool ok = mca_trace(mca, plan.probes.items, plan.probes.count, error);
    database_execute(database, "model/create_simulated", NO_VALUES);
    database_execute(database, "model/clear_simulated", NO_VALUES);
    for (size_t i = 0; ok && i < plan.pairs.count; i++) {
        const struct planned_pair *pair = &plan.pairs.items[i];
        const struct mca_snippet *probe = &plan.probes.items[pair->probe];
        database_execute(database, "model/add_simulated",
                         VALUES(pair->pair_id,
                                probe->problem ? NAN : probe_latency(probe, pair->consumer),
                                probe->problem));
    }
    ARRAY_EACH(probe, &plan.probes)
        mca_snippet_free(probe);
    free(plan.probes.items);
    free(plan.pairs.items);
    buffer_free(&plan.text);
    return ok && database_check(database, error);
}
