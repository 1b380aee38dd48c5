/* Snippets for the x87 register stack, which must be as deep after each copy as before it. */
#pragma once

#include "planner/x86/pairs.h"
#include "planner/x86/throughput.h"

/* Whether its first throughput snippet needs no pushes and pops to keep the stack level. */
bool x87_runs_alone(const struct subject *subject);
/* False if the variant does not apply. */
bool x87_build_throughput(struct snippet *snippet, const struct subject *subject, const char *data,
                          enum throughput_variant variant);
void x87_build_chain(struct snippet *snippet, const struct subject *subject,
                     const struct pair *pair, unsigned stretch);
void x87_build_helper(struct snippet *snippet, enum helper_kind kind);
