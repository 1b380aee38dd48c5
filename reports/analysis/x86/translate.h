/* From x86 machine code to the predictor's input. */
#pragma once

#include "machine/loop.h"
#include "machine/machine.h"
#include "support/buffer.h"

struct pass_step {
    uint32_t offset; /* of an instruction in the code */
    bool is_taken;
};

struct pass_code {
    struct bytes code;
    /* What one pass runs. With none it is all of the code in order, where jumps are taken, and of
     * conditional branches only a last one that leads back to the start. */
    const struct pass_step *steps;
    size_t step_count;
    /* As a job stores it. If it is empty, registers point to memory of their own. */
    struct bytes state;
};

/* Keeps what it has learnt of one machine's forms, so use one for many loops. */
struct translator;

struct translator *translator_open(struct machine *machine);
/* The body lasts until the next call. Fails if some bytes are no instruction. */
bool translator_read(struct translator *translator, const struct pass_code *pass,
                     struct loop_body *body, struct error *error);
/* The name of the form of one of the last body's instructions, measured or not. */
const char *translator_form_name(const struct translator *translator, size_t instruction);
void translator_close(struct translator *translator);
