/* Watches the calling thread's core for a sibling hyperthread, which a VM cannot see in sysfs. */
#pragma once

#include <stdbool.h>

struct core_survey {
    double quiet_probe;     /* cycles per no-op when the core was least disturbed */
    double disturbed_share; /* of the readings */
    double gigahertz;
    double clock_range; /* between the fastest and slowest clock, as a share */
};

struct core_survey quiet_survey(double seconds);
/* Spins until the probe reads quiet a few times running. False if `seconds` pass first. */
bool quiet_wait(double quiet_probe, double seconds);
