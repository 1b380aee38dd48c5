#include "reports/analysis/json.h"

#include "reports/analysis/lines.h"
#include "reports/analysis/row.h"
#include "reports/analysis/wording.h"
#include "reports/analysis/x86/translate.h"
#include "schema/json.h"

enum {
    LONGEST_TIMELINE = 1000, /* in instructions */
};

struct writer {
    struct buffer *json;
    const struct analysis *analysis;
    struct buffer text; /* for put_text */
};

/* Starts a member, or without a name an element. Names need no escapes. */
static void begin(struct writer *writer, const char *name, const char *opening)
{
    struct buffer *json = writer->json;
    if (json->data[json->size - 1] != '{' && json->data[json->size - 1] != '[')
        buffer_append_byte(json, ',');
    if (name) {
        buffer_append_byte(json, '"');
        buffer_append_text(json, name);
        buffer_append_text(json, "\":");
    }
    buffer_append_text(json, opening);
}

static void put(struct writer *writer, const char *name, struct value value)
{
    begin(writer, name, "");
    json_append_value(writer->json, value);
}

static void put_cycles(struct writer *writer, const char *name, double cycles)
{
    put(writer, name, value_real(round(cycles * 1000) / 1000));
}

static void put_truth(struct writer *writer, const char *name, bool truth)
{
    begin(writer, name, truth ? "true" : "false");
}

/* Takes what has been appended to the writer's text. None is null. */
static void put_text(struct writer *writer, const char *name)
{
    put(writer, name, value_text_or_null(buffer_text(&writer->text)));
    buffer_clear(&writer->text);
}

static void put_pressure(struct writer *writer, const struct port_pressure *pressure,
                         bool lists_idle_ports)
{
    const struct port_table *ports = &writer->analysis->machine.ports;
    begin(writer, "pressure", "{");
    for (size_t i = 0; i < ports->count; i++) {
        if (!lists_idle_ports && pressure->cycles[i] < 0.005)
            continue;
        char name[PORT_SET_NAME_SIZE];
        port_table_spell(ports, 1ULL << i, name);
        put_cycles(writer, name, pressure->cycles[i]);
    }
    buffer_append_byte(writer->json, '}');
}

static void put_limits(struct writer *writer)
{
    const struct analysis *analysis = writer->analysis;
    ARRAY_EACH(limit, &analysis->prediction.limits) {
        char name[LIMIT_NAME_SIZE];
        limit_write_name(&analysis->machine, limit, name);
        begin(writer, NULL, "{");
        put(writer, "name", value_text(name));
        wording_cause(&writer->text, analysis, limit);
        put_text(writer, "cause");
        put_cycles(writer, "cycles", limit->cycles);
        buffer_append_byte(writer->json, '}');
    }
}

static void put_instructions(struct writer *writer)
{
    const struct analysis *analysis = writer->analysis;
    struct port_pressure *pressures = lines_sum_pressures(analysis);
    ARRAY_EACH(line, &analysis->lines) {
        const struct instruction_cost *cost = &analysis->prediction.costs.items[line->instruction];
        const struct trace_step *step = analysis_step(analysis, line->instruction);
        begin(writer, NULL, "{");
        put(writer, "address",
            analysis_is_callers(analysis, line->instruction) ? value_null()
                                                             : value_size(step->listed_at));
        put(writer, "bytes", value_blob((struct bytes){step->code, step->size}));
        wording_instruction(&writer->text, analysis, line->instruction);
        put_text(writer, "text");
        put(writer, "form",
            value_text(translator_form_name(analysis->translator, line->instruction)));
        put(writer, "times", value_size(line->times));
        put_cycles(writer, "uops", lines_uops(analysis, line->instruction));
        if (cost->has_ports)
            wording_ports(&writer->text, &analysis->machine, cost->uses, cost->use_count);
        put_text(writer, "ports");
        put_cycles(writer, "latency", lines_latency(analysis, line->instruction));
        const char *traits[MOST_TRAITS];
        begin(writer, "traits", "[");
        for (size_t i = 0, count = wording_traits(analysis, line, traits); i < count; i++)
            put(writer, NULL, value_text(traits[i]));
        buffer_append_byte(writer->json, ']');
        put_truth(writer, "is_limiting", line->is_limiting);
        put_pressure(writer, &pressures[line - analysis->lines.items], false);
        buffer_append_byte(writer->json, '}');
    }
    free(pressures);
}

static void put_chain(struct writer *writer)
{
    const struct analysis *analysis = writer->analysis;
    ARRAY_EACH(link, &analysis->links) {
        begin(writer, NULL, "{");
        put(writer, "instruction", value_size(link->line));
        wording_instruction(&writer->text, analysis, analysis->lines.items[link->line].instruction);
        put_text(writer, "text");
        put_cycles(writer, "cycles", link->cycles);
        put(writer, "through", value_text(link->through));
        put(writer, "passes", value_integer(link->passes));
        buffer_append_byte(writer->json, '}');
    }
}

static void put_assumptions(struct writer *writer)
{
    const struct analysis *analysis = writer->analysis;
    ARRAY_EACH(assumption, &analysis->prediction.assumptions) {
        begin(writer, NULL, "{");
        put(writer, "text", value_text(assumption->text));
        put(writer, "instruction",
            assumption->instruction == WHOLE_LOOP
                ? value_null()
                : value_size(analysis->line_of.items[assumption->instruction]));
        put_truth(writer, "is_doubt", assumption_is_doubt(assumption));
        buffer_append_byte(writer->json, '}');
    }
}

static void put_timeline(struct writer *writer)
{
    const struct analysis *analysis = writer->analysis;
    ARRAY_EACH(entry, &analysis->prediction.timeline) {
        if (entry - analysis->prediction.timeline.items == LONGEST_TIMELINE)
            return;
        begin(writer, NULL, "{");
        put(writer, "instruction", value_size(analysis->line_of.items[entry->instruction]));
        put(writer, "pass", value_integer(entry->pass));
        put_cycles(writer, "dispatched", entry->dispatched);
        put_cycles(writer, "ready", entry->ready);
        put_cycles(writer, "issued", entry->issued);
        put_cycles(writer, "finished", entry->finished);
        put_cycles(writer, "retired", entry->retired);
        wording_port_list(&writer->text, &analysis->machine, entry->ports);
        put_text(writer, "ports");
        buffer_append_byte(writer->json, '}');
    }
}

static void put_totals(struct writer *writer, bool has_prediction)
{
    const struct analysis *analysis = writer->analysis;
    struct pass_totals totals =
        has_prediction ? lines_sum_costs(analysis) : (struct pass_totals){NAN};
    put_cycles(writer, "uops", totals.uops);
    if (totals.has_ports)
        wording_ports(&writer->text, &analysis->machine, totals.uses.items, totals.uses.count);
    put_text(writer, "ports");
    free(totals.uses.items);
}

void analysis_append_json(struct buffer *json, const struct analysis *analysis, unsigned view)
{
    static const struct {
        const char *name;
        void (*put_elements)(struct writer *writer);
    } lists[] = {{"limits", put_limits},
                 {"instructions", put_instructions},
                 {"chain", put_chain},
                 {"assumptions", put_assumptions},
                 {"timeline", put_timeline}};
    struct writer writer = {json, analysis};
    struct analysis_row row;
    bool has_prediction = !isnan(analysis->predicted);
    buffer_append_byte(json, '{');
    analysis_row_fill(&row, analysis, view);
    for (size_t i = 0; i < row.count; i++)
        put(&writer, row.names[i], row.values[i]);
    put(&writer, "per", value_text(wording_per(analysis)));
    if (has_prediction)
        wording_advice(&writer.text, analysis);
    put_text(&writer, "advice");
    put_totals(&writer, has_prediction);
    put_pressure(&writer,
                 has_prediction ? &analysis->prediction.pressure : &(struct port_pressure){{0}},
                 has_prediction);
    TABLE_EACH(list, lists) {
        begin(&writer, list->name, "[");
        if (has_prediction)
            list->put_elements(&writer);
        buffer_append_byte(json, ']');
    }
    buffer_append_byte(json, '}');
    buffer_free(&writer.text);
}
