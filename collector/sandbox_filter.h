/* The system calls that a runner and its children may make. The worker compiles the filter, so
 * that the runner stays small and keeps no trace of the key. */
#pragma once

#include "collector/protocol.h"
#include "support/error.h"

/* Draws a new key, and compiles a filter that asks for it. */
bool sandbox_filter_build(struct sandbox_filter *filter, struct error *error);
/* The call that the filter stopped, such as "openat". */
void sandbox_filter_append_call(struct buffer *text, const struct fault *fault);
