/* Suggestions without LLVM's sources. What those would say of each opcode is pieced together from
 * what llvm-mca showed, and every opcode that changes gets a record of its own. */
#include "reports/model/layers.h"
#include "reports/patch/draft.h"
#include "reports/patch/patch.h"
#include "reports/tablegen/patterns.h"
#include "reports/x86/origin.h"
#include "schema/query.h"
#include "support/template.h"

#include <string.h>
#include <sys/param.h>

enum {
    FIRST_WITH_POINTER_CLASSES = 22,
    OPERANDS_IN_AN_ADDRESS = 5,
    INDEX_IN_AN_ADDRESS = 2,
};

/* The columns of patch/entries and patch/operands. */
enum entry_column {
    ENTRY_ID,
    ENTRY_FORM,
    ENTRY_OPCODE,
    ENTRY_LATENCY,
    ENTRY_UOPS,
};

enum operand_column {
    OPERAND_NAME,
    OPERAND_IS_ADDRESS,
    OPERAND_IS_READ,
    OPERAND_IS_WRITTEN,
    OPERAND_LATENCY,
};

/* The columns of patch/resources and patch/pressure. */
enum resource_column {
    RESOURCE_NAME,
    RESOURCE_MEMBERS,
};

enum pressure_column {
    PRESSURE_UNIT,
    PRESSURE_CYCLES,
};

struct entry {
    int64_t id;
    const char *form;
    size_t opcode;
    struct end_names names;
    struct sched_read reads[TIMING_MOST_USES];
};

struct document {
    struct database *database;
    int64_t model_id, major;
    struct schedule schedule;
    struct draft draft;
    text_list units; /* as llvm-mca names them */
    text_list texts; /* that the schedule points into */
    ARRAY(text_list) groups;
    ARRAY(struct entry) entries;
};

static char *keep(struct document *document, const char *text)
{
    return *ARRAY_PUSH(&document->texts) = text_duplicate(text);
}

static void add_unit(struct document *document, const char *unit)
{
    char *name = keep(document, unit);
    name[strcspn(name, ".")] = 0;
    struct sched_resource *known = schedule_resource(&document->schedule, name);
    if (known)
        known->units++;
    else
        *ARRAY_PUSH(&document->schedule.resources) =
            (struct sched_resource){name, .units = 1, .buffer_size = -1};
    text_list_add(&document->units, unit);
}

static void read_resources(struct document *document)
{
    struct schedule *schedule = &document->schedule;
    struct query *rows =
        database_query(document->database, "patch/resources", VALUES(document->model_id));
    while (query_next(rows)) {
        if (!query_text(rows, RESOURCE_MEMBERS)) {
            if (document->units.count < LAYER_MOST_MEMBERS)
                add_unit(document, query_text(rows, RESOURCE_NAME));
            continue;
        }
        text_list *members = ARRAY_PUSH(&document->groups);
        *members = (text_list){0};
        text_list_split(members, query_text(rows, RESOURCE_MEMBERS), ",");
        *ARRAY_PUSH(&schedule->resources) = (struct sched_resource){
            keep(document, query_text(rows, RESOURCE_NAME)), .buffer_size = -1,
            .members = {(const char **)members->items, members->count}};
    }
    ARRAY_EACH(inner, &schedule->resources)
        ARRAY_EACH(outer, &schedule->resources)
            if (origin_is_part_of(inner->name, outer->name))
                inner->super = outer;
}

/* LLVM's operands are in the order of a form's, with the implicit ones last. */
static void read_operands(struct document *document, struct entry *entry,
                          struct sched_opcode *opcode, int latency)
{
    size_t uses = 0;
    size_t defs = 0;
    struct query *rows = database_query(document->database, "patch/operands", VALUES(entry->id));
    while (query_next(rows)) {
        const char *name = query_text_or(rows, OPERAND_NAME, "");
        double cycles = query_real(rows, OPERAND_LATENCY);
        if (query_integer(rows, OPERAND_IS_WRITTEN) && defs < TIMING_MOST_DEFS)
            entry->names.defs[defs++] = end_name_of(name);
        if (query_integer(rows, OPERAND_IS_ADDRESS) &&
            uses + OPERANDS_IN_AN_ADDRESS <= TIMING_MOST_USES) {
            snprintf(entry->names.uses[uses].text, sizeof(struct end_name), "%.3s.base", name);
            snprintf(entry->names.uses[uses + INDEX_IN_AN_ADDRESS].text, sizeof(struct end_name),
                     "%.3s.index", name);
            uses += OPERANDS_IN_AN_ADDRESS;
        } else if (query_integer(rows, OPERAND_IS_READ) && uses < TIMING_MOST_USES) {
            entry->reads[uses].advance = isnan(cycles) ? 0 : latency - (int)cycles;
            entry->names.uses[uses++] = end_name_of(name);
        }
        opcode->def_count +=
            query_integer(rows, OPERAND_IS_WRITTEN) && text_starts_with(name, "op");
    }
    opcode->implicit_defs.count = defs - MIN(defs, opcode->def_count);
}

/* An opcode has what its first form showed, in a write with its own index. */
static void read_entries(struct document *document)
{
    struct schedule *schedule = &document->schedule;
    struct query *rows =
        database_query(document->database, "patch/entries", VALUES(document->model_id));
    while (query_next(rows)) {
        const char *name = query_text(rows, ENTRY_OPCODE);
        int latency = (int)query_integer(rows, ENTRY_LATENCY);
        struct sched_opcode opcode = {keep(document, name)};
        struct entry *entry = ARRAY_PUSH(&document->entries);
        *entry = (struct entry){query_integer(rows, ENTRY_ID),
                                keep(document, query_text(rows, ENTRY_FORM))};
        read_operands(document, entry, &opcode, latency);
        size_t count = schedule->opcodes.count;
        if (count == 0 || !text_equal(schedule->opcodes.items[count - 1].name, name)) {
            *ARRAY_PUSH(&schedule->opcodes) = opcode;
            *ARRAY_PUSH(&schedule->writes) = (struct sched_write){
                "", .latency = latency, .uops = (int)query_integer(rows, ENTRY_UOPS)};
        }
        entry->opcode = schedule->opcodes.count - 1;
    }
}

static uint64_t members_of(const struct document *document, uint64_t units)
{
    uint64_t members = 0;
    ARRAY_EACH(resource, &document->draft.resources.all)
        if (resource->units > 0 && layers_members(&document->units, resource->name) & units)
            members |= resource->members;
    /* A group may have grown. */
    ARRAY_EACH(resource, &document->draft.resources.all)
        if (resource->stock_members == members)
            return resource->members;
    return members;
}

/* The load on each unit is all that llvm-mca shows, and it includes what a `Super` implies. */
static void guess_holds(const struct document *document, const set_list *groups, int64_t entry_id,
                        struct cost *cost)
{
    double loads[LAYER_MOST_MEMBERS] = {0};
    struct layers layers = {.count = 0};
    struct query *rows = database_query(document->database, "patch/pressure", VALUES(entry_id));
    while (query_next(rows))
        for (size_t i = 0; i < document->units.count; i++)
            if (text_equal(document->units.items[i], query_text(rows, PRESSURE_UNIT)))
                loads[i] = query_real(rows, PRESSURE_CYCLES);
    layers_split(&layers, &document->units, groups, loads);
    for (size_t i = 0; i < layers.count; i++)
        if (members_of(document, layers.items[i].members))
            cost_add_hold(
                cost, (struct hold){members_of(document, layers.items[i].members),
                                    .cycles = (int)lround(fmin(layers.items[i].total, INT16_MAX))});
    struct cost shown = *cost;
    for (size_t i = 0; i < shown.hold_count; i++)
        ARRAY_EACH(resource, &document->draft.resources.all)
            if (resource->super && resource->members == shown.holds[i].ports)
                cost_add_hold(cost,
                              (struct hold){resource->super, .cycles = -shown.holds[i].cycles});
}

static void add_forms(struct document *document)
{
    struct schedule *schedule = &document->schedule;
    set_list groups = {0};
    ARRAY_EACH(members, &document->groups) {
        *ARRAY_PUSH(&groups) = 0;
        ARRAY_EACH(member, members)
            groups.items[groups.count - 1] |= layers_members(&document->units, *member);
    }
    ARRAY_EACH(entry, &document->entries) {
        struct sched_opcode *opcode = &schedule->opcodes.items[entry->opcode];
        if (opcode->own.writes.count == 0) {
            *ARRAY_PUSH(&opcode->own.writes) = &schedule->writes.items[entry->opcode];
            TABLE_EACH(read, entry->reads)
                *ARRAY_PUSH(&opcode->own.reads) = read;
            guess_holds(document, &groups, entry->id, &document->draft.costs[entry->opcode]);
        }
        draft_add_form(&document->draft, opcode, entry->form, &entry->names, NULL, false);
    }
    free(groups.items);
}

static void write_resources(FILE *output, const struct resources *resources, bool are_new)
{
    struct buffer text = {0};
    for (int pass = 0; pass < 2; pass++) {
        ARRAY_EACH(resource, &resources->all) {
            bool is_new = !resource->stock || resource->members != resource->stock_members ||
                          resource->units != resource->stock->units;
            if (is_new == are_new && (resource->units == 0) == pass)
                resources_append_definition(resources, &text, resource);
        }
    }
    fputs(buffer_text(&text), output);
    buffer_free(&text);
}

static void fill_hole(void *context, const char *name, FILE *output)
{
    const struct document *document = context;
    if (text_equal(name, "model")) {
        struct buffer text = {0};
        struct query *setting =
            database_query(document->database, "patch/setting", VALUES(document->model_id));
        while (query_next(setting))
            buffer_append_wrapped(&text, query_text_or(setting, 0, ""), "// ", "// ",
                                  TABLEGEN_COLUMNS);
        fputs(buffer_text(&text), output);
        buffer_free(&text);
    } else if (text_equal(name, "pointers")) {
        if (document->major >= FIRST_WITH_POINTER_CLASSES)
            fputs("defm : RemapAllTargetPseudoPointerOperands<StubRegisters>;\n", output);
    } else if (text_equal(name, "opcodes")) {
        ARRAY_EACH(opcode, &document->schedule.opcodes)
            fprintf(output, "def %s : StubInstruction;\n", opcode->name);
    } else {
        write_resources(output, &document->draft.resources, text_equal(name, "records"));
        fputs(text_equal(name, "records") ? buffer_text(&document->draft.additions) : "", output);
    }
}

bool patch_write_records(FILE *output, const struct patch_request *request, struct error *error)
{
    struct document document = {request->database, request->model_id};
    document.major =
        database_integer(request->database, "patch/llvm_major", VALUES(request->model_id));
    read_resources(&document);
    read_entries(&document);
    document.draft = (struct draft){{request->database, request->model_id}, &document.schedule};
    draft_open(&document.draft, (int)document.major);
    add_forms(&document);
    draft_override_opcodes(&document.draft);
    if (request->omits_stub)
        fill_hole(&document, "records", output);
    else
        template_write(output, "reports/patch/records.td.in", fill_hole, &document);
    draft_free(&document.draft);
    schedule_free(&document.schedule);
    ARRAY_EACH(members, &document.groups)
        text_list_free(members);
    free(document.groups.items);
    free(document.entries.items);
    text_list_free(&document.units);
    text_list_free(&document.texts);
    return database_check(request->database, error);
}
