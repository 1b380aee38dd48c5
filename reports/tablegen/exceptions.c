#include "reports/tablegen/exceptions.h"

#include "reports/tablegen/instrw.h"
#include "reports/tablegen/patterns.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum {
    CASE_INDENT = sizeof "  SchedVar<" - 1,
    CLASS_INDENT = 4,
};

/* Opcodes of which one statement speaks. */
struct group {
    char *key;              /* what the statement says of them */
    struct buffer *section; /* where it goes */
    text_list opcodes;
};

struct groups {
    ARRAY(struct group) all;
    struct lookup keys;
};

struct writer {
    struct exceptions *exceptions;
    const struct defaults *defaults;
    struct units *units;
    struct groups overrides, moves, zero_idioms, other_idioms;
    struct lookup names;    /* of what is defined, with the index of its definition */
    text_list definitions;  /* each is emptied as it is written, before its first use */
    struct lookup variants; /* their names, by their cases */
    text_list variant_names;
    text_list reads; /* the names of those that are the model's own */
};

static void add_to_group(struct groups *groups, const char *key, struct buffer *section,
                         const struct sched_opcode *opcode)
{
    const uint32_t *known = lookup_find(&groups->keys, bytes_of_text(key));
    size_t index = known ? *known : groups->all.count;
    if (!known) {
        lookup_add(&groups->keys, bytes_of_text(key), (uint32_t)index);
        *ARRAY_PUSH(&groups->all) = (struct group){text_duplicate(key), section};
    }
    if (groups->all.items)
        text_list_add(&groups->all.items[index].opcodes, opcode->name);
}

static void free_groups(struct groups *groups)
{
    ARRAY_EACH(group, &groups->all) {
        free(group->key);
        text_list_free(&group->opcodes);
    }
    free(groups->all.items);
    lookup_free(&groups->keys);
}

/* NULL if the name has a definition already. Otherwise the caller puts one there. */
static char **new_definition(struct writer *writer, const char *name)
{
    if (lookup_find(&writer->names, bytes_of_text(name)))
        return NULL;
    lookup_add(&writer->names, bytes_of_text(name), (uint32_t)writer->definitions.count);
    return ARRAY_PUSH(&writer->definitions);
}

/* Its name says all of its figures, such as Zn4Write_2xFP12_LD01_Lat9_2Uops. */
static void add_write(struct writer *writer, text_list *list, const struct cost *cost)
{
    struct buffer name = {0};
    buffer_printf(&name, "%sWrite", writer->units->prefix);
    for (size_t i = 0; i < cost->hold_count; i++) {
        int cycles = cost->holds[i].cycles;
        buffer_printf(&name, "_%.0d%s", cycles > 1 ? cycles : 0, cycles > 1 ? "x" : "");
        units_append_brief(writer->units, &name, &cost->holds[i]);
    }
    buffer_printf(&name, "_Lat%d", cost->latency);
    if (cost->uops != 1)
        buffer_printf(&name, "_%dUops", cost->uops);
    *ARRAY_PUSH(list) = (char *)name.data;
    char **definition = new_definition(writer, buffer_text(&name));
    if (!definition)
        return;
    struct buffer text = {0};
    struct buffer rest = {0};
    buffer_printf(&text, "def %s :", buffer_text(&name));
    buffer_printf(&rest, "%sWriteRes<", writer->units->prefix);
    units_append_cost(writer->units, &rest, cost);
    buffer_append_text(&rest, ">;");
    tablegen_append_or_break(&text, buffer_text(&rest), CLASS_INDENT);
    buffer_append_byte(&text, '\n');
    buffer_free(&rest);
    *definition = (char *)text.data;
}

/* A blank line parts a write and the InstRWs after it from those before. */
static void flush_definitions(struct writer *writer, struct buffer *text, const text_list *names)
{
    const char *before = "\n";
    ARRAY_EACH(name, names) {
        const uint32_t *index = lookup_find(&writer->names, bytes_of_text(*name));
        char *definition =
            index && writer->definitions.items ? writer->definitions.items[*index] : NULL;
        if (!definition || !*definition)
            continue;
        buffer_printf(text, "%s%s", before, definition);
        *definition = 0;
        before = "";
    }
}

static void add_class_or_write(struct writer *writer, text_list *list,
                               const struct sched_opcode *opcode, const struct cost *cost)
{
    struct timing own;
    if (opcode->own.writes.count == 1 && defaults_timing(writer->defaults, opcode, &own) &&
        cost_equal(&own.cost, cost))
        text_list_add(list, opcode->own.writes.items[0]->name);
    else
        add_write(writer, list, cost);
}

/* `choices` has a name for each of the behaviour's cases, and then the usual one. Variants that say
 * the same share the first one's name. */
static void add_variant(struct writer *writer, text_list *list, const char *kind, const char *name,
                        const struct behaviour *behaviour, const text_list *choices)
{
    struct buffer body = {0};
    buffer_printf(&body, "Sched%sVariant<[\n", kind);
    ARRAY_EACH(choice, choices) {
        size_t index = (size_t)(choice - choices->items);
        struct buffer selected = {0};
        if (index == behaviour->case_count) {
            buffer_printf(&body, "  SchedVar<NoSchedPred, [%s]>\n]>;\n", *choice);
            break;
        }
        buffer_append_text(&body, "  SchedVar<MCSchedPredicate<");
        condition_append(&body, &behaviour->cases[index].condition, writer->units->prefix);
        buffer_append_text(&body, ">,");
        buffer_printf(&selected, "[%s]>,", *choice);
        tablegen_append_or_break(&body, buffer_text(&selected), CASE_INDENT);
        buffer_append_byte(&body, '\n');
        buffer_free(&selected);
    }
    const uint32_t *known = lookup_find(&writer->variants, buffer_bytes(&body));
    size_t index = known ? *known : writer->variant_names.count;
    if (!known) {
        struct buffer whole = {0};
        struct buffer text = {0};
        buffer_printf(&whole, "%s%s%s", writer->units->prefix, kind, name);
        buffer_printf(&text, "def %s : %s", buffer_text(&whole), buffer_text(&body));
        flush_definitions(writer, &writer->exceptions->cases, choices);
        *new_definition(writer, buffer_text(&whole)) = (char *)text.data;
        lookup_add(&writer->variants, buffer_bytes(&body), (uint32_t)index);
        *ARRAY_PUSH(&writer->variant_names) = (char *)whole.data;
    }
    if (writer->variant_names.items)
        text_list_add(list, writer->variant_names.items[index]);
    buffer_free(&body);
}

static void add_write_variant(struct writer *writer, text_list *list,
                              const struct sched_opcode *opcode, const struct behaviour *behaviour)
{
    text_list writes = {0};
    for (size_t i = 0; i < behaviour->case_count; i++)
        add_class_or_write(writer, &writes, opcode, &behaviour->cases[i].cost);
    add_class_or_write(writer, &writes, opcode, &behaviour->timing.cost);
    add_variant(writer, list, "Write", opcode->name, behaviour, &writes);
    text_list_free(&writes);
}

static void add_later_writes(struct writer *writer, text_list *list,
                             const struct sched_opcode *opcode, const struct timing *timing)
{
    size_t needed = instrw_count_writes(opcode, timing);
    for (size_t def = 1; def < needed; def++)
        add_write(writer, list, &(struct cost){.latency = timing->later[def]});
}

/* The shared read that means this advance: the opcode's own if `prefers_own`, or another load's. */
static const char *find_shared_read(const struct writer *writer, const struct sample *sample,
                                    int advance, bool prefers_own)
{
    if (advance == 0)
        return "ReadDefault";
    ARRAY_EACH(read, &sample->opcode->own.reads)
        if (prefers_own && defaults_read(writer->defaults, *read)->advance == advance)
            return (*read)->name;
    ARRAY_EACH(read, &writer->defaults->schedule->reads)
        if (read->is_shared && sample->reads_memory &&
            text_matches(read->name, sample->is_vector ? "ReadAfterVec*" : "ReadAfterLd") &&
            defaults_read(writer->defaults, read)->advance == advance)
            return read->name;
    return NULL;
}

static void add_read(struct writer *writer, text_list *list, const struct sample *sample,
                     int advance, bool prefers_own)
{
    const char *shared = find_shared_read(writer, sample, advance, prefers_own);
    struct buffer name = {0};
    if (shared)
        buffer_append_text(&name, shared);
    else
        buffer_printf(&name, "%sRead%s%d", writer->units->prefix, advance > 0 ? "After" : "Before",
                      abs(advance));
    *ARRAY_PUSH(list) = (char *)name.data;
    if (!shared && !text_list_contains(&writer->reads, buffer_text(&name)))
        text_list_add(&writer->reads, buffer_text(&name));
}

static bool use_varies(const struct behaviour *behaviour, size_t use)
{
    for (size_t i = 0; i < behaviour->case_count; i++)
        if (behaviour->cases[i].extra_advances[use] != 0)
            return true;
    return false;
}

static void add_read_variant(struct writer *writer, text_list *list, const struct sample *sample,
                             const struct behaviour *behaviour, size_t use)
{
    int usual = behaviour->timing.advances[use];
    text_list reads = {0};
    struct buffer name = {0};
    for (size_t i = 0; i < behaviour->case_count; i++)
        add_read(writer, &reads, sample, usual + behaviour->cases[i].extra_advances[use], false);
    add_read(writer, &reads, sample, usual, false);
    buffer_printf(&name, "%s_Use%zu", sample->opcode->name, use);
    add_variant(writer, list, "Read", buffer_text(&name), behaviour, &reads);
    buffer_free(&name);
    text_list_free(&reads);
}

static void add_reads(struct writer *writer, text_list *list, const struct sample *sample,
                      const struct behaviour *behaviour, bool prefers_own)
{
    const int *advances = behaviour->timing.advances;
    size_t count = TIMING_MOST_USES;
    while (count > 0 && advances[count - 1] == 0 && !use_varies(behaviour, count - 1))
        count--;
    for (size_t use = 0; use < count; use++) {
        if (use_varies(behaviour, use))
            add_read_variant(writer, list, sample, behaviour, use);
        else
            add_read(writer, list, sample, advances[use], prefers_own);
    }
}

static void write_reads(struct writer *writer)
{
    text_list_sort(&writer->reads);
    ARRAY_EACH(name, &writer->reads) {
        const char *number = *name + strlen(*name);
        while (isdigit((unsigned char)number[-1]))
            number--;
        buffer_printf(&writer->exceptions->reads, "def %s : SchedReadAdvance<%s%s>;\n", *name,
                      text_matches(*name, "*ReadBefore*") ? "-" : "", number);
    }
}

static void add_override(struct writer *writer, const struct sample *sample,
                         const struct behaviour *behaviour, const struct timing *own)
{
    const struct sched_opcode *opcode = sample->opcode;
    struct exceptions *exceptions = writer->exceptions;
    const struct timing *timing = &behaviour->timing;
    struct buffer *section = behaviour->case_count > 0                   ? &exceptions->variants
                             : instrw_shares_writes(opcode, timing, own) ? &exceptions->late_reads
                                                                         : &exceptions->own_writes;
    if (section == &exceptions->late_reads &&
        memcmp(timing->advances, own->advances, sizeof own->advances) == 0)
        return;
    text_list list = {0};
    if (section == &exceptions->late_reads) {
        ARRAY_EACH(write, &opcode->own.writes)
            text_list_add(&list, (*write)->name);
    } else {
        if (section == &exceptions->variants)
            add_write_variant(writer, &list, opcode, behaviour);
        else
            add_class_or_write(writer, &list, opcode, &timing->cost);
        add_later_writes(writer, &list, opcode, timing);
    }
    add_reads(writer, &list, sample, behaviour, section == &exceptions->late_reads);
    struct buffer key = {0};
    ARRAY_EACH(name, &list)
        buffer_printf(&key, "%s ", *name);
    add_to_group(&writer->overrides, buffer_text(&key), section, opcode);
    exceptions->opcode_count++;
    exceptions->late_count += section == &exceptions->late_reads;
    buffer_free(&key);
    text_list_free(&list);
}

static void add_opcode(struct writer *writer, const struct sched_opcode *opcode,
                       const struct profile *profile)
{
    struct timing own;
    struct behaviour behaviour;
    defaults_timing(writer->defaults, opcode, &own);
    behaviour_find(&behaviour, &own, profile, writer->units->machine);
    add_override(writer, profile->samples.items, &behaviour, &own);
    if (behaviour.is_eliminated)
        add_to_group(&writer->moves, "TruePred", NULL, opcode);
    if (behaviour.breaks_dependency) {
        struct buffer condition = {0};
        condition_append(&condition, &behaviour.same_sources, writer->units->prefix);
        add_to_group(behaviour.is_zero_idiom ? &writer->zero_idioms : &writer->other_idioms,
                     buffer_text(&condition), NULL, opcode);
        buffer_free(&condition);
    }
}

/* In the order of the file, so that each write is defined before its first use. */
static int compare_groups(const void *left, const void *right)
{
    const struct group *first = left;
    const struct group *second = right;
    if (first->section != second->section)
        return first->section < second->section ? -1 : 1;
    return strverscmp(first->key, second->key);
}

static void write_overrides(struct writer *writer)
{
    if (writer->overrides.all.items)
        qsort(writer->overrides.all.items, writer->overrides.all.count,
              sizeof *writer->overrides.all.items, compare_groups);
    ARRAY_EACH(group, &writer->overrides.all) {
        text_list list = {0};
        text_list_split(&list, group->key, " ");
        flush_definitions(writer, group->section, &list);
        instrw_append(group->section, &list, &group->opcodes);
        text_list_free(&list);
    }
}

static void write_function(struct buffer *text, const char *function, const char *kind,
                           const struct groups *groups)
{
    ARRAY_EACH(group, &groups->all) {
        if (group == groups->all.items)
            buffer_printf(text, "\ndef : %s<[\n", function);
        buffer_printf(text, "  %s<[\n%*s", kind, CLASS_INDENT, "");
        tablegen_append_wrapped(text, &group->opcodes, CLASS_INDENT);
        buffer_printf(text, "\n  ], %s>%s\n", group->key,
                      group + 1 < groups->all.items + groups->all.count ? "," : "\n]>;");
    }
}

void exceptions_write(struct exceptions *exceptions, const struct profiles *profiles,
                      const struct defaults *defaults, struct units *units)
{
    struct writer writer = {exceptions, defaults, units};
    ARRAY_EACH(opcode, &profiles->schedule->opcodes)
        if (profiles_find(profiles, opcode)->samples.count > 0)
            add_opcode(&writer, opcode, profiles_find(profiles, opcode));
    write_overrides(&writer);
    write_reads(&writer);
    write_function(&exceptions->renaming, "IsOptimizableRegisterMove",
                   "InstructionEquivalenceClass", &writer.moves);
    write_function(&exceptions->renaming, "IsZeroIdiomFunction", "DepBreakingClass",
                   &writer.zero_idioms);
    write_function(&exceptions->renaming, "IsDepBreakingFunction", "DepBreakingClass",
                   &writer.other_idioms);
    free_groups(&writer.overrides);
    free_groups(&writer.moves);
    free_groups(&writer.zero_idioms);
    free_groups(&writer.other_idioms);
    lookup_free(&writer.names);
    lookup_free(&writer.variants);
    text_list_free(&writer.definitions);
    text_list_free(&writer.variant_names);
    text_list_free(&writer.reads);
}
