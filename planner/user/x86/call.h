/* Times one call of a function, which gets its arguments anew each time. */
#pragma once

#include "planner/user/x86/stage.h"

bool call_build(struct stage *stage, struct error *error);
