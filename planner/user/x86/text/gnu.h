/* Prepares text for GNU as: people's, compilers', and what Compiler Explorer leaves of the latter.
 */
#pragma once

#include "planner/user/x86/text/dialect.h"

/* Rewrites the code. Fails on an instruction in a section that cannot run. */
bool gnu_prepare(statements *code, const char *origin, enum assembly_syntax asked,
                 struct error *error);
