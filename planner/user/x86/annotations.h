/* llvm-exegesis's annotations: the comments that begin with LLVM-EXEGESIS-. */
#pragma once

#include "planner/user/source.h"
#include "planner/user/x86/start.h"

/* Applies those that concern the region, which is NULL for a source without regions. */
bool annotations_apply(const struct source *source, const struct source_region *region,
                       struct start *start, struct error *error);
