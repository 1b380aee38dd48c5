#include "solver/check/frictions.h"

#include <math.h>
#include <string.h>

enum {
    FINEST_STEP = 64, /* of 1 */
};

/* A step must gain this share of the error, or it would follow the noise of a few mixes. */
static const double least_gain = 0.002;

static double total_error(const struct machine *machine, const checked_mixes *mixes)
{
    double error = 0;
    struct prediction prediction = {0};
    ARRAY_EACH(mix, mixes)
        if (mix->is_for_fitting)
            error += fabs(checked_mix_predict(machine, mix, &prediction) / mix->measured - 1);
    prediction_free(&prediction);
    return error;
}

static void try_step(struct machine *machine, const checked_mixes *mixes, double *friction,
                     double step, double *least)
{
    for (;;) {
        *friction += step;
        double error = *friction < 0 || *friction > 1 ? INFINITY : total_error(machine, mixes);
        if (!(error < (1 - least_gain) * *least))
            break;
        *least = error;
    }
    *friction -= step;
}

/* One friction at a time, in ever finer steps. */
void frictions_fit(struct machine *machine, const checked_mixes *mixes)
{
    memset(machine->frictions, 0, sizeof machine->frictions);
    double least = total_error(machine, mixes);
    for (int parts = 1; parts <= FINEST_STEP; parts *= 2) {
        TABLE_EACH(friction, machine->frictions) {
            try_step(machine, mixes, friction, 1.0 / parts, &least);
            try_step(machine, mixes, friction, -1.0 / parts, &least);
        }
    }
}
