#include "reports/analysis/x86/fusion.h"

#include "support/text.h"

#include <math.h>
#include <stdio.h>

static bool fuses_with_branch(const struct machine *machine, const struct form *first,
                              const struct form *branch)
{
    bool is_test = text_equal(first->mnemonic, "test") || text_equal(first->mnemonic, "and");
    bool compares = text_equal(first->mnemonic, "test") || text_equal(first->mnemonic, "cmp");
    const struct operand *memory = form_explicit_address(first);
    if (!branch->flags_read || branch->flags_read & ~first->flags_written ||
        (memory && (memory->writes || first->shape & SHAPE_RIP)))
        return false;
    char fact[2 * FORM_NAME_SIZE];
    snprintf(fact, sizeof fact, "fuses_%s_jcc", first->mnemonic);
    double fuses = machine_fact(machine, fact);
    bool tests_one_odd_flag = branch->flags_read == FLAG_SF || branch->flags_read == FLAG_OF ||
                              branch->flags_read == FLAG_PF;
    /* Without the facts, only what every core fuses. */
    return (isnan(fuses) ? compares : fuses > 0) &&
           (is_test || !tests_one_odd_flag || machine_fact(machine, "fuses_cmp_js") > 0) &&
           (!memory ||
            machine_fact(machine, form_has_immediate(first) ? "fuses_cmp_memory_immediate_jcc"
                                                            : "fuses_cmp_memory_jcc") > 0);
}

/* Together they are one instruction with a destination of its own. */
static bool fuses_with_move(const struct machine *machine, const struct form *move,
                            const struct form *next)
{
    static const char *const sums[] = {"add", "sub", "and", "or", "xor", "inc", "dec", "not", NULL};
    static const char *const shifts[] = {"shl", "shr", "sar", NULL};
    const struct operand *target = &move->operands[0];
    if (!text_equal(move->mnemonic, "mov") || !operand_is_gpr(target) ||
        !operand_is_gpr(&move->operands[1]) || target->register_bits < 32 ||
        !operand_is_gpr(&next->operands[0]) || next->operands[0].number != target->number ||
        next->operands[0].register_bits != target->register_bits || form_explicit_address(next) ||
        (next->operand_count > 1 && operand_is_gpr(&next->operands[1]) &&
         next->operands[1].number == target->number))
        return false;
    return text_is_one_of(next->mnemonic, sums) ||
           (text_is_one_of(next->mnemonic, shifts) && machine_fact(machine, "fuses_mov_shift") > 0);
}

void fusion_apply(const struct habits *habits, const struct decoded_instruction *decoded,
                  struct loop_instruction *instructions, size_t count)
{
    for (size_t i = count; i-- > 1;) {
        const struct form *first = &decoded[i - 1].form;
        const struct form *second = &decoded[i].form;
        instructions[i - 1].is_fused =
            !instructions[i].is_fused &&
            (second->branch == BRANCH_CONDITIONAL
                 ? fuses_with_branch(habits->machine, first, second)
                 : habits->fuses_moves && fuses_with_move(habits->machine, first, second));
    }
    for (size_t i = 0; i < count && habits->fuses_no_operations; i++) {
        const struct loop_instruction *before = &instructions[(i + count - 1) % count];
        const struct machine_form *form = instructions[i].form;
        if (decoded[i].kind == KIND_NO_OPERATION && form && count > 1 && before->extra_slots >= 0 &&
            !before->is_taken)
            instructions[i].extra_slots = isnan(form->slots) ? -1 : -form->slots;
    }
}
