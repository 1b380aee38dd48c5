#include "planner/x86/values.h"

#include <stdio.h>
#include <string.h>

enum {
    ORDINARY_INTEGER = 3,
    EXTENDED_SIZE = 10,
};

static struct pattern repeated(const void *lane, size_t size, size_t stride)
{
    struct pattern pattern = {0};
    for (size_t offset = 0; offset < sizeof pattern.bytes; offset += stride)
        memcpy(pattern.bytes + offset, lane, size);
    return pattern;
}

struct pattern pattern_of_integer(uint64_t value, unsigned lane_bits)
{
    return repeated(&value, lane_bits / 8, lane_bits / 8);
}

/* Truncates; right for zero and for the normal range of a half. */
static uint16_t half_of(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const uint32_t bias_difference = (127 - 15) << 23;
    return bits == 0 ? 0 : (uint16_t)((bits - bias_difference) >> 13);
}

struct pattern pattern_of_float(long double value, enum element element)
{
    float single = (float)value;
    double twice = (double)value;
    switch (element) {
    case ELEMENT_HALF:
        return pattern_of_integer(half_of(single), 16);
    case ELEMENT_SINGLE:
        return repeated(&single, sizeof single, sizeof single);
    case ELEMENT_DOUBLE:
        return repeated(&twice, sizeof twice, sizeof twice);
    default:
        return repeated(&value, EXTENDED_SIZE, sizeof value);
    }
}

struct pattern pattern_of_subnormal(enum element element)
{
    const uint64_t mantissa = 0x135;
    return pattern_of_integer(mantissa, element == ELEMENT_HALF     ? 16
                                        : element == ELEMENT_SINGLE ? 32
                                                                    : 64);
}

struct pattern pattern_of_lane_numbers(unsigned lane_bits)
{
    struct pattern pattern = {0};
    for (size_t lane = 0; lane < sizeof pattern.bytes * 8 / lane_bits; lane++)
        pattern.bytes[lane * lane_bits / 8] = (uint8_t)lane;
    return pattern;
}

uint64_t pattern_low_word(const struct pattern *pattern)
{
    uint64_t word = 0;
    memcpy(&word, pattern->bytes, sizeof word);
    return word;
}

static const char *rule_for_class(const struct subject *subject, const char *key, const char *data)
{
    char classed[2 * OPERAND_NAME_SIZE];
    stpcpy(stpcpy(stpcpy(classed, key), "."), data);
    const char *value = subject_rule(subject, classed);
    return value ? value : subject_rule(subject, key);
}

/* In VEX and EVEX code, a destination that is read is only merged into, or only added to. */
static bool is_float_input(const struct form *form, const struct operand *operand)
{
    return operand->reads && operand->element != ELEMENT_INTEGER &&
           (!operand->writes || form->opcode.scheme == SCHEME_LEGACY);
}

static const char *input_rule(const struct subject *subject, const struct operand *operand,
                              const char *data)
{
    const struct form *form = &subject->form;
    const char *list = rule_for_class(subject, "inputs", data);
    if (!list || !is_float_input(form, operand))
        return NULL;
    for (const struct operand *earlier = form->operands; earlier < operand; earlier++)
        if (is_float_input(form, earlier) && strchr(list, ' '))
            list = strchr(list, ' ') + 1;
    return list;
}

static const char *find_rule(const struct subject *subject, const struct operand *operand,
                             const char *data)
{
    char name[OPERAND_NAME_SIZE];
    operand_write_name(operand, name);
    const char *rule = rule_for_class(subject, name, data);
    if (!rule && operand->kind == OPERAND_MEMORY)
        rule = rule_for_class(subject, "memory", data);
    if (!rule && operand->kind == OPERAND_REGISTER && operand->file == FILE_GPR &&
        operand->field == FIELD_FIXED)
        rule = rule_for_class(subject, gpr_name(operand->number), data);
    return rule ? rule : input_rule(subject, operand, data);
}

/* Narrow memory operands repeat at their own width, so that every aligned address holds one. */
static struct pattern integer_for(const struct operand *operand, uint64_t value)
{
    unsigned bits = operand->bits;
    bool is_narrow = operand->kind == OPERAND_MEMORY && (bits == 8 || bits == 16 || bits == 32);
    if (operand->is_high_byte)
        value <<= 8;
    return pattern_of_integer(value, is_narrow ? bits : 64);
}

static struct pattern parse(const char *rule, const struct operand *operand)
{
    if (text_equal(rule, "ones"))
        return pattern_of_integer(UINT64_MAX, 64);
    if (text_starts_with(rule, "top:"))
        return integer_for(operand,
                           strtoull(rule + strlen("top:"), NULL, 0) >> (64 - operand->bits));
    if (operand->element != ELEMENT_INTEGER)
        return pattern_of_float(strtold(rule, NULL), operand->element);
    return integer_for(operand, strtoull(rule, NULL, 0));
}

const char *class_value(const char *data, const char *name)
{
    const char *sign = name && data ? strchr(data, '=') : NULL;
    return sign && strlen(name) == (size_t)(sign - data) && text_starts_with(data, name) ? sign + 1
                                                                                         : NULL;
}

struct operand_value operand_value(const struct subject *subject, const struct operand *operand,
                                   const char *data, bool changes)
{
    const char *rule = class_value(data, operand->name);
    if (!rule && subject->entry_count > 0)
        rule = find_rule(subject, operand, data);
    if (rule)
        return (struct operand_value){parse(rule, operand), true, text_equal(rule, "address")};
    /* Sums and products of these two never reach zero, and grow no faster than linearly. */
    if (operand->element != ELEMENT_INTEGER)
        return (struct operand_value){.pattern =
                                          pattern_of_float(changes ? 1.5 : 1, operand->element)};
    bool is_mask = operand->kind == OPERAND_REGISTER && operand->file == FILE_MASK;
    return (struct operand_value){
        .pattern = integer_for(operand, is_mask ? UINT64_MAX : ORDINARY_INTEGER)};
}
