/* Snippets in which each copy of a form waits for the last through one pair of operands only. */
#pragma once

#include "planner/x86/pairs.h"
#include "planner/x86/snippet.h"

/* `stretch` adds that many holds of two cycles or more to each link, so that a latency below the
 * form's throughput can be seen. Returns false, with the snippet's `problem`, if there is no chain.
 */
bool chain_build(struct snippet *snippet, const struct subject *subject, const struct pair *pair,
                 unsigned stretch, struct job_code *code);
/* The code that measures a helper. Appends the helper's name. */
struct job_code chain_build_helper(struct snippet *snippet, const struct helper *helper,
                                   struct buffer *name);
