/* Reads and writes an instruction's operands, and learns roles from the addresses among them. */
#pragma once

#include "planner/user/x86/rehearsal/emulator.h"

/* An instruction that is being followed. */
struct step {
    struct emulator *emulator;
    struct casting *casting;
    const struct cue *cue;
    const struct operation *operation;
};

struct datum operand_read_gpr(struct emulator *emulator, int number);
void operand_write_gpr(struct emulator *emulator, int number, const struct datum *value);
/* Without its segment. */
struct datum operand_address(const struct step *step, const struct place *place);
/* An access to memory may end in a mishap or ask for a restart, and then does nothing. */
struct datum operand_read(const struct step *step, const struct place *place);
void operand_write(const struct step *step, const struct place *place, struct datum value);
