/* Times one pass of a loop in the body. */
#pragma once

#include "planner/user/x86/stage.h"

/* `loop` is one of the stage's flow. */
bool pass_build(struct stage *stage, const struct flow_loop *loop, struct error *error);
