/* Throughput snippets for jumps, calls and returns, whose targets depend on where they lie. */
#pragma once

#include "planner/x86/throughput.h"

/* The variants differ in how far apart taken branches are. False if the variant does not apply. */
bool branches_build(struct snippet *snippet, const struct subject *subject,
                    enum throughput_variant variant);
/* Adds a comparison that makes a conditional form go the way that its name says. */
void branches_set_condition(struct snippet *snippet, const struct form *form);
