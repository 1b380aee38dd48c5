/* Private to the solver of the core: the ways to read a fact from its curves. */
#pragma once

#include "solver/core/fact.h"

/* Each works on points that have readings, of which each curve that it uses has at least one. It
 * sets the value, marks the deciding points, and asks through `next` for the first or second
 * job at some x. */
struct attempt {
    struct fact *fact;
    ARRAY(unsigned) next;
    bool repeats_together; /* if one deciding point is measured again, all must be */
};

void method_least(struct attempt *attempt);
void method_greatest(struct attempt *attempt);
void method_curve(struct attempt *attempt);
void method_rate(struct attempt *attempt);
void method_excess(struct attempt *attempt);
void method_test(struct attempt *attempt);
void method_knee(struct attempt *attempt);
void method_capacity(struct attempt *attempt);

/* Sets the value, which is `ok` if its range is narrow enough for another run to agree with it. */
void fact_conclude(struct fact *fact, struct range range);
/* Says why the fact is not `ok`. */
void fact_doubt(struct fact *fact, const char *format, ...) __attribute__((format(printf, 2, 3)));
void fact_lack_knee(struct fact *fact);
