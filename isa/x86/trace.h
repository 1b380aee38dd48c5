/* The instructions that code is expected to run, found without running it. */
#pragma once

#include "isa/x86/form.h"
#include "support/memory.h"

struct trace_step {
    uint64_t address;
    uint8_t code[INSTRUCTION_MAX_SIZE], size;
    bool is_taken;
    bool is_erratic;      /* a branch that data sends both ways, or whose direction is a guess */
    bool is_exact;        /* the two addresses are certain */
    uint64_t listed_at;   /* the address that a disassembler shows for the user's file */
    uint64_t load, store; /* the addresses that it accesses, or 0 */
    uint64_t rax, rcx;    /* after it: a quotient, or a shift's count */
};

/* The first passes of a snippet, one after another. A call is one pass. Starts zeroed. */
struct trace {
    ARRAY(struct trace_step) steps;
    ARRAY(size_t) pass_ends; /* positions in `steps` */
    bool is_cut_short;       /* the first pass has more steps than these */
};
