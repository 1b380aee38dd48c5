/* Finds the latency that a model gives from one operand to others. llvm-mca's tables hold one
 * latency for an instruction, so a probe is simulated: a slow producer of the source, the
 * instruction, and a consumer of each destination. That shows every ReadAdvance, and the latency of
 * each write, whatever the model says of the producer and the consumers. */
#pragma once

#include "isa/x86/form.h"
#include "reports/llvm/mca.h"

/* An end of a latency, as `latencies` names it. */
struct probe_end {
    const char *name;
    int operand; /* its index in the form, or -1 for the flags */
};

/* Starts a probe's text with the producer and the instruction. False if the source is not a
 * register that a model tracks. */
bool probe_begin(struct buffer *text, const struct form *form, const char *instruction,
                 struct probe_end source);
/* Returns the consumer's position in the probe, or 0 if there can be none. */
size_t probe_add_consumer(struct buffer *text, const struct form *form,
                          struct probe_end destination);
/* NAN if, in the model, that consumer does not wait for the source. */
double probe_latency(const struct mca_snippet *probe, size_t consumer);
/* Whether the instruction starts only when the source is there, as it does without a ReadAdvance.
 */
bool probe_waits_for_source(const struct mca_snippet *probe);
/* Register files between which only round trips can be measured have different numbers. That of the
 * general registers, the flags and addresses is 0. */
int probe_file(const struct form *form, struct probe_end end);
/* Appends the form's encoding with one register for all of the ends. False if any is no register.
 */
bool probe_encode_alike(struct buffer *code, const struct form *form, const int *operands,
                        size_t count);
/* Why a model cannot be held to this form's figures, or NULL. */
const char *probe_ignored_prefix(const struct form *form);
/* Whether the scheduling class says all about an instruction, as llvm-mc prints it. It does for
 * vector instructions; llvm-mca treats calls, `lea` and others in ways of its own. */
bool probe_is_typical(const char *instruction);
/* LLVM 22's llvm-mca crashes on pushing or popping a segment register. */
bool probe_may_crash(const char *instruction);
