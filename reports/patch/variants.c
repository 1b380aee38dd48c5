#include "reports/patch/variants.h"

#include "reports/tablegen/x86/conditions.h"

#include <string.h>

enum argument {
    PREDICATE,
    WRITES,
};

/* Not found for the last case, which is the usual one, and beyond. */
static struct span special_case(const struct draft *draft, const struct sched_write *variant,
                                size_t index)
{
    const struct td *source = &draft->source;
    struct span cases = td_argument(source, td_statement(source, variant->declared.line), 0);
    return td_argument(source, cases, index + 1).end ? td_argument(source, cases, index)
                                                     : (struct span){0};
}

static const struct sched_write *write_of(const struct draft *draft, struct span choice)
{
    struct buffer name = {0};
    struct span writes = td_argument(&draft->source, choice, WRITES);
    td_append_span(&name, &draft->source, td_argument(&draft->source, writes, 0));
    const struct sched_write *write = schedule_write(draft->schedule, buffer_text(&name));
    buffer_free(&name);
    return write;
}

static bool conditions_are_used(const char *predicate, const char *prefix)
{
    struct buffer classes = {0};
    conditions_append_classes(&classes, predicate, prefix);
    bool are_used = classes.size > 0;
    buffer_free(&classes);
    return are_used;
}

/* A predicate may list several condition codes, where a form's own condition has one. */
static bool asks_for(const char *predicate, const struct condition *condition, const char *prefix)
{
    struct buffer text = {0};
    condition_append(&text, condition, prefix);
    const char *whole = buffer_text(&text);
    const char *code = strchr(whole, '"');
    char *head = strndup(whole, strcspn(whole, "\""));
    char *quoted = code ? strndup(code, strcspn(code, "]")) : text_duplicate("");
    bool asks = strstr(predicate, head) && strstr(predicate, quoted);
    free(head);
    free(quoted);
    buffer_free(&text);
    return asks;
}

const struct sched_write *variant_resolve(const struct draft *draft,
                                          const struct sched_write *variant,
                                          const struct sample *sample,
                                          const struct sched_write *named)
{
    const struct sched_write *taken = NULL;
    condition_list conditions = {0};
    struct buffer predicate = {0};
    if (sample)
        conditions_of(&conditions, sample);
    struct span choice;
    for (size_t i = 0; !taken && (choice = special_case(draft, variant, i)).end; i++) {
        buffer_clear(&predicate);
        td_append_span(&predicate, &draft->source, td_argument(&draft->source, choice, PREDICATE));
        bool is_of_patch = conditions_are_used(buffer_text(&predicate), draft->prefix);
        bool holds = named && named == write_of(draft, choice) && !is_of_patch;
        ARRAY_EACH(condition, &conditions)
            holds |= asks_for(buffer_text(&predicate), condition, draft->prefix);
        taken = holds ? write_of(draft, choice) : NULL;
    }
    free(conditions.items);
    buffer_free(&predicate);
    return taken ? taken : variant->parts.count == 1 ? variant->parts.items[0] : variant;
}

void variant_append_other_cases(struct buffer *text, const struct draft *draft,
                                const struct sched_write *variant, const struct request *request)
{
    struct span choice;
    for (size_t i = 0; variant->is_variant && (choice = special_case(draft, variant, i)).end; i++) {
        bool is_taken = false;
        ARRAY_EACH(wish, &request->wishes)
            is_taken |= wish->write == write_of(draft, choice);
        if (is_taken)
            continue;
        buffer_append_text(text, "  ");
        td_append_span(text, &draft->source, choice);
        buffer_append_text(text, ",\n");
    }
}
