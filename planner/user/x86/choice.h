/* The stretches of an input that are to be measured, with the names of their rows. */
#pragma once

#include "planner/user/x86/unit.h"

struct choice {
    char *name;
    struct stretch code;
    uint64_t loop_head;  /* one pass of the loop that begins here; or 0 */
    struct stretch loop; /* from its lowest instruction to its highest */
    bool is_region;
    bool is_declared;                   /* as a function */
    const struct source_region *region; /* if comments mark it */
};

/* Starts zeroed. */
typedef ARRAY(struct choice) choices;

/* The functions that the options name; or else the marked regions; or else every function; or else
 * all of the code. With --loops, their innermost loops instead. Free the list in any case. */
bool choices_make(choices *list, struct unit *unit, struct error *error);
void choices_free(choices *list);
