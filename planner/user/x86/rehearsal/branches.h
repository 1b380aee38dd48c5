/* Decides and records which way the conditional branches of a rehearsal go. */
#pragma once

#include "planner/user/x86/rehearsal/rehearsal.h"

/* Finds out whether the scene's branch is an exit of a loop. */
void branch_introduce(const struct rehearsal *rehearsal, struct scene *scene);
void branch_forget(struct branch_record *record);
/* Returns whether it is taken. With `explores`, a guess goes each way in turn. */
bool branch_decide(struct rehearsal *rehearsal, struct scene *scene, bool explores);
/* Whether data that is drawn at random sends it both ways. */
bool branch_follows_random_data(const struct rehearsal *rehearsal, const struct scene *scene);
/* Whether it goes both ways or may do so, for any reason but its loop's end. */
bool branch_is_erratic(const struct rehearsal *rehearsal, const struct scene *scene);
/* Learns from a whole attempt. A single value that a branch tests is no random data, but a length,
 * a flag or a first element. Where the code ran away, so are the values that kept it going, and its
 * lists and trees need an end. */
void branches_review(struct rehearsal *rehearsal);
