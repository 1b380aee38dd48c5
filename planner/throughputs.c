/* The throughput jobs of each form, and other layouts wherever the first may show the loop rather
 * than the form. */
#include "planner/plan.h"

#include "planner/x86/stream.h"
#include "schema/query.h"

#include <string.h>

/* One uop on several ports gives a half, a third and so on. Anything else may have another
 * cause, which is worth a look; the result itself is never adjusted. */
static bool is_that_of_one_uop(double throughput)
{
    double ports = round(1 / throughput);
    return ports > 1 && fabs(throughput * ports - 1) <= 0.03;
}

static bool has_same_code(const struct job_code *code, const struct buffer *first_body,
                          uint32_t first_unroll)
{
    return code->unroll == first_unroll && code->body.size == first_body->size &&
           memcmp(code->body.data, first_body->data, first_body->size) == 0;
}

static void add_variant(struct plan *plan, int64_t form_id, enum throughput_variant variant,
                        const char *data, const struct job_code *code)
{
    plan_add_job(plan,
                 (struct job){.form_id = form_id,
                              .kind = "throughput",
                              .label = throughput_variant_name(variant),
                              .data = data},
                 code);
}

static enum throughput_variant variant_named(const char *name)
{
    enum throughput_variant variant = 0;
    while (variant + 1 < VARIANT_COUNT && !text_equal(throughput_variant_name(variant), name))
        variant++;
    return variant;
}

void plan_throughput(struct plan *plan, const struct subject *subject, int64_t form_id,
                     const char *data)
{
    enum throughput_variant variant = VARIANT_INDEPENDENT;
    struct query *best = database_query(plan->database, "planner/best_layout", VALUES(form_id));
    while (query_next(best))
        variant = variant_named(query_text(best, 0));
    struct job_code code;
    if (throughput_build(plan_new_snippet(plan), subject, data, variant, &code, NULL))
        add_variant(plan, form_id, variant, data, &code);
}

static void add_variants(struct plan *plan, const struct subject *subject, int64_t form_id,
                         double throughput, double longest_latency)
{
    struct job_code code;
    unsigned rotation = 0;
    throughput_build(plan_new_snippet(plan), subject, "ordinary", VARIANT_INDEPENDENT, &code,
                     &rotation);
    /* Without latencies, assume one that few vector forms exceed. */
    double latency = isnan(longest_latency) ? 5 : longest_latency;
    bool may_be_chained = rotation > 0 && throughput * rotation <= 1.15 * latency;
    const struct operand *memory = form_explicit_address(&subject->form);
    if (subject->form.vector_bits > 0 && is_that_of_one_uop(throughput) && !may_be_chained &&
        !stream_has_carried_dependency(&subject->form) && !(memory && memory->writes))
        return;

    struct buffer first_body = {0};
    buffer_append(&first_body, code.body.data, code.body.size);
    uint32_t first_unroll = code.unroll;
    for (enum throughput_variant variant = 0; variant < VARIANT_COUNT; variant++) {
        bool is_repeat = variant == VARIANT_INDEPENDENT;
        if ((is_repeat && is_that_of_one_uop(throughput)) ||
            !throughput_build(plan_new_snippet(plan), subject, "ordinary", variant, &code, NULL) ||
            (!is_repeat && has_same_code(&code, &first_body, first_unroll)))
            continue;
        /* Some forms run at two speeds, and the first few samples may all have had the slower. */
        code.traits |= is_repeat ? JOB_NEEDS_PRECISION : 0;
        add_variant(plan, form_id, variant, "ordinary", &code);
    }
    buffer_free(&first_body);
}

static void plan_layouts(struct plan *plan)
{
    enum {
        ID,
        FORM,
        THROUGHPUT,
        LATENCY
    };
    struct query *forms = database_query(plan->database, "planner/measured", VALUES(plan->run_id));
    while (query_next(forms)) {
        struct subject subject;
        subject_init(&subject, &plan->target, query_text(forms, FORM));
        int64_t form_id = query_integer(forms, ID);
        add_variants(plan, &subject, form_id, query_real(forms, THROUGHPUT),
                     query_real(forms, LATENCY));
    }
}

static void plan_remeasurements(struct plan *plan)
{
    plan_measure_again(plan, "planner/doubtful");
}

/* The fastest layout again, wherever it did not settle or no other job has come near it. */
static void plan_confirmations(struct plan *plan)
{
    enum {
        ID,
        FORM,
        VARIANT
    };
    struct query *forms =
        database_query(plan->database, "planner/unconfirmed", VALUES(plan->run_id));
    while (query_next(forms)) {
        struct subject subject;
        struct job_code code;
        enum throughput_variant variant = variant_named(query_text(forms, VARIANT));
        subject_init(&subject, &plan->target, query_text(forms, FORM));
        throughput_build(plan_new_snippet(plan), &subject, "ordinary", variant, &code, NULL);
        code.traits |= plan->round > 0 ? JOB_NEEDS_PRECISION : 0;
        for (unsigned i = 0; i <= plan->round; i++)
            add_variant(plan, query_integer(forms, ID), variant, "ordinary", &code);
    }
}

const struct experiment throughput_experiments[] = {
    {"forms", PHASE_FORMS, MODES_ALL, 1, plan_forms},
    {"other layouts", PHASE_FOLLOW_UPS, MODES_ALL, 1, plan_layouts},
    {"doubtful results", PHASE_DOUBTS, MODES_ALL, 1, plan_remeasurements},
    {"confirmations", PHASE_DOUBTS, MODES_ALL, 3, plan_confirmations},
    {0},
};
