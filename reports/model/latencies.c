#include "reports/model/latencies.h"

#include "reports/x86/probe.h"
#include "schema/query.h"
#include "support/lookup.h"

#include <string.h>

struct planned_pair {
    int64_t pair_id;
    size_t probe, consumer;
};

struct plan {
    ARRAY(struct mca_snippet) probes;
    ARRAY(struct planned_pair) pairs;
    struct lookup known; /* probes, by what decides their outcome */
    /* The probe being written: */
    struct buffer text;
    size_t first_pair;
};

/* Instructions of one class that name the same registers in the same places give the same timeline,
 * unless they have operands that their text does not show. */
static void write_key(struct buffer *key, const struct form *form,
                      const struct llvm_instruction *instruction, const char *probe)
{
    bool is_plain = instruction->class_name && !instruction->assembles_to &&
                    form->vector_bits > 0 && !form->flags_read && !form->flags_written;
    for (size_t i = 0; i < form->operand_count; i++)
        is_plain &= form->operands[i].field != FIELD_FIXED;
    const char *subject = strstr(probe, instruction->text);
    if (!is_plain || !subject) {
        buffer_append_text(key, probe);
        return;
    }
    buffer_printf(key, "%s %.*s%s", instruction->class_name, (int)(subject - probe), probe,
                  subject + strlen(instruction->text));
    for (size_t i = 0; i < form->operand_count; i++)
        buffer_printf(key, " %d%d", form->operands[i].reads, form->operands[i].writes);
    ARRAY_EACH(operand, &instruction->operands)
        buffer_append_text(key, *operand);
}

static void end_probe(struct plan *plan, const struct form *form,
                      const struct llvm_instruction *instruction)
{
    if (plan->first_pair < plan->pairs.count) {
        struct buffer key = {0};
        write_key(&key, form, instruction, buffer_text(&plan->text));
        const uint32_t *known = lookup_find(&plan->known, buffer_bytes(&key));
        size_t probe = known ? *known : plan->probes.count;
        if (!known) {
            lookup_add(&plan->known, buffer_bytes(&key), (uint32_t)probe);
            *ARRAY_PUSH(&plan->probes) =
                (struct mca_snippet){text_duplicate(buffer_text(&plan->text))};
        }
        for (; plan->first_pair < plan->pairs.count; plan->first_pair++)
            plan->pairs.items[plan->first_pair].probe = probe;
        buffer_free(&key);
    }
    buffer_clear(&plan->text);
}

/* One probe for each source. The query keeps a source's pairs together. */
static void plan_form(struct plan *plan, struct query *pairs, const struct form *form,
                      const struct llvm_instruction *instruction)
{
    char source[64] = "";
    bool has_source = false;
    while (query_next(pairs)) {
        if (!text_equal(source, query_text(pairs, 1))) {
            end_probe(plan, form, instruction);
            text_copy(source, sizeof source, query_text(pairs, 1));
            has_source = probe_begin(&plan->text, form, instruction->text,
                                     (struct probe_end){source, (int)query_integer(pairs, 2)});
        }
        struct probe_end destination = {query_text(pairs, 3), (int)query_integer(pairs, 4)};
        size_t consumer = has_source ? probe_add_consumer(&plan->text, form, destination) : 0;
        if (consumer)
            *ARRAY_PUSH(&plan->pairs) =
                (struct planned_pair){query_integer(pairs, 0), .consumer = consumer};
    }
    end_probe(plan, form, instruction);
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
                      &form, subjects->codes[i].instructions.items);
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
    for (size_t i = 0; ok && i < subjects->count; i++)
        if (!subjects->tables[i].problem)
            database_execute(database, "model/add_imported",
                             VALUES(subjects->rows[i].latency_id, subjects->tables[i].latency));
    ARRAY_EACH(probe, &plan.probes)
        mca_snippet_free(probe);
    free(plan.probes.items);
    free(plan.pairs.items);
    lookup_free(&plan.known);
    buffer_free(&plan.text);
    return ok && database_check(database, error);
}
