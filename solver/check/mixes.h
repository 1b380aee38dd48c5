/* The self-check's measured mixes. */
#pragma once

#include "machine/predict.h"

struct checked_mix {
    int64_t job_id;
    const struct machine_form *forms[CHECK_MIX_SIZE];
    double helpers, measured;
    bool is_for_fitting;
};

typedef ARRAY(struct checked_mix) checked_mixes;

/* `prediction` only lends its memory. */
double checked_mix_predict(const struct machine *machine, const struct checked_mix *mix,
                           struct prediction *prediction);
