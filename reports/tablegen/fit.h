/* The whole cycles that come nearest to what was measured of a form. */
#pragma once

#include "reports/tablegen/cost.h"
#include "reports/tablegen/profile.h"

enum {
    UNKNOWN = -1, /* for a latency or uops */
};

/* Changes what the sample contradicts, and fills in what is UNKNOWN if the sample has it. A figure
 * that did not settle contradicts only one that is far from it. */
void timing_fit(struct timing *timing, const struct sample *sample, const struct machine *machine);
/* The same with the advances and the later defs held as they are, as in one case of a variant. A
 * throughput alone must be far off to count. */
struct cost timing_fit_case(const struct timing *timing, const struct sample *sample,
                            const struct machine *machine);
/* What each measured use needs over the timing's advance, where the cost is another. */
void timing_fit_case_advances(int extra[TIMING_MOST_USES], const struct timing *timing,
                              const struct cost *cost, const struct sample *sample);
/* Nothing is known of it. */
struct timing timing_unknown(void);
/* Whether its ports, its throughput and all its latencies were measured and settled. */
bool sample_is_certain(const struct sample *sample);
/* Whether a latency from this use was measured. */
bool sample_has_use(const struct sample *sample, size_t use);
