/* Finds out what the calling thread's core can really count, and builds a run's plan from that.
 * Pin the thread first. A PMU is believed only after it has measured a known loop. */
#pragma once

#include "collector/perf/loop.h"
#include "collector/perf/plan.h"
#include "support/buffer.h"
#include "support/text.h"

struct counter_setup {
    struct event_target target;
    struct counter_table table;
    /* Its bodies take one cycle each, and it loads from memory and does vector arithmetic. */
    struct counted_loop known_loop;
};

/* `uarch` and `signature` choose the table, which `table_path` may add to unless it is NULL. Close
 * the set-up even after a failure. */
bool counter_setup_open(struct counter_setup *setup, int cpu, const char *uarch,
                        const char *signature, const char *table_path, struct error *error);
void counter_setup_close(struct counter_setup *setup);

/* Starts the plan with cycles and instructions, if they count the known loop correctly. */
bool counter_setup_check(const struct counter_setup *setup, struct counter_plan *plan,
                         struct error *error);
/* After that check: adds the table's other events, as far as they work, and says which did not in
 * `omissions`. Fails only for a fault in the table. */
bool counter_setup_add_table(const struct counter_setup *setup, struct counter_plan *plan,
                             struct buffer *omissions, struct error *error);
/* Adds the user's events, in an order that does not depend on theirs. Each must work. */
bool counter_setup_add_names(const struct counter_setup *setup, const text_list *names,
                             struct counter_plan *plan, struct error *error);
/* Whether the last-branch records time the known loop. Gives the counter that triggers them. */
bool counter_setup_check_lbr(const struct counter_setup *setup, struct counter *trigger,
                             struct error *error);
/* Whether the kernel counts this event alone. */
bool counter_setup_try(const struct event *event, struct error *error);
