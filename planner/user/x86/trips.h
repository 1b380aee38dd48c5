/* Times a loop where it stands, as the difference between long and short trips round it. */
#pragma once

#include "planner/user/x86/stage.h"

/* Takes a stage whose rehearsal is of a loop. False if the number of its passes cannot be chosen,
 * and then the snippet is untouched. */
bool trips_build(struct stage *stage);
/* A condition code that an exit can be given, so that it does not leave the loop. */
uint8_t trips_staying_condition(const struct scene *exit);
