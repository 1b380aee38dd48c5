/* Registers by name, and setting them in a machine state. */
#pragma once

#include "isa/x86/state.h"

struct named_register {
    enum register_file file; /* FILE_OTHER for the flags, fs, gs and the control registers */
    uint8_t number;
    uint16_t bits;
    size_t offset; /* in struct machine_state */
};

/* Takes Intel's and LLVM's names in any case, with or without AT&T's %. */
bool register_find(const char *name, struct named_register *found);
/* `value` is as wide as the register, least significant byte first. Setting part of a
 * general-purpose or vector register clears what lies above that part. */
void register_set(struct machine_state *state, const struct named_register *target,
                  const uint8_t *value);
