/* Snippets are measured in rounds: each once, in turn, and then each again. Whatever drifts on the
 * machine so touches them all alike, and the rounds' disagreement shows the noise. Call these
 * inside a transaction. */
#pragma once

#include "planner/user/snippet.h"

enum {
    DEFAULT_ROUNDS = 9,
    MOST_ROUNDS_OF_A_BLOCK = 7,
};

/* Adds the snippet's row of `forms` and its first round. Returns the form's id. */
int64_t rounds_add_first(struct database *database, int64_t run_id,
                         const struct user_snippet *snippet);
/* Adds the other rounds for the snippets whose first gave a result. */
void rounds_add_rest(struct database *database, int64_t run_id, uint32_t rounds);
/* Adds that round for the snippets that have had all before it, and whose rounds do not agree yet.
 */
void rounds_add_if_undecided(struct database *database, int64_t run_id, uint32_t round);
/* Makes each snippet's median round, or one that failed, its only job of kind 'throughput'. That is
 * unstable if there are so many rounds and they are far apart. */
void rounds_choose(struct database *database, int64_t run_id, uint32_t fewest_to_disagree);
