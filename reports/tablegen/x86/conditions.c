#include "reports/tablegen/x86/conditions.h"

#include <string.h>

/* The parts of an address, from its first operand. */
enum part {
    BASE,
    SCALE,
    INDEX,
    DISPLACEMENT,
};

/* Before code is emitted, a base may be a frame index and a displacement a symbol. */
#define NO_BASE "CheckIsRegOperand<Op>, CheckInvalidRegOperand<Op>"
#define IS_RIP "CheckIsRegOperand<Op>, CheckRegOperand<Op, RIP>"
#define NO_INDEX "CheckInvalidRegOperand<!add(Op, 2)>"
#define NO_DISPLACEMENT "CheckIsImmOperand<!add(Op, 3)>, CheckZeroOperand<!add(Op, 3)>"

struct condition_rule {
    const char *name;
    enum sched_operand operand;
    bool (*holds)(const char *const *operands);
    const char *definition; /* NULL for one of LLVM's own */
};

static bool has_three_parts(const char *const *address)
{
    return *address[BASE] && *address[INDEX] && !text_equal(address[DISPLACEMENT], "0");
}

static bool is_scaled(const char *const *address)
{
    return !text_equal(address[SCALE], "1");
}

static bool is_scaled_from_base(const char *const *address)
{
    return *address[BASE] && is_scaled(address);
}

static bool is_indexed(const char *const *address)
{
    return *address[INDEX];
}

static bool is_rip_relative(const char *const *address)
{
    return text_equal(address[BASE], "RIP");
}

static bool has_no_base(const char *const *address)
{
    return !*address[BASE];
}

static bool is_base_alone(const char *const *address)
{
    return !is_rip_relative(address) && !*address[INDEX] && text_equal(address[DISPLACEMENT], "0");
}

static bool is_high_byte(const char *const *operands)
{
    return text_matches(*operands, "?H");
}

static const struct condition_rule rules[] = {
    {"HasThreeParts", SCHED_BASE, has_three_parts,
     "CheckAll<[\n  CheckNot<CheckAll<[" NO_BASE "]>>,\n  CheckNot<" NO_INDEX ">,\n"
     "  CheckNot<CheckAll<[" NO_DISPLACEMENT "]>>\n]>"},
    {"IsScaled", SCHED_BASE, is_scaled, "CheckNot<CheckImmOperand<!add(Op, 1), 1>>"},
    {"IsIndexed", SCHED_BASE, is_indexed, "CheckNot<" NO_INDEX ">"},
    {"IsScaledFromBase", SCHED_BASE, is_scaled_from_base,
     "CheckAll<[\n  CheckNot<CheckAll<[" NO_BASE "]>>,\n"
     "  CheckNot<CheckImmOperand<!add(Op, 1), 1>>\n]>"},
    {"IsRipRelative", SCHED_BASE, is_rip_relative, "CheckAll<[\n  " IS_RIP "\n]>"},
    {"HasNoBase", SCHED_BASE, has_no_base, "CheckAll<[\n  " NO_BASE "\n]>"},
    {"IsBaseAlone", SCHED_BASE, is_base_alone,
     "CheckAll<[\n  CheckNot<CheckAll<[" IS_RIP "]>>,\n  " NO_INDEX ",\n  " NO_DISPLACEMENT "\n]>"},
    {"IsHighByte", SCHED_REGISTER, is_high_byte,
     "CheckAny<[\n  CheckRegOperand<Op, AH>, CheckRegOperand<Op, BH>,\n"
     "  CheckRegOperand<Op, CH>, CheckRegOperand<Op, DH>\n]>"},
};

static const struct condition_rule condition_code = {
    "HasCondition", SCHED_CONDITION, NULL,
    "CheckAny<\n  !foreach(Code, Codes, CheckImmOperand_s<Op, \"X86::COND_\" # Code>)\n>"};
static const struct condition_rule same_sources = {"CheckSameRegOperand", SCHED_REGISTER};

static unsigned code_of(const struct sample *sample, size_t operand)
{
    return 1U << (strtol(sample->operands[operand], NULL, 10) & 15);
}

bool condition_holds(const struct condition *condition, const struct sample *sample)
{
    if (condition->rule == &condition_code)
        return code_of(sample, condition->operand) & condition->codes;
    return condition->rule->holds && condition->rule->holds(sample->operands + condition->operand);
}

void conditions_of(condition_list *conditions, const struct sample *sample)
{
    const struct sched_opcode *opcode = sample->opcode;
    for (size_t i = 0; i < opcode->operands.count; i++) {
        enum sched_operand kind = opcode->operands.items[i];
        bool is_whole = kind != SCHED_BASE || (i + SCALE < opcode->operands.count &&
                                               opcode->operands.items[i + SCALE] == SCHED_SCALE);
        TABLE_EACH(rule, rules)
            if (rule->operand == kind && is_whole && rule->holds(sample->operands + i))
                *ARRAY_PUSH(conditions) = (struct condition){rule, i};
        if (kind == SCHED_CONDITION)
            *ARRAY_PUSH(conditions) = (struct condition){&condition_code, i, code_of(sample, i)};
    }
}

bool condition_same_sources(struct condition *condition, const struct sched_opcode *opcode)
{
    const enum sched_operand *sources = opcode->operands.items + opcode->def_count;
    *condition = (struct condition){&same_sources, opcode->def_count};
    return opcode->operands.count == opcode->def_count + 2 && sources[0] == SCHED_REGISTER &&
           sources[1] == SCHED_REGISTER;
}

bool condition_join(struct condition *condition, const struct condition *other)
{
    bool can_join = condition->codes && other->codes;
    condition->codes |= can_join ? other->codes : 0;
    return can_join;
}

void condition_append(struct buffer *text, const struct condition *condition, const char *prefix)
{
    static const char *const codes[] = {"O", "NO", "B", "AE", "E", "NE", "BE", "A",
                                        "S", "NS", "P", "NP", "L", "GE", "LE", "G"};
    const struct condition_rule *rule = condition->rule;
    size_t operand = condition->operand;
    if (rule == &same_sources) {
        if (operand == 1)
            buffer_append_text(text, "ZeroIdiomPredicate");
        else
            buffer_printf(text, "%s<%zu, %zu>", rule->name, operand, operand + 1);
        return;
    }
    buffer_printf(text, "%s%s<%zu", prefix, rule->name, operand);
    const char *before = ", [";
    for (size_t code = 0; code < COUNT_OF(codes); code++) {
        if (condition->codes >> code & 1) {
            buffer_printf(text, "%s\"%s\"", before, codes[code]);
            before = ", ";
        }
    }
    buffer_append_text(text, condition->codes ? "]>" : ">");
}

static void append_class(struct buffer *text, const char *uses, const char *prefix,
                         const struct condition_rule *rule)
{
    struct buffer name = {0};
    buffer_printf(&name, "%s%s<", prefix, rule->name);
    if (strstr(uses, buffer_text(&name)))
        buffer_printf(text, "\nclass %sint Op%s> : %s;\n", buffer_text(&name),
                      rule == &condition_code ? ", list<string> Codes" : "", rule->definition);
    buffer_free(&name);
}

void conditions_append_classes(struct buffer *text, const char *uses, const char *prefix)
{
    TABLE_EACH(rule, rules)
        append_class(text, uses, prefix, rule);
    append_class(text, uses, prefix, &condition_code);
}
