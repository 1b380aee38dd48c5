/* From x86 machine code to the predictor's input. */
#pragma once

#include "isa/x86/trace.h"
#include "machine/loop.h"
#include "machine/machine.h"

struct pass_code {
    struct bytes code;
    /* Its first passes. If this is NULL or empty, a pass is all of `code` in order, no access meets
     * another, and of conditional branches only a last one that leads back to the start is taken.
     */
    const struct trace *trace;
};

/* Keeps what it has learnt of one machine's forms, so use one for many loops. */
struct translator;

struct translator *translator_open(struct machine *machine);
/* The body takes the path of the most passes, and lasts until the next call. Fails if some bytes
 * are no instruction. */
bool translator_read(struct translator *translator, const struct pass_code *pass,
                     struct loop_body *body, struct error *error);
/* These two describe one of the last body's instructions. The form need not have been measured. */
const char *translator_form_name(const struct translator *translator, size_t instruction);
const struct trace_step *translator_step(const struct translator *translator, size_t instruction);
void translator_close(struct translator *translator);
