/* What the files that read a schedule share. */
#pragma once

#include "reports/llvm/schedule.h"

/* The fields of each kind of record, as schedule.c asks for them. That of the model comes first
 * where there is one. */
enum {
    MODEL
};
enum {
    CPU_NAME = 1,
    CPU_FEATURES,
    CPU_TUNING
};
enum {
    COUNTER_RESOURCE
};
enum {
    FEATURE_FIELD,
    FEATURE_VALUE
};
enum {
    UNIT_COUNT = 1,
    UNIT_BUFFER,
    UNIT_SUPER,
    UNIT_MEMBERS
};
enum {
    WRITE_FOLDED,
    WRITE_PARTS,
    WRITE_VARIANTS
};
enum {
    COST_WRITE = 1,
    COST_RESOURCES,
    COST_CYCLES,
    COST_OLD_CYCLES,
    COST_LATENCY,
    COST_UOPS,
    COST_UNSUPPORTED
};
enum {
    ADVANCE_READ = 1,
    ADVANCE_CYCLES
};
enum {
    ALIAS_MATCH = 1,
    ALIAS_TARGET
};
enum {
    CASE_SELECTED
};
enum {
    OVERRIDE_LIST = 1,
    OVERRIDE_OPCODES
};
enum {
    OPERAND_PARTS,
    OPERAND_TYPE
};
enum {
    OPCODE_OUTS,
    OPCODE_INS,
    OPCODE_DEFS,
    OPCODE_USES,
    OPCODE_LIST,
    OPCODE_PREDICATES,
    OPCODE_SYNTAX,
    OPCODE_LOCK,
    OPCODE_REP,
    OPCODE_FORM,                     /* the encoding starts here */
    OPCODE_SCHEME = OPCODE_FORM + 7, /* from here on it is the same with the operands swapped */
    OPCODE_END = OPCODE_SCHEME + 10,
};

#define RECORD_EACH(record, schedule, its_kind)                                                    \
    ARRAY_EACH(record, &(schedule)->records.all)                                                   \
        if (text_equal((record)->kind, its_kind))

/* Whether the record is of the schedule's model. */
bool schedule_owns(const struct schedule *schedule, const struct record *record);
/* The first fills `names` with the records of a kind, for the second. */
void schedule_index_records(const struct schedule *schedule, struct lookup *names,
                            const char *kind);
const struct record *schedule_find_record(const struct schedule *schedule,
                                          const struct lookup *names, const char *name);
struct sched_list schedule_read_list(const struct schedule *schedule, struct words names);
/* With their overrides, once the writes and reads are there. */
void schedule_read_opcodes(struct schedule *schedule);
