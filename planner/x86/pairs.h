/* The source and destination pairs of a form, each of which has a latency. */
#pragma once

#include "planner/x86/values.h"

enum end_kind {
    END_OPERAND, /* a register or the content of memory */
    END_BASE,    /* the register that a memory operand's address comes from */
    END_INDEX,
    END_FLAGS,
};

struct end {
    enum end_kind kind;
    uint8_t operand;
    uint16_t flag; /* the one that stands for a destination's group of flags */
    char name[OPERAND_NAME_SIZE];
};

struct pair {
    struct end source, destination;
    const char *data;
    bool shares_register; /* every encoded operand of the source's file is one register */
};

typedef ARRAY(struct pair) pair_list;

/* Replaces the list's content. The order is always the same. */
void pairs_list(const struct subject *subject, pair_list *pairs);
/* NULL for the flags. */
const struct operand *end_operand(const struct form *form, const struct end *end);
/* Whether the end is the content of memory. */
bool end_is_memory(const struct form *form, const struct end *end);
/* Whether the end is a register operand. */
bool end_is_register(const struct form *form, const struct end *end);
