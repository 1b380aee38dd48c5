/* Code that was written to stand somewhere else, with what its copies need. */
#pragma once

#include "planner/user/x86/loop.h"

/* Starts zeroed. */
struct template
{
    struct buffer code;
    reference_sites fixed; /* each target is an address, the same for every copy */
    bool closes_loop, leaves;
};

/* Appends a whole piece. A branch that leaves it, or that closes the body's own loop, is made to
 * go to the next instruction. */
void template_add_piece(struct template *template, const struct loop_request *request,
                        const struct piece *piece);
/* Appends one of the body's instructions, which must not be a relative jump. */
void template_add_instruction(struct template *template, const struct loop_request *request,
                              uint64_t address, size_t size);
/* Appends a call or a jump. */
void template_add_transfer(struct template *template, bool is_call, uint64_t target);
/* Appends a copy to code whose first byte is at `address`. False if a target is out of reach. */
bool template_place(const struct template *template, uint64_t address, struct buffer *code);
void template_free(struct template *template);

/* For a body that runs where it is: points operands at scratch memory where they referred to a
 * program that is not here. */
void template_mend_in_place(const struct loop_request *request);
