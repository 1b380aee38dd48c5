#include "reports/llvm/schedule_records.h"

#include <string.h>

/* Some fields go by another name in older sources. */
static const char *const kinds[] = {
    "Processor:SchedModel:Name:Features:TuneFeatures",
    "SchedMachineModel",
    "PfmIssueCounter:ResourceName",
    "SubtargetFeature:FieldName:Value",
    "ProcResourceKind:SchedModel:NumUnits:BufferSize:Super:Resources",
    "SchedWrite:Folded:Writes:Variants",
    "SchedRead",
    "SchedVar:Selected",
    ("ProcWriteResources:SchedModel:WriteType:ProcResources:ReleaseAtCycles:ResourceCycles:Latency:"
     "NumMicroOps:Unsupported"),
    "ProcReadAdvance:SchedModel:ReadType:Cycles",
    "SchedAlias:SchedModel:MatchRW:AliasRW",
    "DAGOperand:MIOperandInfo:OperandType",
    ("Instruction:OutOperandList:InOperandList:Defs:Uses:SchedRW:Predicates:AsmString:"
     "hasLockPrefix:"
     "hasREPPrefix:Form:Opcode:OpMap:OpPrefix:hasREX_W:HasVEX_W:hasVEX_4V:OpEnc:OpSize:AdSize:"
     "hasVEX_L:hasEVEX_L2:hasEVEX_K:hasEVEX_Z:hasEVEX_B:hasEVEX_NF:explicitOpPrefix"),
    "InstRW:SchedModel:OperandReadWrites:Instrs",
    NULL};

bool schedule_owns(const struct schedule *schedule, const struct record *record)
{
    return schedule->model && text_equal(record_text(record, MODEL), schedule->model);
}

const struct record *schedule_find_record(const struct schedule *schedule,
                                          const struct lookup *names, const char *name)
{
    const uint32_t *index = lookup_find(names, bytes_of_text(name));
    return index ? &schedule->records.all.items[*index] : NULL;
}

void schedule_index_records(const struct schedule *schedule, struct lookup *names, const char *kind)
{
    RECORD_EACH(record, schedule, kind)
        lookup_add(names, bytes_of_text(record->name),
                   (uint32_t)(record - schedule->records.all.items));
}

struct sched_opcode *schedule_opcode(const struct schedule *schedule, const char *name)
{
    const uint32_t *index = lookup_find(&schedule->opcode_names, bytes_of_text(name));
    return index ? &schedule->opcodes.items[*index] : NULL;
}

struct sched_write *schedule_write(const struct schedule *schedule, const char *name)
{
    const uint32_t *index = lookup_find(&schedule->write_names, bytes_of_text(name));
    return index ? &schedule->writes.items[*index] : NULL;
}

struct sched_read *schedule_read(const struct schedule *schedule, const char *name)
{
    const uint32_t *index = lookup_find(&schedule->read_names, bytes_of_text(name));
    return index ? &schedule->reads.items[*index] : NULL;
}

struct sched_resource *schedule_resource(const struct schedule *schedule, const char *name)
{
    ARRAY_EACH(resource, &schedule->resources)
        if (text_equal(resource->name, name))
            return resource;
    return NULL;
}

const struct sched_list *schedule_list(const struct sched_opcode *opcode)
{
    return opcode->override ? &opcode->override->list : &opcode->own;
}

static const struct record *find_cpu(const struct schedule *schedule, const char *cpu)
{
    RECORD_EACH(record, schedule, "Processor")
        if (text_equal(record_text(record, CPU_NAME), cpu))
            return record;
    return NULL;
}

static bool is_shared(struct location location)
{
    return text_equal(location.file, "X86Schedule.td") || !text_starts_with(location.file, "X86");
}

static void read_model(struct schedule *schedule, const char *cpu)
{
    const struct record *processor = find_cpu(schedule, cpu);
    if (!processor)
        return;
    schedule->model = record_text(processor, MODEL);
    RECORD_EACH(record, schedule, "SchedMachineModel")
        if (text_equal(record->name, schedule->model))
            schedule->location = record->location;
    schedule->has_own_file = schedule->location.file && !is_shared(schedule->location);
    RECORD_EACH(record, schedule, "Processor")
        if (schedule_owns(schedule, record))
            text_list_add(&schedule->cpus, record_text(record, CPU_NAME));
    RECORD_EACH(record, schedule, "ProcResourceKind")
        if (schedule_owns(schedule, record))
            *ARRAY_PUSH(&schedule->resources) = (struct sched_resource){
                record->name, record->location, record_number(record, UNIT_COUNT),
                record_number(record, UNIT_BUFFER), .members = record->fields[UNIT_MEMBERS]};
    RECORD_EACH(record, schedule, "ProcResourceKind")
        if (schedule_owns(schedule, record))
            schedule_resource(schedule, record->name)->super =
                schedule_resource(schedule, record_text(record, UNIT_SUPER));
    RECORD_EACH(record, schedule, "PfmIssueCounter")
        if (schedule_resource(schedule, record_text(record, COUNTER_RESOURCE)))
            schedule_resource(schedule, record_text(record, COUNTER_RESOURCE))->has_counter = true;
}

static int compare_declarations(const void *left, const void *right)
{
    const struct sched_write *first = left;
    const struct sched_write *second = right;
    int lines = first->declared.line - second->declared.line;
    return lines ? lines : strcmp(first->name, second->name);
}

static void declare(struct schedule *schedule)
{
    RECORD_EACH(record, schedule, "SchedWrite")
        *ARRAY_PUSH(&schedule->writes) = (struct sched_write){
            record->name, .declared = record->location, .is_shared = is_shared(record->location)};
    if (schedule->writes.items)
        qsort(schedule->writes.items, schedule->writes.count, sizeof *schedule->writes.items,
              compare_declarations);
    ARRAY_EACH(write, &schedule->writes)
        lookup_add(&schedule->write_names, bytes_of_text(write->name),
                   (uint32_t)(write - schedule->writes.items));
    RECORD_EACH(record, schedule, "SchedRead") {
        lookup_add(&schedule->read_names, bytes_of_text(record->name),
                   (uint32_t)schedule->reads.count);
        *ARRAY_PUSH(&schedule->reads) =
            (struct sched_read){record->name, .is_shared = is_shared(record->location)};
    }
}

static void add_writes(const struct schedule *schedule, sched_writes *writes, struct words names)
{
    for (size_t i = 0; i < names.count; i++)
        if (schedule_write(schedule, names.items[i]))
            *ARRAY_PUSH(writes) = schedule_write(schedule, names.items[i]);
}

struct sched_list schedule_read_list(const struct schedule *schedule, struct words names)
{
    struct sched_list list = {0};
    add_writes(schedule, &list.writes, names);
    for (size_t i = 0; i < names.count; i++)
        if (schedule_read(schedule, names.items[i]))
            *ARRAY_PUSH(&list.reads) = schedule_read(schedule, names.items[i]);
    return list;
}

static void read_compound_writes(struct schedule *schedule)
{
    struct lookup cases = {0};
    schedule_index_records(schedule, &cases, "SchedVar");
    RECORD_EACH(record, schedule, "SchedWrite") {
        struct sched_write *write = schedule_write(schedule, record->name);
        struct words variants = record->fields[WRITE_VARIANTS];
        write->folded = schedule_write(schedule, record_text(record, WRITE_FOLDED));
        write->is_variant = variants.count > 0;
        add_writes(schedule, &write->parts, record->fields[WRITE_PARTS]);
        for (size_t i = 0; i < variants.count; i++) {
            const struct record *choice = schedule_find_record(schedule, &cases, variants.items[i]);
            if (schedule->has_own_file &&
                text_equal(record->location.file, schedule->location.file))
                ARRAY_EACH(part, &write->parts)
                    (*part)->is_special_case = true;
            write->parts.count = 0;
            if (choice)
                add_writes(schedule, &write->parts, choice->fields[CASE_SELECTED]);
        }
        if (write->parts.count > 0)
            write->location = record->location;
    }
    lookup_free(&cases);
}

/* A WriteRes or a ReadAdvance names what it is for. A SchedWriteRes or a SchedReadAdvance is it. */
static const char *subject_of(const struct record *record, int field)
{
    return *record_text(record, field) ? record_text(record, field) : record->name;
}

static void read_figures(struct schedule *schedule, const struct record *record)
{
    struct sched_write *write = NULL;
    struct sched_read *read = NULL;
    if (text_equal(record->kind, "ProcWriteResources") &&
        (write = schedule_write(schedule, subject_of(record, COST_WRITE)))) {
        write->location = record->location;
        write->is_unsupported = record_number(record, COST_UNSUPPORTED);
        write->latency = record_number(record, COST_LATENCY);
        write->uops = record_number(record, COST_UOPS);
        write->resources = record->fields[COST_RESOURCES];
        write->cycles =
            record->fields[record->fields[COST_CYCLES].count ? COST_CYCLES : COST_OLD_CYCLES];
    } else if (text_equal(record->kind, "ProcReadAdvance") &&
               (read = schedule_read(schedule, subject_of(record, ADVANCE_READ)))) {
        read->location = record->location;
        read->advance = record_number(record, ADVANCE_CYCLES);
    } else if (text_equal(record->kind, "SchedAlias") &&
               (write = schedule_write(schedule, record_text(record, ALIAS_MATCH)))) {
        write->location = record->location;
        write->is_alias = true;
        write->parts.count = 0;
        add_writes(schedule, &write->parts, record->fields[ALIAS_TARGET]);
    }
}

bool schedule_load(struct schedule *schedule, const struct llvm *llvm, const char *root,
                   const char *cpu, struct error *error)
{
    struct llvm_sources sources;
    *schedule = (struct schedule){0};
    bool ok = llvm_sources_open(&sources, llvm, root, error) &&
              records_load(&schedule->records, &sources, kinds, error);
    llvm_sources_close(&sources);
    if (!ok)
        return false;
    read_model(schedule, cpu);
    declare(schedule);
    read_compound_writes(schedule);
    ARRAY_EACH(record, &schedule->records.all)
        if (schedule_owns(schedule, record))
            read_figures(schedule, record);
    schedule_read_opcodes(schedule);
    return true;
}

static void free_list(struct sched_list *list)
{
    free(list->writes.items);
    free(list->reads.items);
}

void schedule_free(struct schedule *schedule)
{
    ARRAY_EACH(write, &schedule->writes)
        free(write->parts.items);
    ARRAY_EACH(override, &schedule->overrides)
        free_list(&override->list);
    ARRAY_EACH(opcode, &schedule->opcodes) {
        free(opcode->operands.items);
        free_list(&opcode->own);
    }
    text_list_free(&schedule->cpus);
    free(schedule->resources.items);
    free(schedule->writes.items);
    free(schedule->reads.items);
    free(schedule->overrides.items);
    free(schedule->opcodes.items);
    lookup_free(&schedule->write_names);
    lookup_free(&schedule->read_names);
    lookup_free(&schedule->opcode_names);
    records_free(&schedule->records);
}

bool schedule_features(const struct schedule *schedule, const char *cpu, struct words *features,
                       struct words *tuning)
{
    const struct record *processor = find_cpu(schedule, cpu);
    *features = processor ? processor->fields[CPU_FEATURES] : (struct words){0};
    *tuning = processor ? processor->fields[CPU_TUNING] : (struct words){0};
    return processor;
}

const char *schedule_feature_of(const struct schedule *schedule, const char *predicate)
{
    if (!text_starts_with(predicate, "Has") && !text_starts_with(predicate, "Use"))
        return NULL;
    RECORD_EACH(record, schedule, "SubtargetFeature")
        if (text_equal(record_text(record, FEATURE_FIELD), predicate) ||
            text_equal(record_text(record, FEATURE_VALUE), predicate + strlen("Has")))
            return record->name;
    return NULL;
}
