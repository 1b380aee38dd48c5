/* The scheduling record that would make a model agree with what was measured of one form. What
 * agrees already, or could not be judged, keeps the model's value. */
#pragma once

#include "reports/export/resources.h"

/* Starts zeroed. */
struct suggestion {
    struct buffer resources, cycles; /* the insides of two TableGen lists */
    long latency, uops;
    size_t extra_writes;  /* one for each further register that it writes */
    ARRAY(long) advances; /* one for each operand that it reads, in LLVM's order */
};

void suggestion_make(struct suggestion *suggestion, struct database *database,
                     struct resources *resources, int64_t model_form_id);
bool suggestion_equal(const struct suggestion *left, const struct suggestion *right);
void suggestion_free(struct suggestion *suggestion);
