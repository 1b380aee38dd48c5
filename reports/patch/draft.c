#include "reports/patch/draft.h"

#include "reports/patch/variants.h"
#include "schema/query.h"

#include <string.h>
#include <sys/param.h>

enum {
    FIRST_WITH_RELEASE_AT_CYCLES = 18,
};

/* The columns of patch/units. */
enum unit_column {
    UNIT_STEM,
    UNIT_MORE,
    UNIT_IS_CHOSEN,
    UNIT_COUNT,
};

/* The columns of patch/facts and patch/ports. */
enum fact_column {
    FACT_NAME,
    FACT_MEASURED,
};

enum port_column {
    PORT_UNIT,
    PORT_NAME,
};

/* Where a model states each core fact: in a field or, without one, as the first argument. */
static const struct fact_place {
    const char *fact, *kind, *name, *field;
} fact_places[] = {
    {"dispatch_width", "SchedMachineModel", "*", "IssueWidth"},
    {"reorder_buffer", "SchedMachineModel", "*", "MicroOpBufferSize"},
    {"mispredict_penalty", "SchedMachineModel", "*", "MispredictPenalty"},
    {"integer_registers", "RegisterFile", "*Int*"},
    {"vector_registers", "RegisterFile", "*Fp*"},
    {"load_queue", "ProcResource", "*Load", "BufferSize"},
    {"store_queue", "ProcResource", "*Store", "BufferSize"},
};

static void edit_fact(struct td *source, const struct fact_place *place, long value)
{
    struct buffer name = {0};
    for (struct span at = {0}; (at = td_next_statement(source, at.end)).end;) {
        buffer_clear(&name);
        td_append_span(&name, source, td_statement_name(source, at));
        struct span figure =
            place->field ? td_field(source, at, place->field) : td_argument(source, at, 0);
        if (figure.end && text_matches(buffer_text(&name), place->name) &&
            td_find_word(source, at, place->kind).end)
            td_replace(source, figure, "%ld", value);
    }
    buffer_free(&name);
}

/* Without the sources, all that can be done is to say where the figure goes. */
static void describe_fact(struct buffer *text, const struct fact_place *place, long value)
{
    buffer_printf(text, "// In the model's %s, for %s:\n", place->kind, place->fact);
    if (place->field)
        buffer_printf(text, "// let %s = %ld;\n", place->field, value);
    else
        buffer_printf(text, "// make the first argument %ld.\n", value);
}

static void mend_fact(struct draft *draft, const char *name, long value)
{
    TABLE_EACH(place, fact_places) {
        if (!text_equal(place->fact, name))
            continue;
        if (draft->source.text.size > 0)
            edit_fact(&draft->source, place, value);
        else
            describe_fact(&draft->additions, place, value);
    }
}

static void edit_facts(struct draft *draft)
{
    struct wish_setting *setting = &draft->setting;
    setting->dispatch_width =
        database_real(setting->database, "patch/dispatch_width", VALUES(setting->model_id));
    struct query *facts =
        database_query(setting->database, "patch/facts", VALUES(setting->model_id));
    while (query_next(facts))
        mend_fact(draft, query_text(facts, FACT_NAME), lround(query_real(facts, FACT_MEASURED)));
}

static bool needs_more_units(const struct draft *draft, const char *stem)
{
    bool is_needed = false;
    struct query *usages = database_query(draft->setting.database, "patch/chosen_ports",
                                          VALUES(draft->setting.model_id));
    while (query_next(usages))
        is_needed |= resources_lack_port(&draft->resources, query_text_or(usages, 0, ""), stem);
    return is_needed;
}

static void open_resources(struct draft *draft)
{
    struct database *database = draft->setting.database;
    resources_open(&draft->resources, draft->schedule, draft->prefix);
    struct query *rows = database_query(database, "patch/ports", VALUES(draft->setting.model_id));
    while (query_next(rows))
        resources_set_port(&draft->resources, query_text(rows, PORT_UNIT),
                           query_text(rows, PORT_NAME));
    rows = database_query(database, "patch/units", VALUES(draft->setting.model_id));
    while (query_next(rows)) {
        const char *stem = query_text(rows, UNIT_STEM);
        resources_grow(&draft->resources, stem, (int)query_integer(rows, UNIT_COUNT),
                       (int)query_integer(rows, UNIT_MORE), needs_more_units(draft, stem),
                       query_integer(rows, UNIT_IS_CHOSEN));
    }
}

/* What the names of its resources have in common, such as Zn4, or SKX of SKXPort0 and SKXDivider.
 */
static void find_prefix(struct draft *draft)
{
    const char *first =
        draft->schedule->resources.count ? draft->schedule->resources.items->name : "";
    size_t length = strlen(first);
    ARRAY_EACH(resource, &draft->schedule->resources)
        while (strncmp(resource->name, first, length) != 0)
            length--;
    const char *port = strstr(first, "Port");
    length = port ? MIN(length, (size_t)(port - first)) : length;
    text_copy(draft->prefix, MIN(sizeof draft->prefix, length + 1), first);
}

void draft_open(struct draft *draft, int llvm_major)
{
    const struct schedule *schedule = draft->schedule;
    draft->cycles_field =
        llvm_major >= FIRST_WITH_RELEASE_AT_CYCLES ? "ReleaseAtCycles" : "ResourceCycles";
    draft->setting.resources = &draft->resources;
    draft->requests = memory_allocate(schedule->opcodes.count + 1, sizeof *draft->requests);
    draft->costs = memory_allocate(schedule->writes.count + 1, sizeof *draft->costs);
    find_prefix(draft);
    edit_facts(draft);
    open_resources(draft);
    for (size_t i = 0; i < schedule->writes.count; i++) {
        draft->costs[i] = resources_of_write(&draft->resources, &schedule->writes.items[i]);
        draft->costs[i].latency = schedule->writes.items[i].latency;
        draft->costs[i].uops = schedule->writes.items[i].uops;
    }
}

static struct cost cost_of(const struct draft *draft, const struct sched_write *write)
{
    if (write->parts.count == 0)
        return draft->costs[write - draft->schedule->writes.items];
    struct cost sum = {0};
    ARRAY_EACH(part, &write->parts) {
        struct cost cost = cost_of(draft, *part);
        cost_add(&sum, &cost, 1);
        sum.latency += cost.latency;
    }
    return sum;
}

/* A def without a write takes as long as the slowest that has one. */
struct timing draft_timing(const struct draft *draft, const struct sched_list *list,
                           const struct sched_write *first)
{
    struct timing timing = {0};
    int longest = 0;
    for (size_t def = 0; def < MAX(list->writes.count, TIMING_MOST_DEFS); def++) {
        struct cost cost = {.latency = longest};
        if (def < list->writes.count)
            cost = cost_of(draft, def == 0 && first ? first : list->writes.items[def]);
        cost_add(&timing.cost, &cost, 1);
        longest = MAX(longest, cost.latency);
        if (def < TIMING_MOST_DEFS)
            timing_set_latency(&timing, def, cost.latency);
    }
    for (size_t use = 0; use < MIN(list->reads.count, TIMING_MOST_USES); use++)
        timing.advances[use] = list->reads.items[use]->advance;
    return timing;
}

/* The class that a variant resolves to is named for its writes and reads. */
static const struct sched_write *first_write(const struct draft *draft,
                                             const struct sched_list *list, const char *form,
                                             const struct sample *sample)
{
    const struct sched_write *write = list->writes.items[0];
    if (!write->is_variant)
        return write;
    struct query *class = database_query(draft->setting.database, "patch/class",
                                         VALUES(draft->setting.model_id, form));
    const struct sched_write *named = NULL;
    while (query_next(class))
        named = schedule_write(draft->schedule, query_text(class, 0));
    return variant_resolve(draft, write, sample, named);
}

static int count_judged(const struct wish *wish)
{
    return (wish->pairs.count > 0) + !isnan(wish->uops) + !isnan(wish->throughput) +
           wish->minds_ports;
}

static bool is_more_usual(const struct wish *one, const struct wish *other)
{
    if (one->is_plain != other->is_plain)
        return one->is_plain;
    return count_judged(one) != count_judged(other) ? count_judged(one) > count_judged(other)
                                                    : one->share > other->share;
}

void draft_add_form(struct draft *draft, const struct sched_opcode *opcode, const char *form,
                    const struct end_names *names, const struct sample *sample, bool is_follower)
{
    const struct sched_list *list = schedule_list(opcode);
    if (list->writes.count == 0 || list->writes.items[0]->is_unsupported)
        return;
    const struct sched_write *write = first_write(draft, list, form, sample);
    struct timing stock = draft_timing(draft, list, write);
    struct request *request = &draft->requests[opcode - draft->schedule->opcodes.items];
    struct wish wish;
    if (!wish_load(&wish, &draft->setting, form, names, &stock))
        return;
    wish.sample = sample;
    wish.write = write;
    request->is_follower = is_follower;
    *ARRAY_PUSH(&request->wishes) = wish;
    if (is_more_usual(&wish, request->wishes.items)) {
        request->wishes.items[request->wishes.count - 1] = request->wishes.items[0];
        request->wishes.items[0] = wish;
    }
}

void draft_finish(struct draft *draft)
{
    struct td *source = &draft->source;
    struct span last = {0}; /* before the brace that closes the model */
    for (struct span at = td_next_statement(source, 0), next; at.end; at = next) {
        next = td_next_statement(source, at.end);
        if (td_find_word(source, (struct span){at.end, next.end ? next.start : source->text.size},
                         "}")
                .end)
            last = at;
    }
    td_add_lines(source, last, buffer_text(&draft->additions));
    resources_edit(&draft->resources, source);
    td_apply(source);
    resources_rename(&draft->resources, source);
}

void draft_free(struct draft *draft)
{
    for (size_t i = 0; draft->requests && i < draft->schedule->opcodes.count; i++) {
        ARRAY_EACH(wish, &draft->requests[i].wishes)
            free(wish->pairs.items);
        free(draft->requests[i].wishes.items);
    }
    free(draft->requests);
    free(draft->costs);
    resources_free(&draft->resources);
    td_free(&draft->source);
    buffer_free(&draft->additions);
}
