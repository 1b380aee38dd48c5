#include "reports/llvm/schedule_records.h"

#include <regex.h>
#include <string.h>

enum {
    OPERANDS_IN_AN_ADDRESS = 5,
};

static void add_operand(struct sched_opcode *opcode, const struct record *type)
{
    static const enum sched_operand address[OPERANDS_IN_AN_ADDRESS] = {
        SCHED_BASE, SCHED_SCALE, SCHED_INDEX, SCHED_DISPLACEMENT, SCHED_SEGMENT};
    const char *kind = type ? record_text(type, OPERAND_TYPE) : "";
    size_t parts =
        type && type->fields[OPERAND_PARTS].count ? type->fields[OPERAND_PARTS].count - 1 : 0;
    if (parts == 0)
        *ARRAY_PUSH(&opcode->operands) = !*kind || text_equal(kind, "OPERAND_REGISTER")
                                             ? SCHED_REGISTER
                                         : text_equal(kind, "OPERAND_COND_CODE") ? SCHED_CONDITION
                                                                                 : SCHED_IMMEDIATE;
    /* A string instruction has a base alone and `movabs` a displacement, before any segment. */
    for (size_t i = 0; i < parts; i++)
        *ARRAY_PUSH(&opcode->operands) = parts == OPERANDS_IN_AN_ADDRESS ? address[i]
                                         : i > 0                         ? SCHED_SEGMENT
                                         : strstr(type->name, "offset")  ? SCHED_DISPLACEMENT
                                                                         : SCHED_BASE;
}

static void read_opcodes(struct schedule *schedule)
{
    struct lookup types = {0};
    schedule_index_records(schedule, &types, "DAGOperand");
    RECORD_EACH(record, schedule, "Instruction") {
        const char *form = record_text(record, OPCODE_FORM);
        lookup_add(&schedule->opcode_names, bytes_of_text(record->name),
                   (uint32_t)schedule->opcodes.count);
        struct sched_opcode *opcode = ARRAY_PUSH(&schedule->opcodes);
        *opcode =
            (struct sched_opcode){record->name,
                                  record->location,
                                  record,
                                  .implicit_defs = record->fields[OPCODE_DEFS],
                                  .implicit_uses = record->fields[OPCODE_USES],
                                  .predicates = record->fields[OPCODE_PREDICATES],
                                  .syntax = record_text(record, OPCODE_SYNTAX),
                                  .is_pseudo = !*form || text_equal(form, "Pseudo"),
                                  .is_locked = record_number(record, OPCODE_LOCK),
                                  .is_repeated = record_number(record, OPCODE_REP),
                                  .own = schedule_read_list(schedule, record->fields[OPCODE_LIST])};
        for (int field = OPCODE_OUTS; field <= OPCODE_INS; field++) {
            opcode->def_count = opcode->operands.count;
            for (size_t i = 1; i < record->fields[field].count; i++)
                add_operand(opcode,
                            schedule_find_record(schedule, &types, record->fields[field].items[i]));
        }
    }
    lookup_free(&types);
}

/* As in TableGen, a pattern needs to match only the start of a name. Most start with plain letters,
 * which spare nearly all opcodes the slow test. */
static void apply_pattern(struct schedule *schedule, const char *pattern,
                          const struct sched_override *override)
{
    pattern += *pattern == '^';
    size_t plain = strcspn(pattern, "()^$|*+?.[]\\{}");
    plain -= plain > 0 && pattern[plain] && strchr("*?{", pattern[plain]);
    int depth = 0;
    for (const char *at = pattern; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        plain = *at == '|' && depth == 0 ? 0 : plain;
    }
    struct buffer anchored = {0};
    regex_t expression;
    buffer_printf(&anchored, "^(%s)", pattern);
    if (regcomp(&expression, buffer_text(&anchored), REG_EXTENDED | REG_NOSUB) == 0) {
        ARRAY_EACH(opcode, &schedule->opcodes)
            if (strncmp(opcode->name, pattern, plain) == 0 &&
                regexec(&expression, opcode->name, 0, NULL, 0) == 0)
                opcode->override = override;
        regfree(&expression);
    }
    buffer_free(&anchored);
}

static void read_overrides(struct schedule *schedule)
{
    RECORD_EACH(record, schedule, "InstRW")
        if (schedule_owns(schedule, record))
            *ARRAY_PUSH(&schedule->overrides) = (struct sched_override){
                record->location, schedule_read_list(schedule, record->fields[OVERRIDE_LIST]),
                record->fields[OVERRIDE_LIST], record->fields[OVERRIDE_OPCODES]};
    ARRAY_EACH(override, &schedule->overrides) {
        bool are_patterns = false;
        for (size_t i = 0; i < override->selection.count; i++) {
            const char *word = override->selection.items[i];
            if (text_equal(word, "instrs") || text_equal(word, "instregex"))
                are_patterns = text_equal(word, "instregex");
            else if (are_patterns)
                apply_pattern(schedule, word, override);
            else if (schedule_opcode(schedule, word))
                schedule_opcode(schedule, word)->override = override;
        }
    }
}

void schedule_read_opcodes(struct schedule *schedule)
{
    read_opcodes(schedule);
    read_overrides(schedule);
}

static void append_fields(struct buffer *key, const struct record *record, int first, int end)
{
    for (int field = first; field < end; field++) {
        for (size_t i = 0; i < record->fields[field].count; i++)
            buffer_printf(key, "%s ", record->fields[field].items[i]);
        buffer_append_byte(key, ';');
    }
}

void schedule_append_encoding(struct buffer *key, const struct sched_opcode *opcode)
{
    append_fields(key, opcode->record, OPCODE_FORM, OPCODE_END);
}

void schedule_append_signature(struct buffer *key, const struct sched_opcode *opcode)
{
    buffer_printf(key, "%.*s ", (int)strcspn(opcode->syntax, " "), opcode->syntax);
    append_fields(key, opcode->record, OPCODE_OUTS, OPCODE_LIST);
    append_fields(key, opcode->record, OPCODE_SCHEME, OPCODE_END);
}
