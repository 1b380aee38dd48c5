/* InstRWs for the opcodes that their writes do not suit. An opcode may have only one, so it leaves
 * any that it had. */
#include "reports/patch/plan.h"
#include "reports/patch/variants.h"
#include "reports/tablegen/instrw.h"
#include "reports/tablegen/patterns.h"

#include <stdio.h>
#include <string.h>

/* The opcodes that get the same writes and reads. */
struct group {
    text_list names, opcodes;
    struct buffer definitions; /* that it is the first to need */
};

struct writer {
    struct draft *draft;
    ARRAY(struct group) groups;
    struct lookup group_keys;
    struct lookup bodies; /* of the new records, with the indexes of their names */
    text_list names;
    bool *has_moved; /* in step with the opcodes */
    /* Of the opcode in hand: */
    const struct sched_opcode *opcode;
    struct buffer definitions;
};

static bool is_name_taken(const struct writer *writer, const char *name)
{
    const struct schedule *schedule = writer->draft->schedule;
    return schedule_write(schedule, name) || schedule_read(schedule, name) ||
           text_list_contains(&writer->names, name);
}

/* `body` is what follows the name. A record that is like an earlier one is that one. */
static const char *define(struct writer *writer, const char *wanted_name, const char *body)
{
    const uint32_t *known = lookup_find(&writer->bodies, bytes_of_text(body));
    if (known && writer->names.items)
        return writer->names.items[*known];
    struct buffer name = {0};
    buffer_printf(&name, "%s%s", writer->draft->prefix, wanted_name);
    for (int number = 2; is_name_taken(writer, buffer_text(&name)); number++) {
        buffer_clear(&name);
        buffer_printf(&name, "%s%s_%d", writer->draft->prefix, wanted_name, number);
    }
    lookup_add(&writer->bodies, bytes_of_text(body), (uint32_t)writer->names.count);
    buffer_printf(&writer->definitions, "def %s%s\n", buffer_text(&name), body);
    return *ARRAY_PUSH(&writer->names) = (char *)name.data;
}

/* Without LLVM's sources, nothing that the model has can be named. */
static bool can_name(const struct writer *writer)
{
    return writer->draft->source.text.size > 0;
}

static bool costs_alone(const struct draft *draft, const struct sched_write *write,
                        const struct cost *cost)
{
    struct timing timing =
        draft_timing(draft, &(struct sched_list){{(struct sched_write **)&write, 1}}, NULL);
    return !write->is_variant && cost_equal(&timing.cost, cost);
}

/* Unrelated opcodes may share it, so its name says its figures: Write_2xFP12_Load_Lat9_2Uops. */
static void spell_write(struct buffer *name, struct draft *draft, const struct cost *cost)
{
    buffer_append_text(name, "Write");
    for (const struct hold *hold = cost->holds; hold < cost->holds + cost->hold_count; hold++) {
        struct buffer resource = {0};
        resources_append_final_name(&draft->resources, &resource, hold->ports);
        size_t prefix =
            text_starts_with(buffer_text(&resource), draft->prefix) ? strlen(draft->prefix) : 0;
        buffer_printf(name, "_%.0d%s%s", hold->cycles > 1 ? hold->cycles : 0,
                      hold->cycles > 1 ? "x" : "", buffer_text(&resource) + prefix);
        buffer_free(&resource);
    }
    buffer_printf(name, "_Lat%d", cost->latency);
    if (cost->uops != 1)
        buffer_printf(name, "_%dUops", cost->uops);
}

static const char *name_write(struct writer *writer, const struct cost *cost)
{
    struct draft *draft = writer->draft;
    const struct sched_list *lists[] = {&writer->opcode->own, schedule_list(writer->opcode)};
    struct words like = {0};
    TABLE_EACH(list, lists) {
        const struct sched_write *write = (*list)->writes.count ? (*list)->writes.items[0] : NULL;
        write = write && write->is_variant && write->parts.count ? write->parts.items[0] : write;
        if (write && can_name(writer) && costs_alone(draft, write, cost))
            return write->name;
        like = write ? write->resources : like;
    }
    ARRAY_EACH(wish, &draft->requests[writer->opcode - draft->schedule->opcodes.items].wishes)
        if (can_name(writer) && costs_alone(draft, wish->write, cost))
            return wish->write->name;
    struct buffer name = {0};
    struct buffer body = {0};
    struct buffer cycles = {0};
    buffer_append_text(&body, " : SchedWriteRes<");
    resources_append_lists(&draft->resources, &body, &cycles, cost, like);
    buffer_printf(&body, "> {\n  let Latency = %d;\n", cost->latency);
    if (cost->hold_count > 0)
        buffer_printf(&body, "  let %s = %s;\n", draft->cycles_field, buffer_text(&cycles));
    buffer_printf(&body, "  let NumMicroOps = %d;\n}", cost->uops);
    spell_write(&name, draft, cost);
    const char *defined = define(writer, buffer_text(&name), buffer_text(&body));
    buffer_free(&name);
    buffer_free(&body);
    buffer_free(&cycles);
    return defined;
}

/* A read of the opcode's own serves if it has that advance, and else one for a load of its kind. */
static const char *name_read(struct writer *writer, const struct sample *sample, int advance)
{
    if (advance == 0)
        return "ReadDefault";
    const struct sched_list *lists[] = {&writer->opcode->own, schedule_list(writer->opcode)};
    TABLE_EACH(list, lists)
        ARRAY_EACH(read, &(*list)->reads)
            if ((*read)->advance == advance && can_name(writer))
                return (*read)->name;
    ARRAY_EACH(read, &writer->draft->schedule->reads)
        if (read->advance == advance && sample && sample->reads_memory &&
            text_matches(read->name, sample->is_vector ? "ReadAfterVec*Ld" : "ReadAfterLd"))
            return read->name;
    char name[32];
    char body[48];
    snprintf(name, sizeof name, "Read%s%d", advance > 0 ? "After" : "Before", abs(advance));
    snprintf(body, sizeof body, " : SchedReadAdvance<%d>;", advance);
    return define(writer, name, body);
}

static const char *name_variant(struct writer *writer, const struct behaviour *plan,
                                const char *old_cases)
{
    struct draft *draft = writer->draft;
    struct buffer body = {0};
    struct buffer name = {0};
    buffer_printf(&body, " : SchedWriteVariant<[\n%s", old_cases);
    for (size_t i = 0; i < plan->case_count; i++) {
        buffer_append_text(&body, "  SchedVar<MCSchedPredicate<");
        condition_append(&body, &plan->cases[i].condition, draft->prefix);
        buffer_printf(&body, ">, [%s]>,\n", name_write(writer, &plan->cases[i].cost));
    }
    buffer_printf(&body, "  SchedVar<NoSchedPred, [%s]>\n]>;",
                  name_write(writer, &plan->timing.cost));
    buffer_printf(&name, "Write%sVariant", writer->opcode->name);
    const char *defined = define(writer, buffer_text(&name), buffer_text(&body));
    buffer_free(&body);
    buffer_free(&name);
    return defined;
}

static void list_writes(struct writer *writer, text_list *names, const char *old_cases,
                        const struct behaviour *plan)
{
    const struct sched_opcode *opcode = writer->opcode;
    const struct sched_write *old = *old_cases ? schedule_list(opcode)->writes.items[0] : NULL;
    const struct timing *timing = &plan->timing;
    const struct sched_list *lists[] = {schedule_list(opcode), &opcode->own};
    TABLE_EACH(list, lists) {
        struct timing had = draft_timing(writer->draft, *list, NULL);
        if ((*list)->writes.count == 0 || plan->case_count > 0 || !can_name(writer) ||
            (old ? (*list)->writes.items[0] != old : (*list)->writes.items[0]->is_variant) ||
            !instrw_shares_writes(opcode, timing, &had))
            continue;
        ARRAY_EACH(write, &(*list)->writes)
            text_list_add(names, (*write)->name);
        return;
    }
    text_list_add(names, old || plan->case_count > 0 ? name_variant(writer, plan, old_cases)
                                                     : name_write(writer, &timing->cost));
    size_t needed = instrw_count_writes(opcode, timing);
    for (size_t def = 1; def < needed; def++)
        text_list_add(names, name_write(writer, &(struct cost){.latency = timing->later[def]}));
}

static bool is_own_list(const struct sched_opcode *opcode, const text_list *names,
                        const struct timing *timing)
{
    const struct sched_list *own = &opcode->own;
    bool is_own = names->count == own->writes.count;
    for (size_t i = 0; is_own && i < names->count; i++)
        is_own = text_equal(names->items[i], own->writes.items[i]->name);
    for (size_t use = 0; use < TIMING_MOST_USES; use++)
        is_own &=
            timing->advances[use] == (use < own->reads.count ? own->reads.items[use]->advance : 0);
    return is_own;
}

static void add_to_group(struct writer *writer, text_list *names)
{
    struct buffer key = {0};
    ARRAY_EACH(name, names)
        buffer_printf(&key, "%s ", *name);
    const uint32_t *known = lookup_find(&writer->group_keys, buffer_bytes(&key));
    size_t index = known ? *known : writer->groups.count;
    if (known) {
        text_list_free(names);
    } else {
        lookup_add(&writer->group_keys, buffer_bytes(&key), (uint32_t)index);
        *ARRAY_PUSH(&writer->groups) = (struct group){*names, .definitions = writer->definitions};
        writer->definitions = (struct buffer){0};
    }
    if (writer->groups.items)
        text_list_add(&writer->groups.items[index].opcodes, writer->opcode->name);
    buffer_free(&key);
}

static void override(struct writer *writer, const struct sched_opcode *opcode,
                     const struct request *request, const struct behaviour *plan)
{
    text_list names = {0};
    writer->opcode = opcode;
    writer->has_moved[opcode - writer->draft->schedule->opcodes.items] = true;
    struct buffer old_cases = {0};
    variant_append_other_cases(&old_cases, writer->draft, schedule_list(opcode)->writes.items[0],
                               request);
    list_writes(writer, &names, buffer_text(&old_cases), plan);
    buffer_free(&old_cases);
    if (is_own_list(opcode, &names, &plan->timing)) {
        text_list_free(&names);
        return;
    }
    size_t count = TIMING_MOST_USES;
    while (count > 0 && plan->timing.advances[count - 1] == 0)
        count--;
    for (size_t use = 0; use < count; use++)
        text_list_add(&names,
                      name_read(writer, request->wishes.items->sample, plan->timing.advances[use]));
    add_to_group(writer, &names);
}

/* The classes behind conditions must stand outside the model's `let`. An earlier patch may have
 * defined some. */
static void append_groups(struct writer *writer)
{
    struct draft *draft = writer->draft;
    struct buffer text = {0};
    struct buffer classes = {0};
    ARRAY_EACH(group, &writer->groups) {
        buffer_printf(&text, "\n%s", buffer_text(&group->definitions));
        instrw_append(&text, &group->names, &group->opcodes);
    }
    conditions_append_classes(&classes, buffer_text(&text), draft->prefix);
    struct span model = td_statement(&draft->source, draft->schedule->location.line);
    for (const char *class = buffer_text(&classes); *class;) {
        char *whole = strndup(class, strcspn(class, ";") + strlen(";\n"));
        char *head = strndup(class, strcspn(class, "<") + 1);
        if (!strstr(buffer_text(&draft->source.text), head))
            td_add_lines(&draft->source, model, whole);
        class += strlen(whole);
        free(whole);
        free(head);
    }
    buffer_append_text(&draft->additions, buffer_text(&text));
    buffer_free(&text);
    buffer_free(&classes);
}

/* A write of the model's own goes with the last statement that names it. */
static void remove_if_unused(struct writer *writer, const struct sched_write *write,
                             struct span user)
{
    struct td *source = &writer->draft->source;
    const struct td added = {writer->draft->additions};
    struct span statement = td_statement(source, write->declared.line);
    if (!write->is_shared && statement.end && statement.end <= user.start &&
        !td_find_word(source, (struct span){statement.end, user.start}, write->name).end &&
        !td_find_word(source, (struct span){user.end, source->text.size}, write->name).end &&
        !td_find_word(&added, td_whole(&added), write->name).end)
        td_remove_statement(source, statement);
}

static void leave_override(struct writer *writer, const struct sched_override *old)
{
    const struct schedule *schedule = writer->draft->schedule;
    struct td *source = &writer->draft->source;
    text_list staying = {0};
    size_t leaving = 0;
    ARRAY_EACH(opcode, &schedule->opcodes) {
        if (opcode->override == old && writer->has_moved[opcode - schedule->opcodes.items])
            leaving++;
        else if (opcode->override == old)
            text_list_add(&staying, opcode->name);
    }
    struct span statement = leaving ? td_statement(source, old->location.line) : (struct span){0};
    struct span selection = td_argument(source, statement, 1);
    if (statement.end && staying.count == 0) {
        td_remove_statement(source, statement);
        ARRAY_EACH(write, &old->list.writes)
            remove_if_unused(writer, *write, statement);
    } else if (statement.end) {
        const char *text = buffer_text(&source->text);
        const char *line = memrchr(text, '\n', selection.start);
        int column = (int)(text + selection.start - (line ? line + 1 : text));
        struct buffer opcodes = {0};
        buffer_printf(&opcodes, "%*s", column, "");
        tablegen_append_opcodes(&opcodes, &staying, (size_t)column);
        td_replace(source, selection, "%s", buffer_text(&opcodes) + column);
        buffer_free(&opcodes);
    }
    text_list_free(&staying);
}

void draft_override_opcodes(struct draft *draft)
{
    const struct schedule *schedule = draft->schedule;
    struct writer writer = {draft, .has_moved =
                                       memory_allocate(schedule->opcodes.count + 1, sizeof(bool))};
    ARRAY_EACH(opcode, &schedule->opcodes) {
        const struct request *request = &draft->requests[opcode - schedule->opcodes.items];
        struct behaviour plan;
        if (plan_opcode(&plan, draft, opcode))
            override(&writer, opcode, request, &plan);
    }
    append_groups(&writer);
    ARRAY_EACH(old, &schedule->overrides)
        leave_override(&writer, old);
    ARRAY_EACH(group, &writer.groups) {
        text_list_free(&group->names);
        text_list_free(&group->opcodes);
        buffer_free(&group->definitions);
    }
    free(writer.groups.items);
    free(writer.has_moved);
    lookup_free(&writer.group_keys);
    lookup_free(&writer.bodies);
    text_list_free(&writer.names);
    buffer_free(&writer.definitions);
}
