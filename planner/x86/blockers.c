#include "planner/x86/blockers.h"

#include "isa/x86/catalogue.h"

#include <string.h>

static void add_candidate(struct target *target, const char *pattern, char width,
                          const char *section, candidate_list *candidates)
{
    struct candidate candidate = {0};
    text_copy(candidate.form, sizeof candidate.form, pattern);
    for (char *wildcard = candidate.form; (wildcard = strchr(wildcard, '?'));)
        *wildcard = width;
    text_copy(candidate.kind, strcspn(section, " ") + 1, section);
    if (!features_missing(&target->features, catalogue_form(candidate.form)))
        *ARRAY_PUSH(candidates) = candidate;
}

void blockers_list_candidates(struct target *target, candidate_list *candidates)
{
    struct config file = {0};
    config_load_asset(&file, "config/x86/blockers.ini");
    ARRAY_EACH(section, &file.sections) {
        const char *unless = config_value(section, "unless");
        if (unless && features_have(&target->features, unless))
            continue;
        text_list patterns = {0};
        text_list_split(&patterns, config_value(section, "forms"), "|\n");
        ARRAY_EACH(pattern, &patterns) {
            add_candidate(target, *pattern, 'x', section->name, candidates);
            if (strchr(*pattern, '?'))
                add_candidate(target, *pattern, 'z', section->name, candidates);
        }
        text_list_free(&patterns);
    }
    config_free(&file);
}

bool blockers_is_witness(const char *form)
{
    static const char *const witnesses[] = {
        "movsxd r64, r32",     "cmp r64, r64",  "lea r64, m [base+index]",
        "imul r64, r64, imm8", "shr r64, imm8", "*paddd xmm, *",
        "*mulps xmm, *",       "*addps xmm, *", "*pslld xmm, *"};
    TABLE_EACH(witness, witnesses)
        if (text_matches(form, *witness))
            return true;
    return false;
}

unsigned blockers_vector_class(const struct form *form)
{
    bool is_vector = form->vector_bits > 0 || form_uses_file(form, FILE_MASK) ||
                     form_uses_file(form, FILE_MMX) || form_uses_file(form, FILE_X87) ||
                     form_uses_file(form, FILE_TILE);
    for (size_t i = 0; i < form->operand_count; i++)
        is_vector |= form->operands[i].element != ELEMENT_INTEGER;
    return form_widest_vector(form) == 512 ? 512 : is_vector ? 128 : 0;
}

/* The class of blocker that matches the form's access to memory, or -1 if it makes none. */
static int access_class(const struct form *form, bool is_store)
{
    for (size_t i = 0; i < form->operand_count; i++) {
        const struct operand *operand = &form->operands[i];
        if (operand->kind == OPERAND_MEMORY && (is_store ? operand->writes : operand->reads))
            return !blockers_vector_class(form)                                 ? 0
                   : operand->bits == 512 && form->opcode.scheme == SCHEME_EVEX ? 512
                                                                                : 128;
    }
    return -1;
}

bool blockers_apply(const struct form *form, double slots, bool crosses_units,
                    const struct form *blocker, const char *kind)
{
    unsigned own_class = blockers_vector_class(form);
    unsigned blocker_class = blockers_vector_class(blocker);
    if (text_equal(kind, "load") || text_equal(kind, "store"))
        return access_class(form, text_equal(kind, "store")) == (int)blocker_class;
    /* A branch falls through only while nothing changes the flags. */
    if (form->branch != BRANCH_NONE)
        return blocker_class == 0 && !blocker->flags_written;
    if (text_equal(kind, "branch"))
        return false;
    bool leaves_vectors = form_uses_file(form, FILE_GPR) || form->flags_written;
    if (blocker_class == 0)
        return own_class == 0 || leaves_vectors || crosses_units;
    /* A move between the register files may fill ports that a lone vector uop has no use for. */
    if (form_uses_file(blocker, FILE_GPR) && !leaves_vectors && slots < 1.6)
        return false;
    if (form_uses_file(blocker, FILE_MMX) && !form_uses_file(form, FILE_MMX))
        return false;
    /* Legacy SSE pays for a transition once the upper half of any register is in use. */
    if (form->vector_bits > 0 && form->opcode.scheme == SCHEME_LEGACY && blocker->vector_bits > 128)
        return false;
    return own_class == blocker_class || (crosses_units && own_class == 0 && blocker_class == 128);
}

bool blockers_can_meet(const struct form *left, const struct form *right)
{
    if (left->branch != BRANCH_NONE || right->branch != BRANCH_NONE)
        return !blockers_vector_class(left) && !blockers_vector_class(right) &&
               !left->flags_written && !right->flags_written;
    return blockers_vector_class(left) + blockers_vector_class(right) != 128 + 512;
}

void blockers_append_likeness(struct buffer *text, const struct form *form)
{
    buffer_printf(text, "%s %u %d%d%d", form->mnemonic, blockers_vector_class(form),
                  form_uses_file(form, FILE_GPR), form_uses_file(form, FILE_MMX), form->is_taken);
    /* An operation is the same on a loaded operand, but a load or a store may do a move's work. */
    if (access_class(form, true) >= 0)
        buffer_append_text(text, " store");
    else
        buffer_printf(text, " %d", form->operands[0].file);
    if (text_equal(form->category, "DATAXFER") || text_equal(form->category, "BROADCAST"))
        buffer_printf(text, " %d%d", access_class(form, false), form_uses_file(form, FILE_MASK));
}
