/* What becomes of a job after an attempt, by the noise policy, and why in words. */
#pragma once

#include "collector/baseline.h"

/* Copies the cycles that the job's result rests on, and returns how many there are. */
size_t conclusion_evidence(const struct claimed_job *job, double cycles[NOISE_WINDOW]);
/* Whether it has no reading because the kernel gave the counters to others. It then never fails. */
bool conclusion_lacks_counters(const struct claimed_job *job);
/* Sets the fate of a job that has new samples, with its result or its reason. */
void conclusion_draw(struct claimed_job *job, const struct baseline *baseline,
                     const struct patience *patience);
