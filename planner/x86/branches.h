/* Throughput snippets for jumps, calls and returns, whose targets depend on where they lie. */
#pragma once

#include "planner/x86/stream.h"
#include "planner/x86/throughput.h"

/* The variants differ in how far apart taken branches are. False if the variant does not apply. */
bool branches_build(struct snippet *snippet, const struct subject *subject,
                    enum throughput_variant variant);
/* Adds a comparison that makes a conditional form go the way that its name says. */
void branches_set_condition(struct snippet *snippet, const struct form *form);
/* For a body that is not unrolled. Puts a nop before the jump or fused pair that it ends with,
 * which begins at `start`, if isa/x86/jump_padding.h asks for one. Aim the jump afterwards. */
void branches_pad_last(struct snippet *snippet, size_t start);
/* The stream's next copy, of a branch to the instruction after it, with that padding. */
void branches_emit(struct stream *stream);
