#include "reports/model/latencies.h"

#include "reports/x86/origin.h"
#include "schema/query.h"
#include "support/lookup.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>

/* The columns of model/pairs and model/same_register_pairs. */
enum column {
    PAIR_ID,
    SOURCE,
    DESTINATION,
    OPERANDS,
    IS_FALSE_DEPENDENCY,
    ENCODING = IS_FALSE_DEPENDENCY,
};

/* Of a form that loads: whether the source should have a ReadAdvance. */
enum expectation {
    NO_EXPECTATION,
    EXPECTS_ADVANCE,
    EXPECTS_NO_ADVANCE,
};

struct planned_pair {
    int64_t pair_id;
    size_t probe, consumer;
    int source_file, destination_file;
    const char *tuning_flag;
    enum expectation expectation;
};

/* A pair whose sources are one register. */
struct idiom {
    int64_t pair_id;
    int source, destination;
    char *destination_name;
};

struct latency_plan {
    struct database *database;
    struct mca *mca;
    ARRAY(struct mca_snippet) probes;
    struct mca_snippet *generic_probes; /* in step with them */
    ARRAY(struct planned_pair) pairs;
    ARRAY(struct idiom) idioms;
    ARRAY(struct llvm_code) idiom_codes; /* in step with them */
    struct lookup known;                 /* probes, by what decides their outcome */
    struct lookup positions;             /* by a form's operands and an end's name */
    /* The simulation: */
    pthread_t thread;
    bool has_thread, is_simulated;
    struct error error;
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

static void end_probe(struct latency_plan *plan, const struct form *form,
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
                (struct mca_snippet){text_duplicate(buffer_text(&plan->text)),
                                     instruction->assembles_to ? NULL : instruction->class_name};
        }
        for (; plan->first_pair < plan->pairs.count; plan->first_pair++)
            plan->pairs.items[plan->first_pair].probe = probe;
        buffer_free(&key);
    }
    buffer_clear(&plan->text);
}

struct probe_end latencies_find_end(struct database *database, const char *operands,
                                    const char *name)
{
    return (struct probe_end){
        name, (int)database_integer(database, "model/position", VALUES(operands, name))};
}

/* Forms have few different lists of operands, and parsing one takes longer than all else here. */
static struct probe_end find_end(struct latency_plan *plan, const struct query *pair,
                                 const char *name)
{
    struct buffer key = {0};
    buffer_append_text(&key, query_text_or(pair, OPERANDS, ""));
    buffer_append_text(&key, name);
    const uint32_t *known = lookup_find(&plan->positions, buffer_bytes(&key));
    int position =
        known ? (int)*known
              : latencies_find_end(plan->database, query_text(pair, OPERANDS), name).operand;
    if (!known)
        lookup_add(&plan->positions, buffer_bytes(&key), (uint32_t)position);
    buffer_free(&key);
    return (struct probe_end){name, position};
}

/* Masked forms are too many to ask about, and their definitions are known to be at fault. */
static enum expectation expectation_of(const struct form *form, const char *source)
{
    if (!form_explicit_address(form) || origin_is_masked(form))
        return NO_EXPECTATION;
    return strchr(source, '.') ? EXPECTS_NO_ADVANCE : EXPECTS_ADVANCE;
}

/* One probe for each source. The query keeps a source's pairs together. */
static void plan_form(struct latency_plan *plan, struct query *pairs, const struct form *form,
                      const struct llvm_instruction *instruction)
{
    char source[64] = "";
    bool has_source = false;
    int source_file = 0;
    while (query_next(pairs)) {
        if (!text_equal(source, query_text(pairs, SOURCE))) {
            end_probe(plan, form, instruction);
            text_copy(source, sizeof source, query_text(pairs, SOURCE));
            struct probe_end end = find_end(plan, pairs, source);
            has_source = probe_begin(&plan->text, form, instruction->text, end);
            source_file = probe_file(form, end);
        }
        struct probe_end destination = find_end(plan, pairs, query_text(pairs, DESTINATION));
        size_t consumer = has_source ? probe_add_consumer(&plan->text, form, destination) : 0;
        if (consumer)
            *ARRAY_PUSH(&plan->pairs) = (struct planned_pair){
                query_integer(pairs, PAIR_ID),
                .consumer = consumer,
                .source_file = source_file,
                .destination_file = probe_file(form, destination),
                .tuning_flag = query_integer(pairs, IS_FALSE_DEPENDENCY)
                                   ? origin_false_dependency_flag(form->mnemonic)
                                   : NULL,
                .expectation = expectation_of(form, source)};
    }
    end_probe(plan, form, instruction);
}

static bool read_idiom(struct latency_plan *plan, const struct query *pair, struct idiom *idiom,
                       struct llvm_code *code)
{
    text_list names = {0};
    struct buffer bytes = {0};
    struct form form;
    int sources[FORM_MAX_OPERANDS] = {0};
    text_list_split(&names, query_text(pair, SOURCE), "=");
    size_t count = MIN(names.count, COUNT_OF(sources));
    for (size_t i = 0; i < count; i++)
        sources[i] = find_end(plan, pair, names.items[i]).operand;
    *code = (struct llvm_code){0};
    bool ok = buffer_append_unhex(&bytes, query_text_or(pair, ENCODING, "")) &&
              form_decode(&form, buffer_bytes(&bytes)) &&
              probe_encode_alike(&code->bytes, &form, sources, count);
    if (ok)
        *idiom = (struct idiom){query_integer(pair, PAIR_ID), sources[0],
                                find_end(plan, pair, query_text(pair, DESTINATION)).operand,
                                text_duplicate(query_text(pair, DESTINATION))};
    text_list_free(&names);
    buffer_free(&bytes);
    return ok;
}

static void plan_idiom(struct latency_plan *plan, const struct idiom *idiom,
                       const struct llvm_code *code)
{
    struct form form;
    if (code->problem || code->instructions.count != 1 ||
        !form_decode(&form, buffer_bytes(&code->bytes)))
        return;
    const struct llvm_instruction *instruction = code->instructions.items;
    size_t consumer =
        probe_begin(&plan->text, &form, instruction->text, (struct probe_end){"", idiom->source})
            ? probe_add_consumer(&plan->text, &form,
                                 (struct probe_end){idiom->destination_name, idiom->destination})
            : 0;
    if (consumer)
        *ARRAY_PUSH(&plan->pairs) = (struct planned_pair){idiom->pair_id, .consumer = consumer};
    end_probe(plan, &form, instruction);
}

static void read_idioms(struct latency_plan *plan, int64_t cpu)
{
    struct query *pairs = database_query(plan->database, "model/same_register_pairs", VALUES(cpu));
    while (query_next(pairs)) {
        struct idiom idiom;
        struct llvm_code code;
        if (read_idiom(plan, pairs, &idiom, &code)) {
            *ARRAY_PUSH(&plan->idioms) = idiom;
            *ARRAY_PUSH(&plan->idiom_codes) = code;
        }
    }
}

static bool plan_idioms(struct latency_plan *plan)
{
    bool ok = llvm_disassemble(plan->mca->llvm, plan->idiom_codes.items, plan->idiom_codes.count,
                               &plan->error);
    for (size_t i = 0; i < plan->idioms.count; i++) {
        if (ok)
            plan_idiom(plan, &plan->idioms.items[i], &plan->idiom_codes.items[i]);
        free(plan->idioms.items[i].destination_name);
        llvm_code_free(&plan->idiom_codes.items[i]);
    }
    free(plan->idioms.items);
    free(plan->idiom_codes.items);
    return ok;
}

static bool defies(const struct mca_snippet *probe, enum expectation expectation)
{
    return expectation != NO_EXPECTATION && !probe->problem && probe->timings.count > 0 &&
           probe_waits_for_source(probe) == (expectation == EXPECTS_ADVANCE);
}

/* A ReadAdvance that is wrong in the generic model too is so in the instruction's own definition.
 */
static bool ask_generic_model(struct latency_plan *plan)
{
    plan->generic_probes = memory_allocate(plan->probes.count + 1, sizeof *plan->generic_probes);
    ARRAY_EACH(pair, &plan->pairs) {
        const struct mca_snippet *probe = &plan->probes.items[pair->probe];
        struct mca_snippet *generic = &plan->generic_probes[pair->probe];
        if (!generic->text && defies(probe, pair->expectation))
            generic->text = text_duplicate(probe->text);
    }
    struct mca generic = mca_for_cpu(plan->mca, ORIGIN_GENERIC_CPU);
    return mca_trace(&generic, plan->generic_probes, plan->probes.count, &plan->error);
}

static void *simulate(void *context)
{
    struct latency_plan *plan = context;
    plan->is_simulated =
        plan_idioms(plan) &&
        mca_trace(plan->mca, plan->probes.items, plan->probes.count, &plan->error) &&
        ask_generic_model(plan);
    return NULL;
}

struct latency_plan *latencies_start(const struct subjects *subjects, struct database *database,
                                     struct mca *mca, int64_t cpu)
{
    struct latency_plan *plan = memory_allocate(1, sizeof *plan);
    *plan = (struct latency_plan){database, mca};
    for (size_t i = 0; i < subjects->count; i++) {
        struct form form;
        if (!subjects->tables[i].problem && subjects->rows[i].has_pairs &&
            form_decode(&form, buffer_bytes(&subjects->codes[i].bytes)))
            plan_form(plan,
                      database_query(database, "model/pairs", VALUES(subjects->rows[i].latency_id)),
                      &form, subjects->codes[i].instructions.items);
    }
    read_idioms(plan, cpu);
    plan->has_thread = pthread_create(&plan->thread, NULL, simulate, plan) == 0;
    if (!plan->has_thread)
        simulate(plan);
    return plan;
}

static void store(const struct latency_plan *plan, const struct subjects *subjects)
{
    struct database *database = plan->database;
    database_execute(database, "model/create_simulated", NO_VALUES);
    database_execute(database, "model/clear_simulated", NO_VALUES);
    ARRAY_EACH(pair, &plan->pairs) {
        const struct mca_snippet *probe = &plan->probes.items[pair->probe];
        database_execute(
            database, "model/add_simulated",
            VALUES(pair->pair_id, probe->problem ? NAN : probe_latency(probe, pair->consumer),
                   probe->problem, pair->source_file, pair->destination_file, pair->tuning_flag,
                   defies(&plan->generic_probes[pair->probe], pair->expectation)));
    }
    for (size_t i = 0; i < subjects->count; i++)
        if (!subjects->tables[i].problem && subjects->rows[i].is_imported)
            database_execute(database, "model/add_imported",
                             VALUES(subjects->rows[i].latency_id, subjects->tables[i].latency));
}

bool latencies_finish(struct latency_plan *plan, const struct subjects *subjects,
                      struct error *error)
{
    if (plan->has_thread)
        pthread_join(plan->thread, NULL);
    bool ok = plan->is_simulated;
    if (ok)
        store(plan, subjects);
    else
        *error = plan->error;
    for (size_t i = 0; i < plan->probes.count; i++) {
        mca_snippet_free(&plan->probes.items[i]);
        if (plan->generic_probes)
            mca_snippet_free(&plan->generic_probes[i]);
    }
    free(plan->generic_probes);
    free(plan->probes.items);
    free(plan->pairs.items);
    lookup_free(&plan->known);
    lookup_free(&plan->positions);
    buffer_free(&plan->text);
    free(plan);
    return ok;
}
