/* Which pairs of instructions share a dispatch slot. A group is the pair and six fillers; in the
 * baseline a seventh filler stands in for the second of the pair. */
#include "planner/core/x86/code.h"

enum {
    ONE = RBX, /* holds 1 */
};

/* No result is zero, so that no branch is taken. */
static void add_group(struct core_point *point, uint8_t subject)
{
    struct snippet *snippet = point->snippet;
    const char *const *pair = point->fact->forms;
    snippet->state.gprs[subject] = (1ULL << 40) + 1;
    struct arguments arguments = {.registers = {subject, ONE}, AT(BASE, 0), .immediate = 1};
    snippet_emit(snippet, pair[0], arguments);
    arguments.immediate = 0;
    if (!point->is_baseline)
        snippet_emit(snippet, pair[1], arguments);
    code_complete_group(point);
}

/* Two registers in turn, because one would make a chain of a cycle for each group. */
static void build_pair(struct core_point *point)
{
    code_add_memory(point->snippet);
    point->snippet->state.gprs[ONE] = 1;
    add_group(point, R9);
    add_group(point, R10);
    point->snippet->copies = 2;
}

/* In the baseline the same form has a plain address. */
static void build_split(struct core_point *point)
{
    struct snippet *snippet = point->snippet;
    code_add_memory(snippet);
    struct address address = {(uint8_t)point->fact->sizes[0], BASE, RDX};
    EMIT(snippet, point->fact->forms[0], .registers = {0, 1},
         .address = point->is_baseline ? (struct address){SHAPE_BASE, BASE} : address);
    code_complete_group(point);
}

#define SPLIT(name, form, shape)                                                                   \
    {                                                                                              \
        "splits_" name, "boolean", METHOD_TEST, build_split, ONE_POINT,                            \
            .parameter = (GROUP_SLOTS + 1.0) / GROUP_SLOTS, .forms = {form}, .sizes = {shape},     \
    }
#define PAIR(name, first, second)                                                                  \
    {                                                                                              \
        "fuses_" name, "boolean", METHOD_TEST, build_pair, ONE_POINT,                              \
            .parameter = (GROUP_SLOTS - 1.0) / GROUP_SLOTS, .forms = {first, second},              \
    }

const struct core_fact fusion_facts[] = {
    PAIR("cmp_jcc", "cmp r64, r64", "jz rel8"),
    PAIR("test_jcc", "test r64, r64", "jz rel8"),
    PAIR("add_jcc", "add r64, r64", "jz rel8"),
    PAIR("sub_jcc", "sub r64, r64", "jz rel8"),
    PAIR("and_jcc", "and r64, r64", "jz rel8"),
    PAIR("or_jcc", "or r64, r64", "jz rel8"),
    PAIR("xor_jcc", "xor r64, r64", "jz rel8"),
    PAIR("inc_jcc", "inc r64", "jz rel8"),
    PAIR("dec_jcc", "dec r64", "jz rel8"),
    PAIR("cmp_js", "cmp r64, r64", "js rel8"),
    PAIR("cmp_immediate_jcc", "cmp r64, imm8", "jz rel8"),
    PAIR("cmp_memory_jcc", "cmp r64, m64", "jz rel8"),
    PAIR("cmp_memory_immediate_jcc", "cmp m64, imm8", "jz rel8"),
    PAIR("mov_add", "mov r64, r64", "add r64, r64"),
    PAIR("mov_shift", "mov r64, r64", "shl r64, 1"),
    PAIR("add_nop", "add r64, r64", "nop"),
    {0},
};

const struct core_fact splitting_facts[] = {
    SPLIT("indexed_operand", "vpaddd xmm, xmm, m128", SHAPE_BASE | SHAPE_INDEX),
    SPLIT("relative_immediate", "cmp m32, imm8", SHAPE_RIP | SHAPE_DISP32),
    {0},
};
