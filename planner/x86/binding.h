/* A form placed in a snippet: a value for each operand, and memory and address registers. */
#pragma once

#include "planner/x86/snippet.h"

enum {
    BINDING_MEMORY_SIZE = 1024, /* valid bytes from an explicit address on */
};

struct binding {
    struct snippet *snippet;
    const struct subject *subject;
    const struct form *form;
    struct instruction instruction; /* the caller chooses its encoded registers */
    struct operand_value values[FORM_MAX_OPERANDS];
    bool is_pointer[FORM_MAX_OPERANDS];    /* a register that an implicit access goes through */
    uint32_t addresses[FORM_MAX_OPERANDS]; /* of the memory that each memory operand touches */
    struct pattern base_value, index_value;
    bool prefers_upper_vectors; /* for EVEX results that no helper touches, to spare the others */
    bool has_high_byte;         /* which rules out a REX prefix */
};

/* The snippet must have admitted the subject. Fixed registers get their values here. */
void binding_open(struct binding *binding, struct snippet *snippet, const struct subject *subject,
                  const char *data);
/* The registers that can encode the operand. */
uint32_t binding_allowed(const struct binding *binding, size_t operand);
/* Gives an encoded operand a free register that holds the operand's value, and returns it. */
uint8_t binding_take(struct binding *binding, size_t operand);
/* The operand's register, as the instruction has it now. */
struct place binding_place(const struct binding *binding, size_t operand);
struct place binding_index_place(const struct binding *binding);
/* Adds code that gives the operand's register its value again, with no dependency on the old one
 * and no change to the flags. */
void binding_restore(struct binding *binding, size_t operand);
/* Adds code that breaks any dependency on the flags. */
void binding_break_flags(struct binding *binding);
/* Adds the instruction, and whatever must follow it. */
void binding_emit(struct binding *binding);
struct place gpr_place(uint8_t number);
