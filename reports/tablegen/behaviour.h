/* All that a model can say of one opcode, to agree with what was measured of its forms. */
#pragma once

#include "reports/tablegen/fit.h"
#include "reports/tablegen/x86/conditions.h"

enum {
    BEHAVIOUR_MOST_CASES = 8,
};

/* Where its condition holds, and no earlier one, it takes the place of the usual cost. */
struct special_case {
    struct condition condition;
    struct cost cost;
    int extra_advances[TIMING_MOST_USES]; /* over those of the usual case */
};

struct behaviour {
    struct timing timing; /* of the usual case */
    struct special_case cases[BEHAVIOUR_MOST_CASES];
    size_t case_count;
    bool is_eliminated;     /* for IsOptimizableRegisterMove */
    bool breaks_dependency; /* when `same_sources` holds */
    bool is_zero_idiom;     /* it then gives zero too */
    struct condition same_sources;
};

/* The sample of the usual case. The profile must have one. */
const struct sample *profile_usual_sample(const struct profile *profile,
                                          const struct machine *machine);
/* Departs from `base` only where the profile's samples contradict it. */
void behaviour_find(struct behaviour *behaviour, const struct timing *base,
                    const struct profile *profile, const struct machine *machine);
