/* What was measured of each of LLVM's opcodes. */
#pragma once

#include "machine/machine.h"
#include "reports/llvm/code.h"
#include "reports/llvm/schedule.h"

enum {
    SAMPLE_MOST_OPERANDS = 16,
    NO_USE = -1,
};

/* A latency, by the indexes that writes and reads have in a `sched_list`. */
struct sample_pair {
    int use; /* NO_USE if LLVM has no operand for the source, as on the x87 stack */
    size_t def;
    double cycles;
    bool is_settled;
};

/* One measured form, as an instance of an opcode. */
struct sample {
    const struct machine_form *form;
    const struct sched_opcode *opcode;
    const char *operands[SAMPLE_MOST_OPERANDS]; /* a register's name, "" for none, or a number */
    ARRAY(struct sample_pair) pairs;
    bool is_vector; /* it works on anything but general registers */
    bool reads_memory;
    bool divides; /* or takes a square root */
};

struct profile {
    ARRAY(struct sample) samples; /* several where forms differ in an address or a condition */
    /* For an opcode that no bytes decode to, the one with its encoding or behaviour whose samples
     * it has. Otherwise NULL. */
    const struct sched_opcode *leader;
};

struct profiles {
    const struct schedule *schedule;
    struct profile *items; /* in step with the schedule's opcodes */
    size_t measured, followers;
    text_list trapped; /* forms that were left out, as their figures are the hypervisor's */
    size_t unknown;    /* forms that LLVM has no opcode for */
    struct llvm_code *codes;
    size_t code_count;
};

/* Of the forms that the machine has read. Call profiles_free even after a failure. */
bool profiles_make(struct profiles *profiles, const struct machine *machine,
                   const struct schedule *schedule, const struct llvm *llvm, struct error *error);
struct profile *profiles_find(const struct profiles *profiles, const struct sched_opcode *opcode);
void profiles_free(struct profiles *profiles);
